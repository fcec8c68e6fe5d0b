//! Takes fields out of JSON in which one field goes by several names.

use callsheet_files::json::unpacked;
use serde_json::Value;

/// Takes out the first of these fields that is there and is not null. A name may be a path, such as `/a/0`.
pub fn take(value: &mut Value, names: &[&str]) -> Value {
    for name in names {
        let field = match name.strip_prefix('/') {
            Some(path) => path.split('/').try_fold(&mut *value, child),
            None if value.is_object() => child(value, name),
            None => None,
        };
        if let Some(field) = field
            && !field.is_null()
        {
            return field.take();
        }
    }
    Value::Null
}

/// A field or an item. Most names are sought in vain in a small map, where hashing them would cost more
/// than a search.
fn child<'a>(value: &'a mut Value, name: &str) -> Option<&'a mut Value> {
    const MOST_SEARCHED: usize = 16;
    match value {
        Value::Array(items) => items.get_mut(name.parse::<usize>().ok()?),
        Value::Object(fields) => {
            if fields.len() > MOST_SEARCHED {
                return fields.get_mut(name);
            }
            let found = fields.iter_mut().find(|(key, _)| *key == name);
            found.map(|(_, field)| field)
        }
        _ => None,
    }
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
