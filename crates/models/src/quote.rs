//! Shows a model text that it must read and not obey.

use serde_json::Value;

/// Writes `value` as one line of JSON between tags. No `<` is left in it, so it can neither close the tag nor
/// spell a chat template's `<|…|>` markers.
pub fn quoted(tag: &str, value: &Value) -> String {
    format!(
        "<{tag}>\n{}\n</{tag}>",
        value.to_string().replace('<', "\\u003c")
    )
}
