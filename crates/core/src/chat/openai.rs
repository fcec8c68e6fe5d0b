//! Messages that must be in OpenAI's chat format.

use callsheet_files::input::suggestion;
use callsheet_files::json::shortened;
use serde::Deserialize;
use serde_json::Value;

use super::message::{ChatMessage, Role, ToolCall, ToolResult, arguments};

/// The types of the parts in which other formats put a call.
const CALL_PARTS: [&str; 4] = ["tool_use", "tool_call", "tool-call", "function_call"];

/// A message as it is written. Parsing refuses fields of the wrong type.
#[derive(Deserialize)]
#[serde(expecting = "struct ChatMessage")]
pub struct OpenAiMessage {
    role: String,
    #[serde(default)]
    content: Value,
    refusal: Option<String>,
    #[serde(alias = "toolCalls")]
    tool_calls: Option<Vec<ChatCall>>,
    function_call: Option<ChatFunction>,
    #[serde(default, alias = "toolCallId")]
    tool_call_id: Value,
}

#[derive(Deserialize)]
struct ChatCall {
    #[serde(default)]
    id: Value,
    function: ChatFunction,
}

#[derive(Deserialize)]
struct ChatFunction {
    name: String,
    #[serde(default)]
    arguments: Value,
}

impl OpenAiMessage {
    /// What keeps the message from being read rightly, and how to correct it.
    pub fn mistake(&self) -> Option<(String, String)> {
        if Role::from_openai_name(&self.role).is_none() {
            let names = Role::OPENAI_NAMES.map(|(name, _)| name);
            return Some((
                format!("unknown role `{}`", shortened(&self.role, 80)),
                suggestion(&self.role, names),
            ));
        }
        // Read as text, these would pass as an agent that called nothing.
        let parts = self.content.as_array()?;
        let mut kinds = parts.iter().filter_map(|part| part["type"].as_str());
        let kind = kinds.find(|kind| CALL_PARTS.contains(kind))?;
        Some((
            format!("a `{kind}` block is not an OpenAI chat message"),
            "write calls as `tool_calls`".into(),
        ))
    }

    /// The text of the content. Content that is neither text nor typed parts is given as JSON.
    fn text(&self) -> String {
        match &self.content {
            Value::Null => self.refusal.clone().unwrap_or_default(),
            Value::String(text) => text.clone(),
            Value::Array(parts)
                if parts.iter().all(|part| part["type"].is_string()) && !parts.is_empty() =>
            {
                let said = parts.iter().filter(|part| {
                    !matches!(part["type"].as_str(), Some("reasoning" | "thinking"))
                });
                said.filter_map(|part| part["text"].as_str().or(part["refusal"].as_str()))
                    .collect::<Vec<_>>()
                    .join("\n")
            }
            other => other.to_string(),
        }
    }
}

impl From<OpenAiMessage> for ChatMessage {
    fn from(written: OpenAiMessage) -> Self {
        let mut message = ChatMessage {
            role: Role::from_openai_name(&written.role),
            text: written.text(),
            ..ChatMessage::default()
        };
        let mut calls = written.tool_calls.unwrap_or_default();
        if let Some(function) = written.function_call {
            calls.push(ChatCall {
                id: Value::Null,
                function,
            });
        }
        for ChatCall { id, function } in calls {
            message.calls.push(ToolCall {
                id: id_text(&id),
                tool: function.name,
                args: Some(arguments(function.arguments)),
            });
        }
        if message.role == Some(Role::Tool) {
            message.results.push(ToolResult {
                id: id_text(&written.tool_call_id),
                content: message.text.as_str().into(),
                is_error: false,
            });
        }
        message
    }
}

/// An id may be any JSON value. It is only compared with other ids, so its JSON text stands for it.
fn id_text(id: &Value) -> Option<String> {
    (!id.is_null()).then(|| id.to_string())
}
