//! Cuts a document into passages that can be read alone, to search them and to quote them in prompts.
//!
//! Passages end up in requests whose replies are stored by digest. A change to where the cuts fall
//! makes users pay for those replies again.

/// The most bytes of a heading, or of a table's header, that a later passage repeats.
const LONGEST_CONTEXT: usize = 200;
/// A section of fewer bytes than this runs on into the next.
const SHORTEST_SECTION: usize = 200;

/// Cuts Markdown or plain text into passages of at most `most_bytes`, at headings where it can.
///
/// A passage that starts inside a section or a table repeats its heading or header. Room is always
/// left for those, so a limit of under 600 bytes or so may be exceeded.
pub fn split_into_passages(text: &str, most_bytes: usize) -> Vec<String> {
    let longest_body = most_bytes
        .saturating_sub(2 * LONGEST_CONTEXT + 4)
        .max(SHORTEST_SECTION);
    let mut passages = Vec::new();
    let mut context = String::new();
    let mut body = String::new();
    let mut heading = "";
    let mut table_header = "";
    let mut in_code = false;
    for line in text.lines().flat_map(|line| split_line(line, longest_body)) {
        if line.trim_start().starts_with("```") {
            in_code = !in_code;
        }
        let is_heading = !in_code && line.starts_with('#');
        let is_row = line.starts_with('|');
        if (is_heading && body.len() >= SHORTEST_SECTION) || body.len() + line.len() > longest_body
        {
            push_passage(&mut passages, &context, &body);
            body.clear();
            context.clear();
            if !is_heading {
                push_context(&mut context, heading);
            }
            if is_row {
                push_context(&mut context, table_header);
            }
        }
        if is_heading {
            heading = line;
        }
        if !is_row {
            table_header = "";
        } else if table_header.is_empty() {
            table_header = line;
        }
        body.push_str(line);
        body.push('\n');
    }
    push_passage(&mut passages, &context, &body);
    passages
}

fn push_passage(passages: &mut Vec<String>, context: &str, body: &str) {
    if !body.trim().is_empty() {
        passages.push(format!("{context}{}", body.trim()));
    }
}

fn push_context(context: &mut String, line: &str) {
    if !line.is_empty() {
        context.push_str(&line[..line.floor_char_boundary(LONGEST_CONTEXT)]);
        context.push('\n');
    }
}

/// Cuts a line that is too long after a sentence, or else after a word.
fn split_line(line: &str, most_bytes: usize) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut rest = line.trim_end();
    while rest.len() > most_bytes {
        let head = &rest[..rest.floor_char_boundary(most_bytes)];
        let after_last = |mark: &str| head.rfind(mark).map(|at| at + mark.len());
        let end = [". ", "。", " "]
            .into_iter()
            .find_map(after_last)
            .unwrap_or(head.len());
        pieces.push(&rest[..end]);
        rest = &rest[end..];
    }
    pieces.push(rest);
    pieces
}
