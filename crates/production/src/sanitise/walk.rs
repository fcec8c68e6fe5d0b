//! Visits every text in a conversation, with what its field says about it.

use callsheet_files::json::embedded;
use callsheet_text::is_among;
use serde_json::{Map, Value};

use super::fields::FieldMeaning;
use super::kind::PrivateKind;
use super::rules::Rules;
use crate::conversation::{Conversation, Event};

/// JSON inside a string is opened this many levels down. Deeper, it is read as text.
const MAX_DEPTH: usize = 100;

/// The keys of a schema that hold values or prose, and not its structure.
const SAMPLES: &str = "enum const default examples description";

/// What a [`Walk`] does with each text.
pub(super) trait Visitor {
    /// The text to put in its place, if any.
    fn text(&mut self, text: &str, field: FieldMeaning) -> Option<String>;

    /// The values of the name fields of one record.
    fn name_parts(&mut self, _parts: &[&str]) {}
}

/// Takes a visitor through texts, numbers and keys, and puts in the replacements that it gives.
pub(super) struct Walk<'a, V> {
    pub rules: &'a Rules,
    pub visitor: V,
}

impl<V: Visitor> Walk<'_, V> {
    /// Visits the events and the instructions.
    pub fn conversation(&mut self, conversation: &mut Conversation) {
        for event in &mut conversation.events {
            match event {
                Event::User(text) | Event::Aside(text) | Event::Reply(text) => {
                    self.string(text, &[], FieldMeaning::Open);
                }
                Event::Call(call) => {
                    for value in call.args.iter_mut().chain(&mut call.result) {
                        self.value(value, &[&call.tool], FieldMeaning::Open);
                    }
                }
            }
        }
        if let Some(text) = &mut conversation.instructions {
            self.string(text, &[], FieldMeaning::Open);
        }
    }

    /// Visits a tool's definition.
    pub fn definition(&mut self, description: &mut String, parameters: &mut Value) {
        self.string(description, &[], FieldMeaning::Open);
        self.value(parameters, &[], FieldMeaning::Schema);
    }

    /// Visits a value below the keys in `path`, and returns whether anything changed.
    pub fn value(&mut self, value: &mut Value, path: &[&str], field: FieldMeaning) -> bool {
        match value {
            Value::String(text) => self.string(text, path, field),
            Value::Number(number) => {
                let field = match field {
                    FieldMeaning::Open => FieldMeaning::Figure,
                    known => known,
                };
                let Some(text) = self.visitor.text(&number.to_string(), field) else {
                    return false;
                };
                *value = text.parse().map_or(Value::String(text), Value::Number);
                true
            }
            Value::Array(items) => {
                let mut changed = false;
                for item in items {
                    changed |= self.value(item, path, field);
                }
                changed
            }
            Value::Object(record) => self.record(record, path, field),
            Value::Null | Value::Bool(_) => false,
        }
    }

    fn string(&mut self, text: &mut String, path: &[&str], field: FieldMeaning) -> bool {
        let replaced = match embedded(text).filter(|_| path.len() < MAX_DEPTH) {
            Some(mut inner) => self
                .value(&mut inner, path, field)
                .then(|| inner.to_string()),
            None => self.visitor.text(text, field),
        };
        let Some(replaced) = replaced else {
            return false;
        };
        *text = replaced;
        true
    }

    fn record(
        &mut self,
        record: &mut Map<String, Value>,
        path: &[&str],
        above: FieldMeaning,
    ) -> bool {
        let mut path = path.to_vec();
        let field = |key: &String| {
            // A schema's sample values are read as an argument's are, so that the two still agree.
            if above == FieldMeaning::Schema && is_among(key, SAMPLES) && !record[key].is_object() {
                return FieldMeaning::Open;
            } else if above.is_inherited() {
                return above;
            }
            match FieldMeaning::of(&[&path[..], &[key]].concat(), Some(record), self.rules) {
                // As in `phone: {home: …}`.
                FieldMeaning::Open if above.covers(key) => above,
                own => own,
            }
        };
        let fields: Vec<FieldMeaning> = record.keys().map(field).collect();
        let mut names = Vec::new();
        for (value, field) in record.values().zip(&fields) {
            if *field == FieldMeaning::Is(PrivateKind::Name)
                && let Some(name) = value.as_str()
            {
                names.push(name);
            }
        }
        self.visitor.name_parts(&names);

        let mut changed = false;
        let mut keys = Vec::new();
        for ((key, value), field) in record.iter_mut().zip(fields) {
            path.push(key);
            changed |= self.value(value, &path, field);
            path.pop();
            keys.push(self.visitor.text(key, FieldMeaning::Key));
        }
        if keys.iter().any(Option::is_some) {
            let entries = std::mem::take(record).into_iter().zip(keys);
            *record = entries
                .map(|((old, value), new)| (new.unwrap_or(old), value))
                .collect();
            changed = true;
        }
        changed
    }
}
