//! Writes a request of OpenAI's Chat Completions.
//!
//! Every request repeats the tools and the whole conversation, so these types borrow them. To copy them into a
//! JSON tree would be a third of a trial's work.

use callsheet_core::model::ToolContract;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::interface::{ChatRequest, SCHEMA_NAME};
use crate::conversation::Conversation;
use crate::message::{Message, Part, text_of};

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    messages: Vec<ChatMessage<'a>>,
    #[serde(flatten)]
    settings: Value,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
enum ChatMessage<'a> {
    System {
        content: &'a str,
    },
    User {
        content: &'a str,
    },
    Assistant {
        content: String,
        #[serde(flatten)]
        native: Map<String, Value>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<ToolCall<'a>>,
    },
    Tool {
        content: &'a str,
        tool_call_id: &'a str,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    function: &'a ToolContract,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct ToolCall<'a> {
    id: &'a str,
    function: CalledFunction<'a>,
    #[serde(flatten)]
    native: &'a Map<String, Value>,
}

#[derive(Serialize)]
struct CalledFunction<'a> {
    name: &'a str,
    arguments: String,
}

pub(super) fn request_body(request: &ChatRequest, limit_field: &str) -> String {
    let ChatRequest {
        spec, conversation, ..
    } = request;
    let mut settings = json!({});
    if let Some(schema) = request.schema {
        settings["response_format"] = response_format(schema);
    }
    if let Some(temperature) = spec.temperature {
        settings["temperature"] = temperature.into();
    }
    if let Some(max_tokens) = spec.max_tokens {
        settings[limit_field] = max_tokens.into();
    }
    request.add_extra(&mut settings);
    let body = Body {
        model: &spec.name,
        stream: false,
        messages: messages(conversation),
        settings,
        tools: conversation
            .tools
            .iter()
            .map(|function| Tool { function })
            .collect(),
    };
    // It fails only on a key that is not text, and there is none.
    serde_json::to_string(&body).unwrap_or_default()
}

fn response_format(schema: &Value) -> Value {
    json!({"type": "json_schema", "json_schema": {"name": SCHEMA_NAME, "strict": true, "schema": schema}})
}

fn messages(conversation: &Conversation) -> Vec<ChatMessage<'_>> {
    let mut messages = Vec::new();
    if let Some(content) = &conversation.system {
        messages.push(ChatMessage::System { content });
    }
    for message in &conversation.messages {
        match message {
            Message::User(content) => messages.push(ChatMessage::User { content }),
            Message::Assistant(parts) => messages.push(assistant_message(parts)),
            Message::ToolResults(results) => {
                for result in results {
                    messages.push(ChatMessage::Tool {
                        content: &result.text,
                        tool_call_id: &result.call.id,
                    });
                }
            }
        }
    }
    messages
}

fn assistant_message(parts: &[Part]) -> ChatMessage<'_> {
    let mut native = Map::new();
    let mut tool_calls = Vec::new();
    for part in parts {
        match part {
            Part::Call { call, native } => tool_calls.push(ToolCall {
                id: &call.id,
                function: CalledFunction {
                    name: &call.name,
                    arguments: call.args.to_string(),
                },
                native,
            }),
            // In this protocol, a native item holds fields of the message.
            Part::Native(Value::Object(fields)) => native.extend(fields.clone()),
            Part::Native(_) | Part::Text { .. } => {}
        }
    }
    ChatMessage::Assistant {
        content: text_of(parts),
        native,
        tool_calls,
    }
}
