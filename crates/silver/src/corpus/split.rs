//! Cuts a document into passages that can be read alone.

use super::PASSAGE_TOKENS;
use callsheet_models::pool::BYTES_PER_TOKEN;

/// Leaves room for the heading and table header that a later part repeats.
const LONGEST_BODY: usize = PASSAGE_TOKENS * BYTES_PER_TOKEN - 2 * LONGEST_CONTEXT - 4;
const LONGEST_CONTEXT: usize = 200;
/// A shorter section runs on into the next.
const SHORTEST: usize = 200;

pub(super) fn passages(text: &str) -> Vec<String> {
    let mut passages = Vec::new();
    let (mut context, mut body) = (String::new(), String::new());
    let (mut heading, mut table_header, mut in_code) = ("", "", false);
    for line in text.lines().flat_map(pieces) {
        in_code ^= line.trim_start().starts_with("```");
        let is_heading = !in_code && line.starts_with('#');
        let is_row = line.starts_with('|');
        if (is_heading && body.len() >= SHORTEST) || body.len() + line.len() > LONGEST_BODY {
            passages.extend((!body.trim().is_empty()).then(|| format!("{context}{}", body.trim())));
            body.clear();
            let repeated = [
                if is_heading { "" } else { heading },
                if is_row { table_header } else { "" },
            ];
            let repeated = repeated.into_iter().filter(|line| !line.is_empty());
            context = repeated
                .flat_map(|line| [&line[..line.floor_char_boundary(LONGEST_CONTEXT)], "\n"])
                .collect();
        }
        if is_heading {
            heading = line;
        }
        if !is_row || table_header.is_empty() {
            table_header = if is_row { line } else { "" };
        }
        body.extend([line, "\n"]);
    }
    passages.extend((!body.trim().is_empty()).then(|| format!("{context}{}", body.trim())));
    passages
}

/// A line that is too long is cut after a sentence, or else after a word.
fn pieces(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(line.trim_end());
    std::iter::from_fn(move || {
        let line = rest.take()?;
        if line.len() <= LONGEST_BODY {
            return Some(line);
        }
        let head = &line[..line.floor_char_boundary(LONGEST_BODY)];
        let after = |mark: &str| head.rfind(mark).map(|at| at + mark.len());
        let (piece, tail) = line.split_at(
            [". ", "。", " "]
                .into_iter()
                .find_map(after)
                .unwrap_or(head.len()),
        );
        rest = Some(tail);
        Some(piece)
    })
}
