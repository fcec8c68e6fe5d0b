//! OpenAI's Responses API, which Azure and some other servers speak too.
//!
//! Nothing is stored at the provider. Each request holds the whole conversation, with the model's reasoning
//! in its encrypted form.

use callsheet_core::chat::arguments;
use callsheet_core::model::ToolContract;
use serde_json::{Value, json};

use super::interface::{ChatRequest, SCHEMA_NAME, declare_tool, items};
use super::openai::CallIds;
use crate::message::{Message, Part, ToolRequest, native_fields, with_native_fields};
use crate::reply::Response;
use crate::stop_reason::StopReason;
use crate::usage::{CachedTokens, TokenCounts, sum_fields};

/// Fields of Chat Completions that people put in `extra`, each with its object and name here.
const MOVED_FIELDS: [(&str, &str, &str); 2] = [
    ("reasoning_effort", "reasoning", "effort"),
    ("verbosity", "text", "verbosity"),
];

pub(super) fn request_body(request: &ChatRequest) -> String {
    let ChatRequest {
        spec, conversation, ..
    } = request;
    let mut body = json!({"model": spec.name, "stream": false, "store": false});
    if let Some(system) = &conversation.system {
        body["instructions"] = json!(system);
    }
    body["input"] = conversation.messages.iter().flat_map(write_items).collect();
    if let Some(temperature) = spec.temperature {
        body["temperature"] = temperature.into();
    }
    if let Some(max_tokens) = spec.max_tokens {
        body["max_output_tokens"] = max_tokens.into();
    }
    request.add_extra(&mut body);
    for (old_name, object, name) in MOVED_FIELDS {
        let fields = body.as_object_mut();
        if let Some(value) = fields.and_then(|fields| fields.shift_remove(old_name)) {
            add_unless_set(&mut body[object], name, value);
        }
    }
    if let Some(schema) = request.schema {
        let format =
            json!({"type": "json_schema", "name": SCHEMA_NAME, "strict": true, "schema": schema});
        add_unless_set(&mut body["text"], "format", format);
    }
    if !conversation.tools.is_empty() {
        body["tools"] = conversation.tools.iter().map(write_tool).collect();
    }
    body.to_string()
}

/// Adds a field to an object that the user's `extra` may have begun.
fn add_unless_set(object: &mut Value, name: &str, value: Value) {
    if object.is_null() {
        *object = json!({});
    }
    if let Value::Object(fields) = object {
        fields.entry(name).or_insert(value);
    }
}

fn write_tool(tool: &ToolContract) -> Value {
    let mut declared = declare_tool(tool, "parameters");
    declared["type"] = "function".into();
    // Left unset, this would make every optional argument a required one.
    declared["strict"] = false.into();
    declared
}

fn write_items(message: &Message) -> Vec<Value> {
    match message {
        Message::User(text) => vec![json!({"role": "user", "content": text})],
        Message::Assistant(parts) => parts.iter().filter_map(write_item).collect(),
        Message::ToolResults(results) => results
            .iter()
            .map(|result| json!({"type": "function_call_output", "call_id": result.call.id, "output": result.text}))
            .collect(),
    }
}

fn write_item(part: &Part) -> Option<Value> {
    match part {
        Part::Text { text, native } => {
            // A message with no id was not written by this API, and takes the short form.
            let content = if native.contains_key("id") {
                json!([{"type": "output_text", "text": text, "annotations": []}])
            } else {
                json!(text)
            };
            let item = json!({"type": "message", "role": "assistant", "content": content});
            Some(with_native_fields(item, native))
        }
        Part::Call { call, native } => {
            let item = json!({
                "type": "function_call",
                "call_id": call.id,
                "name": call.name,
                "arguments": call.args.to_string(),
            });
            Some(with_native_fields(item, native))
        }
        // One with no type is left from Chat Completions, before the server asked for this API.
        Part::Native(item) => item.get("type").map(|_| item.clone()),
    }
}

pub(crate) fn read_response(body: &Value) -> Response {
    let reason = &body["incomplete_details"]["reason"];
    let reason = if reason.is_null() {
        &body["status"]
    } else {
        reason
    };
    let output = body["output"].as_array();
    let output = output.filter(|_| body["error"].is_null());
    Response {
        parts: output.map(|output| read_parts(output)),
        stop_reason: StopReason::read(reason),
        tokens: read_tokens(&body["usage"]),
        model: body["model"].as_str().map(str::to_owned),
    }
}

fn read_parts(output: &[Value]) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut ids = CallIds::default();
    let mut has_message = false;
    for item in output {
        match item["type"].as_str().unwrap_or_default() {
            "message" => {
                // This keeps the words of two messages apart. A blank part is not handed back.
                if std::mem::replace(&mut has_message, true) {
                    parts.push(Part::text("\n\n"));
                }
                parts.push(Part::Text {
                    text: read_text(item),
                    native: native_fields(item, &["id", "status", "phase"]),
                });
            }
            "function_call" => {
                let name = item["name"].as_str().unwrap_or_default();
                let args = arguments(item["arguments"].clone());
                parts.push(Part::Call {
                    call: ToolRequest::new(&ids.unique(&item["call_id"]), name, args),
                    native: native_fields(item, &["id", "status"]),
                });
            }
            // Such an item is only an id, which a provider that stored nothing would fail to find.
            "reasoning"
                if item["encrypted_content"].is_null() && items(&item["content"]).is_empty() => {}
            _ => parts.push(Part::Native(item.clone())),
        }
    }
    parts
}

/// A refusal is text too, since the user would be shown it.
fn read_text(message: &Value) -> String {
    let mut text = message["content"].as_str().unwrap_or_default().to_owned();
    for chunk in items(&message["content"]) {
        let words = chunk["text"].as_str().or(chunk["refusal"].as_str());
        text.push_str(words.unwrap_or_default());
    }
    text
}

fn read_tokens(usage: &Value) -> TokenCounts {
    let details = &usage["input_tokens_details"];
    TokenCounts {
        input: sum_fields(usage, &["input_tokens"]),
        output: sum_fields(usage, &["output_tokens"]),
        cached: CachedTokens {
            read: sum_fields(details, &["cached_tokens"]),
            written: sum_fields(details, &["cache_write_tokens"]),
        },
    }
}
