//! Regular expressions that mean just what promptfoo's assertions on text do.
//!
//! `reply.contains` would not: it looks for whole words in any case, and for numbers by their value.

use regex::Regex;

/// `reply.matches` ignores letter case unless a pattern starts with this.
pub(super) const CASE_MATTERS: &str = "(?-i)";

/// Backticks where no JSON could have them. `reply.schema` takes JSON in a code block, and promptfoo does not.
pub(super) const CODE_FENCE: &str = r#"(?m)^\s*```|```\s*$|\A[^"]*```"#;

/// A pattern that finds any of these texts.
pub(super) fn any_text(texts: &[String], ignores_case: bool) -> String {
    let escaped: Vec<String> = texts.iter().map(|text| regex::escape(text)).collect();
    let pattern = escaped.join("|");
    match (ignores_case, pattern.trim().is_empty()) {
        (false, _) => format!("{CASE_MATTERS}{pattern}"),
        (true, true) => format!("({pattern})"),
        (true, false) => pattern,
    }
}

/// A JavaScript pattern in Rust's syntax. It is `None` if Rust has no pattern that is sure to mean the same.
pub(super) fn from_javascript(source: &str) -> Option<String> {
    let mut pattern = CASE_MATTERS.to_owned();
    let mut is_in_class = false;
    let mut chars = source.chars();
    while let Some(next) = chars.next() {
        let rest = chars.as_str();
        match next {
            '\\' => pattern += &escape(chars.next()?, chars.as_str(), is_in_class)?,
            // In a class, Rust reads these as nested classes and as operators.
            '[' | '&' | '~' if is_in_class => pattern.extend(['\\', next]),
            '-' if is_in_class && rest.starts_with('-') => return None,
            '[' if rest.starts_with(']') || rest.starts_with("^]") => return None,
            '(' if !is_in_class && is_flag_group(rest) => return None,
            '{' if !is_in_class && !is_count(rest) => pattern += r"\{",
            _ => {
                is_in_class = next == '[' || is_in_class && next != ']';
                pattern.push(next);
            }
        }
    }
    Regex::new(&pattern).is_ok().then_some(pattern)
}

/// Whether a group starts as `(?i)` does, which JavaScript refuses.
fn is_flag_group(rest: &str) -> bool {
    rest.starts_with('?') && !rest.starts_with("?:") && !rest.starts_with("?<")
}

/// Whether the text after a brace is that of `{2}` or `{2,5}`. JavaScript reads any other brace as itself.
fn is_count(rest: &str) -> bool {
    let inside = rest.split_once('}').map_or("", |(inside, _)| inside);
    inside.starts_with(|c: char| c.is_ascii_digit())
        && inside.chars().all(|c| c.is_ascii_digit() || c == ',')
}

/// JavaScript's digits, letters and word boundaries are ASCII's, and Rust's are Unicode's.
fn escape(letter: char, rest: &str, is_in_class: bool) -> Option<String> {
    Some(match letter {
        'd' => "[0-9]".into(),
        'D' => "[^0-9]".into(),
        'w' => "[0-9A-Za-z_]".into(),
        'W' => "[^0-9A-Za-z_]".into(),
        'b' | 'B' if !is_in_class => format!(r"(?-u:\{letter})"),
        'u' | 'x' if !rest.starts_with('{') => format!(r"\{letter}"),
        's' | 'S' | 'n' | 'r' | 't' | 'f' | 'v' => format!(r"\{letter}"),
        _ if letter.is_ascii_alphanumeric() => return None,
        _ => regex::escape(&letter.to_string()),
    })
}
