//! Visits every text in a conversation, with what its field says about it.

use callsheet_files::json::embedded;
use serde_json::{Map, Value};

use super::Rules;
use super::fields::Field;
use crate::{Conversation, Event};

/// JSON inside a string is opened this many levels down. Deeper, it is read as text.
const MAX_DEPTH: usize = 100;

pub(super) trait Visitor {
    /// The text to put in its place, if any.
    fn text(&mut self, text: &str, field: Field) -> Option<String>;

    /// The values of the name fields of one record.
    fn name_parts(&mut self, _parts: &[&str]) {}
}

pub(super) struct Walk<'a, V> {
    pub rules: &'a Rules,
    pub visitor: V,
}

impl<V: Visitor> Walk<'_, V> {
    pub fn said_and_done(&mut self, conversation: &mut Conversation) {
        for event in &mut conversation.events {
            match event {
                Event::User(text) | Event::Aside(text) | Event::Reply(text) => {
                    _ = self.string(text, &[], Field::Open)
                }
                Event::Call(call) => {
                    for value in call.args.iter_mut().chain(&mut call.result) {
                        self.value(value, &[&call.tool], Field::Open);
                    }
                }
            }
        }
        conversation
            .instructions
            .iter_mut()
            .for_each(|text| _ = self.string(text, &[], Field::Open));
    }

    pub fn definition(&mut self, description: &mut String, parameters: &mut Value) {
        self.string(description, &[], Field::Open);
        self.value(parameters, &[], Field::Schema);
    }

    /// Whether anything changed.
    pub fn value(&mut self, value: &mut Value, path: &[&str], field: Field) -> bool {
        match value {
            Value::String(text) => self.string(text, path, field),
            Value::Number(number) => {
                let replaced = self.visitor.text(&number.to_string(), field);
                replaced
                    .map(|text| *value = text.parse().map_or(Value::String(text), Value::Number))
                    .is_some()
            }
            Value::Array(items) => {
                items
                    .iter_mut()
                    .filter_map(|item| self.value(item, path, field).then_some(()))
                    .count()
                    > 0
            }
            Value::Object(record) => self.record(record, path, field),
            Value::Null | Value::Bool(_) => false,
        }
    }

    fn string(&mut self, text: &mut String, path: &[&str], field: Field) -> bool {
        let replaced = match embedded(text).filter(|_| path.len() < MAX_DEPTH) {
            Some(mut inner) => self
                .value(&mut inner, path, field)
                .then(|| inner.to_string()),
            None => self.visitor.text(text, field),
        };
        replaced.map(|replaced| *text = replaced).is_some()
    }

    fn record(&mut self, record: &mut Map<String, Value>, path: &[&str], above: Field) -> bool {
        let field =
            |key: &String| match Field::of(&[path, &[key]].concat(), Some(record), self.rules) {
                _ if above.is_inherited() => above,
                // As in `phone: {home: …}`.
                Field::Open if above.covers(key) => above,
                own => own,
            };
        let fields: Vec<Field> = record.keys().map(field).collect();
        let is_name = |(value, field): (&'_ Value, &Field)| {
            *field == Field::Is(super::Kind::Name) && value.is_string()
        };
        let names = record
            .values()
            .zip(&fields)
            .filter(|pair| is_name(*pair))
            .filter_map(|(value, _)| value.as_str());
        self.visitor.name_parts(&names.collect::<Vec<_>>());

        let (mut changed, mut keys) = (false, Vec::new());
        for ((key, value), field) in record.iter_mut().zip(fields) {
            changed |= self.value(value, &[path, &[key]].concat(), field);
            keys.push(self.visitor.text(key, Field::Open));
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
