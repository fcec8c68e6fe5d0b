//! The tree that every format is parsed into.

use std::collections::HashSet;

use serde_json::{Number, Value};

use super::keys::same_name;
use crate::json::normalised;

/// The deepest nesting of lists and maps.
pub const MAX_DEPTH: usize = 64;

/// How many records of a long list are held as trees at once. A tree takes ten times the room of its text.
pub(super) const RECORDS_AT_ONCE: usize = 1000;

/// How a parser hands over a list at the top of a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TopLists {
    Whole,
    /// As several lists of at most [`RECORDS_AT_ONCE`].
    InPieces,
}

/// A value in a user's file, with the line that it starts on.
#[derive(Debug, Clone)]
pub(super) struct Node {
    pub line: usize,
    pub content: Content,
}

/// What a node holds.
#[derive(Debug, Clone)]
pub(super) enum Content {
    /// Quoted, and so text whatever it looks like.
    Text(String),
    /// Unquoted: text, a number, a flag or null, as the reader asks.
    Bare(String),
    /// A table's cell, with the list or map that its text spells, or the number that it shows.
    Cell(String, Option<Box<Node>>),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

/// A key of a map, with its own line and its value.
#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub key: String,
    pub line: usize,
    pub value: Node,
}

impl Node {
    pub const EMPTY: Self = Self {
        line: 0,
        content: Content::Bare(String::new()),
    };

    pub fn of_value(value: &Value) -> Self {
        let entry = |(key, value): (&String, &Value)| Entry {
            key: key.clone(),
            line: 0,
            value: Self::of_value(value),
        };
        let content = match value {
            Value::String(text) => Content::Text(text.clone()),
            Value::Array(items) => Content::List(items.iter().map(Self::of_value).collect()),
            Value::Object(fields) => Content::Map(fields.iter().map(entry).collect()),
            _ => Content::Bare(value.to_string()),
        };
        Self { line: 0, content }
    }

    /// Sets or removes the value under `keys`. Returns false if one of them is not a map's.
    pub fn edit(&mut self, keys: &[String], value: Option<&str>) -> bool {
        let Some((key, further)) = keys.split_first() else {
            *self = Self::EMPTY;
            self.content = Content::Bare(value.unwrap_or_default().to_owned());
            return true;
        };
        if self.is_null() {
            self.content = Content::Map(Vec::new());
        }
        let Content::Map(entries) = &mut self.content else {
            return false;
        };
        // What is to go must go however it is spelled.
        let is_meant =
            |entry: &Entry| entry.key == *key || value.is_none() && same_name(&entry.key, key);
        match entries.iter().position(is_meant) {
            None if value.is_none() => true,
            Some(index) if value.is_none() && further.is_empty() => {
                entries.remove(index);
                true
            }
            Some(index) => {
                // The file's line does not show the new value.
                if further.is_empty() {
                    entries[index].line = 0;
                }
                entries[index].value.edit(further, value)
            }
            None => {
                let mut inner = Self::EMPTY;
                inner.edit(further, value);
                entries.push(Entry {
                    key: key.clone(),
                    line: 0,
                    value: inner,
                });
                true
            }
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(&self.content, Content::Bare(text) if matches!(text.as_str(), "" | "~" | "null" | "Null" | "NULL"))
    }

    /// The list or map in a cell, or else this node.
    pub fn structure(&self) -> &Self {
        match &self.content {
            Content::Cell(_, Some(inner)) => inner,
            _ => self,
        }
    }

    /// The 0.15 behind a cell that shows "15%".
    pub fn number_shown(&self) -> Option<&Self> {
        match &self.content {
            Content::Cell(_, Some(inner)) if matches!(inner.content, Content::Bare(_)) => {
                Some(inner)
            }
            _ => None,
        }
    }

    /// Adds bytes that tell this node from any other, apart from its lines.
    pub fn spell(&self, bytes: &mut Vec<u8>) {
        // No UTF-8 text holds this byte.
        const END: u8 = 0xff;
        match &self.content {
            Content::Text(text) => {
                bytes.push(b't');
                bytes.extend(text.as_bytes());
            }
            Content::Bare(text) => {
                bytes.push(b'b');
                bytes.extend(text.as_bytes());
            }
            Content::Cell(text, inner) => {
                bytes.push(b'c');
                bytes.extend(text.as_bytes());
                bytes.push(END);
                if let Some(inner) = inner {
                    inner.spell(bytes);
                }
            }
            Content::List(items) => {
                bytes.push(b'l');
                for item in items {
                    item.spell(bytes);
                }
            }
            Content::Map(entries) => {
                bytes.push(b'm');
                for entry in entries {
                    bytes.push(b'k');
                    bytes.extend(entry.key.as_bytes());
                    bytes.push(END);
                    entry.value.spell(bytes);
                }
            }
        }
        bytes.push(END);
    }

    /// The node as JSON. An unquoted scalar becomes whatever it looks like.
    pub fn to_value(&self) -> Value {
        match &self.content {
            _ if self.is_null() => Value::Null,
            Content::Text(text) => Value::from(text.as_str()),
            Content::Cell(text, Some(inner))
                if text.starts_with(['[', '{']) || self.number_shown().is_some() =>
            {
                inner.to_value()
            }
            Content::Bare(text) | Content::Cell(text, _) => bare_value(text),
            Content::List(items) => items.iter().map(Self::to_value).collect(),
            Content::Map(entries) => entries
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

/// Why some text cannot become a tree.
pub(super) struct SyntaxError {
    pub line: usize,
    pub message: String,
}

impl SyntaxError {
    pub fn new(line: usize, message: impl Into<String>) -> Self {
        Self {
            line,
            message: message.into(),
        }
    }

    pub fn too_deep(line: usize) -> Self {
        let message = format!("lists and maps are nested more than {MAX_DEPTH} deep");
        Self { line, message }
    }
}

pub(super) fn reject_repeated_keys(entries: &[Entry]) -> Result<(), SyntaxError> {
    let mut seen = HashSet::with_capacity(entries.len());
    for Entry { key, line, .. } in entries {
        if !seen.insert(key.as_str()) {
            let message = format!("the key `{key}` is given twice");
            return Err(SyntaxError::new(*line, message));
        }
    }
    Ok(())
}
