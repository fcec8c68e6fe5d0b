//! The outcome and the calls in a model's reply, which the writer and the second model give alike.

use callsheet_files::json::{normalised, shortened};
use callsheet_text::slug;
use serde_json::{Value, json};

use crate::reply::object::ReplyObject;
use crate::reply::schema::{list_schema, object_schema, text_schema};
use crate::task::{Outcome, TaskCall};

pub(super) fn outcome_schema() -> Value {
    json!({"type": "string", "enum": Outcome::ALL})
}

/// The arguments are JSON in a text, since strict providers allow no object with open keys.
pub(super) fn calls_schema() -> Value {
    list_schema(object_schema(&[
        ("tool", text_schema()),
        ("arguments", text_schema()),
    ]))
}

pub(super) fn read_outcome(object: &ReplyObject) -> Option<Outcome> {
    let bare = |name: &str| slug(name).replace(['-', '_'], "");
    let named = bare(&object.text("outcome"));
    Outcome::ALL
        .into_iter()
        .find(|outcome| bare(outcome.name()) == named)
}

/// Reads the calls, or says why one cannot be read. Arguments may also be written as an object.
pub(super) fn read_calls(object: &ReplyObject) -> Result<Vec<TaskCall>, String> {
    let mut calls = Vec::new();
    for written in object.list("calls").iter().filter(|call| !call.is_null()) {
        let field = |keys: [&str; 2]| keys.into_iter().find_map(|key| written.get(key));
        let args = match field(["arguments", "args"]) {
            Some(Value::String(text)) if text.trim().is_empty() => json!({}),
            Some(Value::String(text)) => serde_json::from_str(text).unwrap_or_default(),
            Some(Value::Null) | None => json!({}),
            Some(args) => args.clone(),
        };
        match field(["tool", "name"]).and_then(Value::as_str) {
            Some(tool) if args.is_object() => calls.push(TaskCall {
                tool: tool.to_owned(),
                args: normalised(args),
            }),
            _ => {
                let call = shortened(&written.to_string(), 120);
                return Err(format!("a call cannot be read: {call}"));
            }
        }
    }
    Ok(calls)
}
