//! Finds every call in a model's response, in any of its choices.

use callsheet_core::chat::fields::take;
use callsheet_core::chat::{ChatMessage, ToolCall};
use callsheet_models::observed::Wire;
use serde_json::{Value, json};

use super::api::{items, text};

/// The calls in the body of a whole response. Returns `None` if it is not in this API's format, or has
/// a call that cannot be read.
pub(super) fn calls_in(wire: Wire, body: &Value) -> Option<Vec<ToolCall>> {
    let mut messages = Vec::new();
    match wire {
        Wire::Chat => {
            for choice in body["choices"].as_array()? {
                messages.push(&choice["message"]);
            }
        }
        Wire::Responses => messages.extend(body["output"].as_array()?),
        Wire::Anthropic => messages.extend(body["content"].as_array()?),
        // A prompt that was blocked has no candidates.
        Wire::Gemini if body["candidates"].is_null() && body["promptFeedback"].is_object() => {}
        Wire::Gemini => {
            for candidate in body["candidates"].as_array()? {
                messages.push(&candidate["content"]);
            }
        }
    }
    let mut calls = Vec::new();
    for message in messages {
        let written = count_calls(message);
        if written == 0 {
            continue;
        }
        let read = read_message(message.clone()).calls;
        if read.len() != written {
            return None;
        }
        calls.extend(read);
    }
    Some(calls)
}

/// How many calls a message, an item or a block has, whether or not they can be read.
pub(super) fn count_calls(message: &Value) -> usize {
    let mut count = match &message["tool_calls"] {
        Value::Null => 0,
        Value::Array(calls) => calls.len(),
        _ => 1,
    };
    let is_call = ["function_call", "functionCall"]
        .iter()
        .any(|key| !message[key].is_null())
        || matches!(text(&message["type"]), "tool_use" | "function_call")
        || built_in_tool(message).is_some();
    count += usize::from(is_call);
    for part in items(&message["parts"])
        .iter()
        .chain(items(&message["content"]))
    {
        count += count_calls(part);
    }
    count
}

/// Reads a message, an item or a block. Calls that are not to functions are read as if they were.
pub(super) fn read_message(mut message: Value) -> ChatMessage {
    if let Some(tool) = built_in_tool(&message) {
        message = json!({
            "type": "function_call",
            "name": message["name"].as_str().unwrap_or(tool),
            "call_id": message["call_id"],
            "arguments": take(&mut message.clone(), &["arguments", "input", "action", "actions", "operation"]),
        });
    }
    if let Some(Value::Array(calls)) = message.get_mut("tool_calls") {
        for call in calls {
            if let mut custom @ Value::Object(_) = take(call, &["custom"]) {
                custom["arguments"] = take(&mut custom, &["input"]);
                call["function"] = custom;
            }
        }
    }
    ChatMessage::from_any_format(message, "user").unwrap_or_default()
}

/// The start of the type of an item such as `shell_call`. Only an item that the agent must answer has a
/// `call_id`: one without it is about a tool that the provider ran.
fn built_in_tool(item: &Value) -> Option<&str> {
    let tool = text(&item["type"]).strip_suffix("_call")?;
    (tool != "function" && item["call_id"].is_string()).then_some(tool)
}

/// A call's arguments, which are an empty object if it has none.
pub(super) fn args_of(call: &ToolCall) -> Value {
    call.args.clone().unwrap_or_else(|| json!({}))
}
