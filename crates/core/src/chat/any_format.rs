//! Messages as the providers, the agent frameworks and the tracing libraries spell them.

use serde_json::Value;

use super::fields::{list, take, take_list, take_text};
use super::message::{ChatMessage, Role};
use super::parts::{is_result_part, tool_result};

const CONTENT: &[&str] = &["content", "parts", "contents", "refusal"];

/// Whether a value is one message, as opposed to a record that holds messages.
pub fn is_message(value: &Value) -> bool {
    let has_content = ["content", "parts", "tool_calls"]
        .iter()
        .any(|key| value.get(key).is_some());
    value["role"].is_string() && has_content || langchain_role(value).is_some()
}

impl ChatMessage {
    /// Reads an object or a bare text, and returns `None` for any other value. `default_role` is the
    /// role of a message that names none.
    pub fn from_any_format(message: Value, default_role: &str) -> Option<Self> {
        let mut message = unwrapped(message)?;
        let mut read = Self::default();
        // OpenAI's Responses API has calls and results beside the messages.
        if message["role"].is_null()
            && message["type"]
                .as_str()
                .is_some_and(|kind| kind != "message")
        {
            read.role = Some(Role::Assistant);
            read.add_part(message);
            return Some(read);
        }
        let role = take_text(&mut message, &["role"]);
        read.role = role_named(role.as_deref().unwrap_or(default_role));
        let has_content = CONTENT.iter().any(|key| message.get(key).is_some());
        // Vercel's messages for the screen may have their text twice, and their calls only in `parts`.
        let content = match take(&mut message, &["parts"]) {
            Value::Null => take(&mut message, CONTENT),
            parts => {
                take(&mut message, &["toolInvocations"]);
                parts
            }
        };
        let wraps_results = content
            .as_array()
            .is_some_and(|parts| parts.iter().any(is_result_part));
        if read.role == Some(Role::Tool) && !wraps_results {
            read.results.push(tool_result(&mut message, content));
            return Some(read);
        }

        if let Value::Array(parts) = content {
            for part in parts {
                read.add_part(part);
            }
        } else {
            read.add_part(content);
        }
        read.author = take_text(&mut message, &["name"]);
        read.add_listed_calls(&mut message);
        if role.is_none() && !has_content && read.calls.is_empty() {
            read.unread.push("a message of an unknown shape".into());
        }
        Some(read)
    }

    /// Adds the calls that a message has beside its content.
    fn add_listed_calls(&mut self, message: &mut Value) {
        let mut listed = take_list(message, &["tool_calls", "toolCalls", "function_call"]);
        listed.extend(take_list(message, &["invalid_tool_calls"]));
        if listed.is_empty() {
            let older = [
                "/additional_kwargs/tool_calls",
                "/additional_kwargs/function_call",
            ];
            listed = take_list(message, &older);
        }
        // LangChain keeps the provider's own block for a call in the content, and lists the call too.
        let mut in_content = std::mem::take(&mut self.calls);
        for call in listed {
            self.add_call(call);
        }
        in_content.retain(|call| {
            call.id.is_none() || !self.calls.iter().any(|listed| listed.id == call.id)
        });
        self.calls.splice(..0, in_content);

        for invocation in list(take(message, &["toolInvocations"])) {
            self.add_invocation(invocation);
        }
        // This is OpenInference's spelling of `function_call`.
        if let name @ Value::String(_) = take(message, &["function_call_name"]) {
            let args = take(message, &["function_call_arguments_json"]);
            self.add_call(Value::from_iter([("name", name), ("arguments", args)]));
        }
    }
}

/// The message itself, as an object without the wrapper that some formats put around it.
fn unwrapped(mut message: Value) -> Option<Value> {
    if message["message"].is_object() {
        message = take(&mut message, &["message"]);
    }
    if let Some(role) = langchain_role(&message) {
        if let inner @ Value::Object(_) = take(&mut message, &["kwargs", "data"]) {
            message = inner;
        }
        message["role"] = role.into();
    }
    match message {
        Value::String(text) => Some(Value::from_iter([("content", text)])),
        Value::Object(_) => Some(message),
        _ => None,
    }
}

/// The role of a LangChain message, which has it in its `type` or in the name of its class.
fn langchain_role(message: &Value) -> Option<&'static str> {
    let name = if message["type"] == "constructor" {
        message["id"].as_array()?.last()?
    } else {
        message
            .get("content")
            .or_else(|| message["data"].get("content"))?;
        &message["type"]
    };
    match name.as_str()?.trim_end_matches("Chunk") {
        "human" | "HumanMessage" => Some("user"),
        "ai" | "AIMessage" => Some("assistant"),
        "system" | "SystemMessage" => Some("system"),
        "tool" | "ToolMessage" | "function" | "FunctionMessage" => Some("tool"),
        _ => None,
    }
}

fn role_named(name: &str) -> Option<Role> {
    match name.trim().to_lowercase().as_str() {
        "human" => Some(Role::User),
        "model" | "ai" | "agent" => Some(Role::Assistant),
        other => Role::from_openai_name(other),
    }
}
