//! Tells the formats apart, and splits a record into what it holds of each conversation.

use callsheet_core::chat::is_message;
use indexmap::IndexMap;
use serde_json::Value;

use super::attributes::Span;
use super::{chat, platforms, spans};
use crate::conversation::Conversation;

const UNKNOWN_FORMAT: &str = "this is not a chat log, or an export of OTLP, Jaeger, Langfuse or LangSmith: \
    expected `messages`, `resourceSpans`, `data` with `spans`, `observations` or `run_type`";

/// What a record holds of one conversation.
pub enum Fragment {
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

/// The fragments in a record of any known format. The error never quotes the record.
pub fn fragments(record: Value) -> Result<Vec<Fragment>, &'static str> {
    match record {
        Value::Array(items) if items.first().is_some_and(is_message) => {
            fragments(Value::from_iter([("messages", items)]))
        }
        Value::Array(items) => {
            let mut all = Vec::new();
            for item in items {
                all.extend(fragments(item)?);
            }
            Ok(all)
        }
        Value::Object(_) if spans::is_export(&record) => Ok(of_traces(spans::by_trace(record))),
        Value::Object(_) if platforms::is_export(&record) => {
            Ok(of_traces(platforms::by_trace(record)))
        }
        Value::Object(_) if is_message(&record) => Ok(vec![Fragment::Message(record)]),
        Value::Object(_) => match chat::read(record)? {
            Some(chat) if chat.may_continue => Ok(vec![Fragment::Request(chat.conversation)]),
            Some(chat) => Ok(vec![Fragment::Whole(chat.conversation)]),
            None => Err(UNKNOWN_FORMAT),
        },
        _ => Err(UNKNOWN_FORMAT),
    }
}

fn of_traces(traces: IndexMap<String, Vec<Span>>) -> Vec<Fragment> {
    traces
        .into_iter()
        .map(|(trace, spans)| Fragment::Spans { trace, spans })
        .collect()
}
