//! A map from another tool's file. A reader takes the keys that it knows, so that those left can be named.

use callsheet_files::input::same_name;
use callsheet_files::json::as_text;
use serde_json::{Map, Value};

#[derive(Clone, Default)]
pub(super) struct Record(Map<String, Value>);

impl Record {
    /// Any value other than a map has no keys.
    pub fn of(value: Value) -> Self {
        match value {
            Value::Object(fields) => Self(fields),
            _ => Self::default(),
        }
    }

    /// The value of a key in any spelling, such as `evalId` for `eval_id`. It is null if there is none.
    pub fn get(&self, name: &str) -> &Value {
        let found = self.0.iter().find(|(key, _)| same_name(key, name));
        found.map_or(&Value::Null, |(_, value)| value)
    }

    /// As [`Self::get`], and removes the key.
    pub fn take(&mut self, name: &str) -> Value {
        let key = self.0.keys().find(|key| same_name(key, name)).cloned();
        key.and_then(|key| self.0.shift_remove(&key))
            .unwrap_or_default()
    }

    /// Takes a key if its value is text that is not blank. Any other value stays.
    pub fn take_text(&mut self, name: &str) -> Option<String> {
        let found = text(self.get(name))?;
        self.take(name);
        Some(found)
    }

    pub fn take_list(&mut self, name: &str) -> Vec<Value> {
        list(self.take(name))
    }

    pub fn take_record(&mut self, name: &str) -> Self {
        if self.get(name).is_object() {
            Self::of(self.take(name))
        } else {
            Self::default()
        }
    }

    /// The keys that were not taken, apart from those that hold nothing.
    pub fn rest(self) -> impl Iterator<Item = (String, Value)> {
        self.0.into_iter().filter(|(_, value)| !is_empty(value))
    }

    pub fn into_map(self) -> Map<String, Value> {
        self.0
    }
}

/// A string that is not blank, a number or a flag, as text.
pub(super) fn text(value: &Value) -> Option<String> {
    match value {
        Value::Bool(flag) => Some(flag.to_string()),
        _ if is_empty(value) => None,
        _ => as_text(value).map(String::from),
    }
}

/// A list's items. Null has none, and anything else is a list of one.
pub(super) fn list(value: Value) -> Vec<Value> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items,
        one => vec![one],
    }
}

pub(super) fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}
