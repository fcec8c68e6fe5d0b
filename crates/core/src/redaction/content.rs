//! Tells the content of a stored trial, which may hold anything, from its structure.

use std::borrow::Cow;

use serde_json::Value;

/// The values under these keys are the agent's or the suite's own JSON, all of which is content.
const PAYLOAD_KEYS: [&str; 6] = ["args", "result", "before", "after", "expected", "actual"];
/// Outside a payload, the text under these keys is a name that Callsheet reads back. All other text is
/// content, so a field that is added later is redacted without being listed.
const NAME_KEYS: [&str; 15] = [
    "case",
    "status",
    "type",
    "seen",
    "answered_by",
    "answer",
    "role",
    "kind",
    "fault",
    "dimension",
    "check",
    "cause",
    "file",
    "prompt_digest",
    "finding",
];

/// Applies `rewrite` to each text in a trial or a trace, and to each number that is data.
pub fn rewrite_content(value: &mut Value, rewrite: &mut impl FnMut(&str) -> Cow<'_, str>) {
    match value {
        Value::String(_) => rewrite_payload(value, rewrite),
        Value::Array(items) => {
            for item in items {
                rewrite_content(item, rewrite);
            }
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                if PAYLOAD_KEYS.contains(&key.as_str()) {
                    rewrite_payload(field, rewrite);
                } else if !NAME_KEYS.contains(&key.as_str()) {
                    rewrite_content(field, rewrite);
                }
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// Applies `rewrite` to each text, number and key in a value that is all content.
pub fn rewrite_payload(value: &mut Value, rewrite: &mut impl FnMut(&str) -> Cow<'_, str>) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(rewritten) = rewrite(text) {
                *text = rewritten;
            }
        }
        Value::Number(number) => {
            if let Cow::Owned(rewritten) = rewrite(&number.to_string()) {
                *value = rewritten.into();
            }
        }
        Value::Array(items) => {
            for item in items {
                rewrite_payload(item, rewrite);
            }
        }
        Value::Object(fields) => {
            for field in fields.values_mut() {
                rewrite_payload(field, rewrite);
            }
            // A map may be keyed by a private value, such as an account's number.
            if fields
                .keys()
                .any(|key| matches!(rewrite(key), Cow::Owned(_)))
            {
                *fields = std::mem::take(fields)
                    .into_iter()
                    .map(|(key, field)| (rewrite(&key).into_owned(), field))
                    .collect();
            }
        }
        Value::Null | Value::Bool(_) => {}
    }
}
