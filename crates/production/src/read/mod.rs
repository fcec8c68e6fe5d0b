//! Reads chat logs, OTLP and Jaeger's JSON, and tells them apart record by record.

mod assembler;
mod attributes;
mod chat;
mod file;
mod messages;
mod spans;
mod trace;

pub use assembler::Assembler;
use attributes::Span;
use callsheet_files::json::unpacked;
pub use file::{Record, Records, is_log};
use serde_json::Value;

use super::Conversation;

/// What a record holds of one conversation.
pub struct Part(Piece);

enum Piece {
    Whole(Conversation),
    /// One request to a model with its answer, or one turn. Later ones may continue it.
    Request(Conversation),
    /// A message on a line of its own.
    Message(Value),
    Spans {
        trace: String,
        spans: Vec<Span>,
    },
}

/// The error never quotes the record.
pub fn parts(record: Value) -> Result<Vec<Part>, &'static str> {
    const UNKNOWN: &str = "this is not a chat log, OTLP or a Jaeger export: \
        expected `messages`, `resourceSpans`, or `data` with `spans`";
    match record {
        Value::Array(items) if items.first().is_some_and(messages::is_message) => {
            parts(Value::from_iter([("messages", items)]))
        }
        Value::Array(items) => {
            let nested: Result<Vec<_>, _> = items.into_iter().map(parts).collect();
            Ok(nested?.into_iter().flatten().collect())
        }
        Value::Object(_) if spans::is_export(&record) => Ok(spans::by_trace(record)
            .into_iter()
            .map(|(trace, spans)| Part(Piece::Spans { trace, spans }))
            .collect()),
        Value::Object(_) if messages::is_message(&record) => Ok(vec![Part(Piece::Message(record))]),
        Value::Object(_) => Ok(vec![Part(chat::read(record).ok_or(UNKNOWN)??)]),
        _ => Err(UNKNOWN),
    }
}

/// Takes out the first of these fields that is there. A name may be a JSON pointer.
fn take(value: &mut Value, names: &[&str]) -> Value {
    let mut taken = names.iter().filter_map(|name| {
        let field = if name.starts_with('/') {
            value.pointer_mut(name)
        } else {
            value.get_mut(name)
        };
        field.map(Value::take)
    });
    taken.find(|field| !field.is_null()).unwrap_or_default()
}

fn take_text(value: &mut Value, names: &[&str]) -> Option<String> {
    match take(value, names) {
        Value::String(text) if !text.is_empty() => Some(text),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn take_list(value: &mut Value, names: &[&str]) -> Vec<Value> {
    list(take(value, names))
}

fn list(value: Value) -> Vec<Value> {
    match unpacked(value) {
        Value::Array(items) => items,
        Value::Null => Vec::new(),
        one => vec![one],
    }
}
