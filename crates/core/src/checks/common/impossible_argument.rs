//! Finds a matcher of arguments that no valid call could meet. In `forbidden_calls`, one would silently
//! turn a critical check off.

use callsheet_files::input::Item;
use callsheet_files::output::inline_yaml;
use serde_json::Value;

/// Notes a problem if `item` matches no value that fits `schema`, the schema of its argument.
pub(super) fn check_can_be_met(item: Item, schema: &Value) {
    let pattern = item.value();
    let json_type = match &pattern {
        Value::Object(fields) if fields.keys().any(|key| key.starts_with('$')) => {
            return check_operands(item, schema);
        }
        // A name such as `$user.id` has no value yet.
        Value::String(text) if text.starts_with('$') => return,
        Value::Null => return,
        // Ids compare as text.
        Value::String(_) | Value::Number(_) if item.key == "id" => return,
        Value::Object(_) => "object",
        Value::Array(_) => "array",
        Value::String(_) => "string",
        Value::Number(_) => "number",
        Value::Bool(_) => "boolean",
    };
    let impossible = format!(
        "no valid call has `{}` as {}",
        item.key,
        inline_yaml(&pattern)
    );
    if !allows_type(schema, json_type) {
        let help = match json_type {
            "object" => "an operator starts with `$`, as in `{$gt: 100}`",
            "string" => "a number or a flag takes no quotes",
            _ => "quote text that looks like a number or a flag",
        };
        item.problem_with_help(
            format!("{impossible}: its type is {}", inline_yaml(&schema["type"])),
            help,
        );
    } else if item.is_map() {
        for field in item.entries().unwrap_or_default() {
            check_can_be_met(field, &schema["properties"][field.key]);
        }
    } else if item.is_list() {
        for element in item.list() {
            check_can_be_met(element, &schema["items"]);
        }
    } else if let Some(options) = schema["enum"].as_array()
        && !options.contains(&pattern)
    {
        item.problem_with_help(
            impossible,
            format!("expected one of {}", inline_yaml(&schema["enum"])),
        );
    }
}

/// Checks the operators whose operands are values of the argument itself.
fn check_operands(operators: Item, schema: &Value) {
    for operator in operators.entries().unwrap_or_default() {
        let operands = match operator.key {
            "$in" => operator.list(),
            "$not" => vec![operator],
            _ => continue,
        };
        for operand in operands {
            check_can_be_met(operand, schema);
        }
    }
}

fn allows_type(schema: &Value, json_type: &str) -> bool {
    let allows = |allowed: &Value| {
        allowed.is_null() || allowed == json_type || allowed == "integer" && json_type == "number"
    };
    match &schema["type"] {
        Value::Array(types) => types.iter().any(allows),
        only => allows(only),
    }
}
