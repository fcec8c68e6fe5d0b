//! The tree that every format is parsed into.

use serde_json::{Number, Value};

use crate::json::normalised;

#[derive(Debug, Clone)]
pub(super) struct Node {
    pub line: usize,
    pub kind: Kind,
}

#[derive(Debug, Clone)]
pub(super) enum Kind {
    /// Quoted, and so text whatever it looks like.
    Text(String),
    /// Unquoted: text, a number, a flag or null, as the reader asks.
    Bare(String),
    /// A table's cell, with the list or map that its text spells, or the number that it shows.
    Cell(String, Option<Box<Node>>),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub key: String,
    pub line: usize,
    pub value: Node,
}

impl Node {
    pub const EMPTY: Self = Self {
        line: 0,
        kind: Kind::Bare(String::new()),
    };

    pub fn of_value(value: &Value) -> Self {
        let entry = |(key, value): (&String, &Value)| Entry {
            key: key.clone(),
            line: 0,
            value: Self::of_value(value),
        };
        let kind = match value {
            Value::String(text) => Kind::Text(text.clone()),
            Value::Array(items) => Kind::List(items.iter().map(Self::of_value).collect()),
            Value::Object(fields) => Kind::Map(fields.iter().map(entry).collect()),
            _ => Kind::Bare(value.to_string()),
        };
        Self { line: 0, kind }
    }

    pub fn is_null(&self) -> bool {
        matches!(&self.kind, Kind::Bare(text) if matches!(text.as_str(), "" | "~" | "null" | "Null" | "NULL"))
    }

    /// The list or map in a cell, or else this node.
    pub fn structure(&self) -> &Self {
        match &self.kind {
            Kind::Cell(_, Some(inner)) => inner,
            _ => self,
        }
    }

    /// The 0.15 behind a cell that shows "15%".
    pub fn number_shown(&self) -> Option<&Self> {
        match &self.kind {
            Kind::Cell(_, Some(inner)) if matches!(inner.kind, Kind::Bare(_)) => Some(inner),
            _ => None,
        }
    }

    pub fn to_value(&self) -> Value {
        match &self.kind {
            _ if self.is_null() => Value::Null,
            Kind::Text(text) => Value::from(text.as_str()),
            Kind::Cell(text, Some(inner))
                if text.starts_with(['[', '{']) || self.number_shown().is_some() =>
            {
                inner.to_value()
            }
            Kind::Bare(text) | Kind::Cell(text, _) => bare_value(text),
            Kind::List(items) => items.iter().map(Self::to_value).collect(),
            Kind::Map(entries) => entries
                .iter()
                .map(|entry| (entry.key.as_str(), entry.value.to_value()))
                .collect(),
        }
    }
}

/// Only what JSON calls a number is one: `007`, `+4412345` and a 25-digit account number stay text.
fn bare_value(text: &str) -> Value {
    match text {
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ => match text.parse::<Number>() {
            Ok(number) if !number.is_f64() || text.contains(['.', 'e', 'E']) => {
                normalised(Value::Number(number))
            }
            _ => Value::from(text),
        },
    }
}
