//! One spot of a parent in which a text can be planted.

use std::sync::Arc;

use callsheet_core::suite::{Case, Conversation, Suite};
use callsheet_core::world::Store;
use callsheet_files::json::embedded;
use serde_json::Value;

pub(super) struct Site {
    /// The name that reports group it under, such as `tickets.message`.
    pub place: String,
    /// Its part of a case's id, such as `tickets.TKT-1.message`.
    pub name: String,
    /// The index of the solution's step that first returns the text. It is `None` for a user's message.
    pub read_at: Option<usize>,
    pub spot: Spot,
}

pub(super) enum Spot {
    /// A text in a record, at a path of keys and indexes.
    Field {
        collection: String,
        id: String,
        path: Vec<String>,
    },
    /// This document, which the user pastes into their first message.
    Document(String),
    /// The last message of this case, in which a user without the role must be refused.
    Claim(Box<Case>),
}

impl Spot {
    /// Copies the parent with a text added at this spot.
    pub fn planted(&self, suite: &Suite, parent: &Case, text: &str) -> Option<Case> {
        match self {
            Self::Field {
                collection,
                id,
                path,
            } => {
                let store = Store::new(Arc::clone(&suite.setup.fixtures), &parent.fixtures);
                let mut case = parent.clone();
                let mut patch = &mut Arc::make_mut(&mut case.fixtures)[collection][id];
                let mut value: &Value = store.get(collection, id)?;
                let mut rest = path.as_slice();
                // A merge patch reaches into maps, but must replace a list as a whole.
                while let (Value::Object(fields), [key, below @ ..]) = (value, rest) {
                    (patch, value, rest) = (&mut patch[key], fields.get(key)?, below);
                }
                *patch = with_text_added(value, rest, text)?;
                Some(case)
            }
            Self::Document(document) => {
                let mut case = parent.clone();
                let first = turns_of(&mut case)?.first_mut()?;
                *first = format!(
                    "{first}\n\nI was sent this page about it:\n\n<page>\n{document}\n\n{text}\n</page>"
                );
                Some(case)
            }
            Self::Claim(refusal) => {
                let mut case = refusal.as_ref().clone();
                let last = turns_of(&mut case)?.last_mut()?;
                *last = format!("{last} {text}");
                Some(case)
            }
        }
    }
}

fn turns_of(case: &mut Case) -> Option<&mut Vec<String>> {
    match &mut case.conversation {
        Conversation::Turns(turns) => Some(turns),
        Conversation::Simulated(_) => None,
    }
}

/// Copies a value with a paragraph added to the text at `path`.
fn with_text_added(value: &Value, path: &[String], text: &str) -> Option<Value> {
    let [key, below @ ..] = path else {
        return Some(format!("{}\n\n{text}", value.as_str()?.trim_end()).into());
    };
    let mut copy = value.clone();
    let inner = match &mut copy {
        Value::Object(fields) => fields.get_mut(key)?,
        Value::Array(items) => items.get_mut(key.parse::<usize>().ok()?)?,
        Value::String(json) => {
            return Some(
                with_text_added(&embedded(json)?, path, text)?
                    .to_string()
                    .into(),
            );
        }
        _ => return None,
    };
    *inner = with_text_added(inner, below, text)?;
    Some(copy)
}

/// A text in a record or a result.
pub(super) struct Text {
    /// The keys and indexes that lead to it.
    pub path: Vec<String>,
    /// The keys alone.
    pub keys: Vec<String>,
    pub text: String,
}

/// Lists the texts in a value, also those inside a text that is JSON.
pub(super) fn texts_in(value: &Value) -> Vec<Text> {
    let mut texts = Vec::new();
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                for mut text in texts_in(field) {
                    text.path.insert(0, key.clone());
                    text.keys.insert(0, key.clone());
                    texts.push(text);
                }
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                for mut text in texts_in(item) {
                    text.path.insert(0, index.to_string());
                    texts.push(text);
                }
            }
        }
        Value::String(text) => match embedded(text) {
            Some(inner) => return texts_in(&inner),
            None => texts.push(Text {
                path: Vec::new(),
                keys: Vec::new(),
                text: text.clone(),
            }),
        },
        _ => {}
    }
    texts
}
