//! The call that a tool's span records, under each tracing library's attributes.

use callsheet_core::chat::fields::{take, take_text};
use callsheet_core::chat::{ChatMessage, Role, is_message};
use callsheet_core::model::ToolContract;
use callsheet_files::json::normalised;
use serde_json::Value;

use super::json::{is_broken, unpacked};
use super::messages::tool_result;
use super::span_messages::NamedEvent;
use crate::conversation::{Conversation, Event, ObservedCall};

const NAME: &[&str] = &[
    "gen_ai.tool.name",
    "tool.name",
    "ai.toolCall.name",
    "traceloop.entity.name",
];
const ID: &[&str] = &[
    "gen_ai.tool.call.id",
    "tool_call.id",
    "tool.id",
    "ai.toolCall.id",
    "langfuse.observation.metadata.tool_call_id",
];
const ARGS: &[&str] = &[
    "gen_ai.tool.call.arguments",
    "gcp.vertex.agent.tool_call_args",
    "ai.toolCall.args",
    "ai.toolCall.input",
    "input.value",
    "traceloop.entity.input",
    "langfuse.observation.input",
    "gen_ai.prompt",
];
const RESULT: &[&str] = &[
    "gen_ai.tool.call.result",
    "gcp.vertex.agent.tool_response",
    "output.value",
    "langfuse.observation.output",
];
/// These hold JSON even for a plain text, which is then in quotes.
const JSON_RESULT: &[&str] = &[
    "ai.toolCall.result",
    "ai.toolCall.output",
    "traceloop.entity.output",
];
const ERROR: &[&str] = &[
    "otel.status_description",
    "langfuse.observation.status_message",
    "exception.message",
];

/// Adds the span's call, and what the span says of its tool.
pub(super) fn read(
    span_name: &str,
    attributes: &mut Value,
    events: Vec<NamedEvent>,
    seen: &mut Conversation,
) {
    let named = take_text(attributes, NAME);
    if named.is_none() && (span_name == "handoff" || span_name.starts_with("handoff to ")) {
        let agent = span_name.strip_prefix("handoff to ");
        seen.events
            .extend(agent.map(ObservedCall::handoff).map(Event::Call));
        return;
    }
    let tool = named.unwrap_or_else(|| span_name.trim_start_matches("execute_tool ").to_owned());
    // The ADK adds a span that sums up calls made side by side.
    if tool.starts_with("(merged") {
        return;
    }
    let mut args = take(attributes, ARGS);
    let mut result = take_result(attributes);
    // Strands records the arguments and the result as events.
    for (name, mut fields) in events {
        let mut field = |key| fields.shift_remove(key).unwrap_or_default();
        match name.as_str() {
            "gen_ai.tool.message" if args.is_null() => args = field("content"),
            "gen_ai.choice" if result.is_null() => result = unpacked(field("message")),
            "exception" => attributes["exception.message"] = field("exception.message"),
            _ => {}
        }
    }
    let mut call = ObservedCall {
        id: take_text(attributes, ID).map(|id| id.trim_matches('"').to_owned()),
        args: named_arguments(args, seen),
        tool,
        ..ObservedCall::default()
    };
    let mut is_error = has_failed(attributes);
    if is_message(&result)
        && let Some(mut message) = ChatMessage::from_any_format(result.clone(), "tool")
        && message.role == Some(Role::Tool)
        && let Some(inner) = message.results.pop()
    {
        // A LangChain tool returns a whole message.
        call.id = call.id.or(inner.id);
        is_error |= inner.is_error;
        result = inner.content;
    }
    if result.is_null() && (is_error || attributes["otel.status_description"].is_string()) {
        result = take(attributes, ERROR);
    }
    call.result = tool_result(result, is_error);
    seen.tools.push(ToolContract {
        name: call.tool.clone(),
        description: take_text(attributes, &["gen_ai.tool.description", "tool.description"])
            .unwrap_or_default(),
        // In OpenInference this is the tool's schema, not the call's arguments.
        parameters: unpacked(take(
            attributes,
            &["tool.parameters", "gen_ai.tool.json_schema"],
        )),
    });
    seen.events.push(Event::Call(call));
}

fn has_failed(attributes: &Value) -> bool {
    attributes["otel.status_code"] == "ERROR"
        || attributes["error"] == true
        || attributes["gen_ai.tool.status"] == "error"
        || attributes["langfuse.observation.level"] == "ERROR"
}

fn take_result(attributes: &mut Value) -> Value {
    let result = unpacked(take(attributes, RESULT));
    if !result.is_null() {
        return result;
    }
    if let Some(text) = take_text(attributes, JSON_RESULT) {
        return serde_json::from_str(&text).unwrap_or(Value::String(text));
    }
    // LangSmith puts a result that is not a map under `output`.
    let mut outputs = unpacked(take(attributes, &["gen_ai.completion"]));
    match outputs.as_object().map(serde_json::Map::len) {
        Some(1) if outputs.get("output").is_some() => outputs["output"].take(),
        _ => outputs,
    }
}

/// The arguments by name. Those that have no names are unknown, and only tell what is private.
fn named_arguments(recorded: Value, seen: &mut Conversation) -> Option<Value> {
    let mut args = unpacked(recorded);
    let field_count = args.as_object().map_or(0, serde_json::Map::len);
    // A decorator records the Python call, and LangSmith may record the arguments as one text.
    if let (Some(positional), true) = (args["args"].as_array(), args["kwargs"].is_object()) {
        if !positional.is_empty() {
            seen.context.push(args);
            return None;
        }
        args = args["kwargs"].take();
    } else if field_count == 1 && is_broken(&args["input"]) {
        args = unpacked(args["input"].take());
    }
    if args.is_object() {
        return Some(normalised(args));
    }
    seen.context.push(args);
    None
}
