//! Takes fields out of JSON in which one field goes by several names.

use callsheet_files::json::unpacked;
use serde_json::Value;

/// Takes out the first of these fields that is there and is not null. A name may be a JSON pointer.
pub fn take(value: &mut Value, names: &[&str]) -> Value {
    for name in names {
        let field = if name.starts_with('/') {
            value.pointer_mut(name)
        } else {
            value.get_mut(name)
        };
        if let Some(field) = field
            && !field.is_null()
        {
            return field.take();
        }
    }
    Value::Null
}

/// As [`take`], for a number or a text that is not empty.
pub fn take_text(value: &mut Value, names: &[&str]) -> Option<String> {
    match take(value, names) {
        Value::String(text) if !text.is_empty() => Some(text),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// As [`take`], read as a [`list`].
pub fn take_list(value: &mut Value, names: &[&str]) -> Vec<Value> {
    list(take(value, names))
}

/// The items of a list, which may be JSON text. Null has none, and any other value is a list of one.
pub fn list(value: Value) -> Vec<Value> {
    match unpacked(value) {
        Value::Array(items) => items,
        Value::Null => Vec::new(),
        one => vec![one],
    }
}
