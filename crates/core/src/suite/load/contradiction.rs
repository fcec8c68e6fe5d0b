//! Finds a matcher of arguments that no valid call could meet. In `forbidden_calls`, one would silently
//! turn a critical check off.

use callsheet_files::input::Item;
use callsheet_files::output::inline_yaml;
use serde_json::Value;

/// `schema` is that of the argument which `item` is to match.
pub(super) fn check(item: Item, schema: &Value) {
    let pattern = item.value();
    let is_operator = |key: &str| key.starts_with('$');
    let kind = match &pattern {
        Value::Object(fields) if fields.keys().any(|key| is_operator(key)) => {
            let operands = item
                .entries()
                .into_iter()
                .flatten()
                .filter(|entry| matches!(entry.key, "$in" | "$not"));
            let options = operands.flat_map(|entry| {
                if entry.key == "$in" {
                    entry.list()
                } else {
                    vec![entry]
                }
            });
            return options.for_each(|option| check(option, schema));
        }
        Value::String(text) if is_operator(text) => return,
        Value::Null => return,
        // Ids compare as text.
        Value::String(_) | Value::Number(_) if item.key == "id" => return,
        Value::Object(_) => "object",
        Value::Array(_) => "array",
        Value::String(_) => "string",
        Value::Number(_) => "number",
        Value::Bool(_) => "boolean",
    };
    let types = schema["type"]
        .as_array()
        .map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
    let fits = |allowed: &Value| {
        allowed.is_null() || allowed == kind || allowed == "integer" && kind == "number"
    };
    let options = schema["enum"]
        .as_array()
        .filter(|options| !matches!(kind, "object" | "array") && !options.contains(&pattern));
    let never = format!(
        "no valid call has `{}` as {}",
        item.key,
        inline_yaml(&pattern)
    );
    if !types.iter().any(fits) {
        let fix = match kind {
            "object" => "an operator starts with `$`, as in `{$gt: 100}`",
            "string" => "a number or a flag takes no quotes",
            _ => "quote text that looks like a number or a flag",
        };
        item.problem_with_help(
            format!("{never}: its type is {}", inline_yaml(&schema["type"])),
            fix,
        );
    } else if let Some(options) = options {
        item.problem_with_help(
            never,
            format!(
                "expected one of {}",
                inline_yaml(&options.as_slice().into())
            ),
        );
    } else if item.is_map() {
        item.entries()
            .into_iter()
            .flatten()
            .for_each(|field| check(field, &schema["properties"][field.key]));
    } else if item.is_list() {
        item.list()
            .into_iter()
            .for_each(|inner| check(inner, &schema["items"]));
    }
}
