//! Builds the JSON Schemas that replies are asked to follow.

use serde_json::{Map, Value, json};

/// Describes an object as strict providers want it: every key required, and no other allowed.
pub(crate) fn object_schema(properties: &[(&str, Value)]) -> Value {
    let required: Vec<&str> = properties.iter().map(|(key, _)| *key).collect();
    let properties: Map<_, _> = properties
        .iter()
        .map(|(key, schema)| ((*key).to_owned(), schema.clone()))
        .collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

pub(crate) fn list_schema(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

pub(crate) fn text_schema() -> Value {
    json!({"type": "string"})
}

pub(crate) fn choice_schema(choices: &[&str]) -> Value {
    json!({"type": "string", "enum": choices})
}
