//! JSON as loggers write it: Python's has `NaN`, and JavaScript's may have half an emoji.

use std::sync::LazyLock;

use callsheet_files::json::{embedded, normalised};
use regex::{Captures, Regex};
use serde_json::Value;

static STRING_OR_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s)"(?:[^"\\]|\\.)*"?|NaN|-?Infinity"#).expect("the pattern is valid")
});

/// A surrogate pair, half of one, or any other escape.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})|\\.")
        .expect("the pattern is valid")
});

/// Parses a record, and says whether it had to be [`mended`] first.
pub fn parse_json(bytes: &[u8]) -> (serde_json::Result<Value>, bool) {
    match serde_json::from_slice(bytes) {
        Ok(value) => (Ok(value), false),
        Err(error) => match serde_json::from_str(&mended(&String::from_utf8_lossy(bytes))) {
            Ok(value) => (Ok(value), true),
            Err(_) => (Err(error), false),
        },
    }
}

/// The text with `NaN` and `Infinity` in quotes, and U+FFFD for half a character.
pub(super) fn mended(text: &str) -> String {
    let escape = |found: &Captures| match found.get(1) {
        Some(_) => r"\ufffd".to_owned(),
        None => found[0].to_owned(),
    };
    let token = |found: &Captures| {
        if found[0].starts_with('"') {
            ESCAPE.replace_all(&found[0], escape).into_owned()
        } else {
            format!("\"{}\"", &found[0])
        }
    };
    STRING_OR_NUMBER.replace_all(text, token).into_owned()
}

/// The map or list that a string holds as JSON, mended if need be, or else the value as it is.
pub(super) fn unpacked(value: Value) -> Value {
    let Some(text) = value.as_str().filter(|text| starts_as_json(text)) else {
        return value;
    };
    let parsed = embedded(text).or_else(|| {
        let may_mend = ["NaN", "Infinity", r"\ud", r"\uD"];
        let text = may_mend
            .iter()
            .any(|sign| text.contains(sign))
            .then(|| mended(text))?;
        serde_json::from_str(&text).ok().map(normalised)
    });
    parsed.unwrap_or(value)
}

/// Whether a value is a text that could not be [`unpacked`], as when a limit on length has cut it short.
pub(super) fn is_broken(value: &Value) -> bool {
    let openings = ["[{", "[[", "{\"", "{'"];
    value.as_str().is_some_and(|text| {
        let start: String = text
            .chars()
            .filter(|c| !c.is_whitespace())
            .take(2)
            .collect();
        openings.contains(&start.as_str())
    })
}

fn starts_as_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
}
