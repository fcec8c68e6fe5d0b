//! Reads a value as a lenient back end would, so that `"500"` does not slip past a pattern that forbids 500.

use callsheet_files::json::{embedded, normalised};
use serde_json::Value;

use super::template::is_operator;

/// Gives `value`, and each part of it, the type that `pattern` compares it with, where it spells one.
pub(super) fn coerce(pattern: &Value, value: &mut Value) {
    match pattern {
        Value::Number(_) => {
            if let Some(number) = value.as_str().and_then(spelled_number) {
                *value = number;
            }
        }
        Value::Bool(_) => {
            if let Some(flag) = value
                .as_str()
                .and_then(|text| text.trim().to_lowercase().parse::<bool>().ok())
            {
                *value = flag.into();
            }
        }
        // A name such as `$user.id` may stand for a value of any type.
        Value::String(text) if value.is_number() && !text.starts_with('$') => {
            *value = value.to_string().into()
        }
        Value::Array(patterns) => {
            unpack(value);
            for (pattern, item) in patterns
                .iter()
                .zip(value.as_array_mut().into_iter().flatten())
            {
                coerce(pattern, item);
            }
        }
        Value::Object(entries) => {
            for (key, operand) in entries {
                if is_operator(key) {
                    coerce_for_operator(key, operand, value);
                    continue;
                }
                unpack(value);
                if let Some(field) = value.get_mut(key) {
                    coerce(operand, field);
                }
            }
        }
        Value::String(_) | Value::Null => {}
    }
}

fn coerce_for_operator(operator: &str, operand: &Value, value: &mut Value) {
    let options = operand.as_array().into_iter().flatten();
    match operator {
        "$not" => coerce(operand, value),
        // A bound is a number, an ISO date, or a name for one of those.
        "$gt" | "$gte" | "$lt" | "$lte" => coerce(&Value::from(0), value),
        "$in" => {
            for option in options {
                coerce(option, value);
                if option == value {
                    break;
                }
            }
        }
        "$contains" => {
            for item in value.as_array_mut().into_iter().flatten() {
                coerce(operand, item);
            }
        }
        "$unordered" => {
            for item in value.as_array_mut().into_iter().flatten() {
                coerce_for_operator("$in", operand, item);
            }
        }
        _ => {}
    }
}

/// Reads a list or a map that was sent as JSON text.
fn unpack(value: &mut Value) {
    if let Some(parsed) = value.as_str().and_then(embedded) {
        *value = parsed;
    }
}

/// The number in a text such as `500`, `1,200.50` or `$500`.
pub(crate) fn spelled_number(text: &str) -> Option<Value> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || "$€£¥".contains(c));
    // Any other comma may be a decimal mark.
    let starts_thousands = |after: &str| {
        after
            .split('.')
            .next()
            .is_some_and(|group| group.len() == 3)
    };
    if !text.split(',').skip(1).all(starts_thousands) {
        return None;
    }
    let digits = text.replace(',', "");
    if let Ok(whole) = digits.parse::<i64>() {
        return Some(whole.into());
    }
    let float = digits
        .parse::<f64>()
        .ok()
        .filter(|float| float.is_finite())?;
    Some(normalised(float.into()))
}
