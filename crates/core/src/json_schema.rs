//! The JSON Schema of a tool's arguments, or of a reply.

use std::sync::Arc;

use callsheet_files::input::Item;
use callsheet_files::json::shortened;
use serde::{Serialize, Serializer};
use serde_json::Value;

/// A JSON Schema, compiled.
#[derive(Debug, Clone)]
pub struct Schema(Arc<(Value, jsonschema::Validator)>);

impl Schema {
    pub fn new(value: Value) -> Result<Self, String> {
        // Formats are checked, since a real tool would refuse "March 1st" for a date.
        let validator = jsonschema::options()
            .should_validate_formats(true)
            .build(&value);
        validator
            .map(|validator| Self(Arc::new((value, validator))))
            .map_err(|error| describe(&error))
    }

    pub fn read(item: Item) -> Option<Self> {
        item.entries()?;
        Self::new(item.value())
            .map_err(|cause| item.problem(format!("this is not a valid JSON Schema: {cause}")))
            .ok()
    }

    pub fn value(&self) -> &Value {
        &self.0.0
    }

    /// Says how a value breaks the schema, if it does.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        if self.0.1.is_valid(value) {
            return Ok(());
        }
        Err(self
            .0
            .1
            .iter_errors(value)
            .take(5)
            .map(|error| describe(&error))
            .collect::<Vec<_>>()
            .join("; "))
    }
}

fn describe(error: &jsonschema::ValidationError) -> String {
    let message = shortened(&error.to_string(), 300);
    match error
        .instance_path()
        .to_string()
        .trim_start_matches('/')
        .replace('/', ".")
    {
        path if path.is_empty() => message,
        path => format!("{path}: {message}"),
    }
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value().serialize(serializer)
    }
}
