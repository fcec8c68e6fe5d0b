//! Messages as OpenAI, Anthropic, Gemini, OpenTelemetry and OpenInference spell them.

use serde_json::Value;

use super::fields::{take, take_list, take_text};
use super::message::{ChatMessage, Role, ToolCall, ToolResult, arguments};

const CALL_ID: &[&str] = &["tool_call_id", "toolCallId", "tool_use_id", "call_id", "id"];

/// Whether a value is one message, as opposed to a record that holds messages.
pub fn is_message(value: &Value) -> bool {
    value["role"].is_string()
        && ["content", "parts", "tool_calls"]
            .iter()
            .any(|key| value.get(key).is_some())
}

impl ChatMessage {
    /// Reads an object or a bare text, and returns `None` for any other value. `default_role` is the
    /// role of a message that names none.
    pub fn from_any_format(message: Value, default_role: &str) -> Option<Self> {
        let mut message = match message {
            Value::String(text) => Value::from_iter([("content", text)]),
            Value::Object(_) if message["message"].is_object() => {
                take(&mut { message }, &["message"])
            }
            Value::Object(_) => message,
            _ => return None,
        };
        let mut read = Self::default();
        // OpenAI's Responses API has calls and results beside the messages.
        if message["role"].is_null()
            && message["type"]
                .as_str()
                .is_some_and(|kind| kind != "message")
        {
            read.role = Some(Role::Assistant);
            read.add_part(message, &mut Vec::new());
            return Some(read);
        }
        read.role = role_named(
            take_text(&mut message, &["role"])
                .as_deref()
                .unwrap_or(default_role),
        );
        let content = take(&mut message, &["content", "parts", "contents", "refusal"]);
        if read.role == Some(Role::Tool) && !has_result_parts(&content) {
            let id = take_text(&mut message, CALL_ID);
            read.results.push(ToolResult { id, content });
            return Some(read);
        }

        let mut texts = Vec::new();
        if let Value::Array(parts) = content {
            for part in parts {
                read.add_part(part, &mut texts);
            }
        } else {
            read.add_part(content, &mut texts);
        }
        read.text = texts.join("\n");
        read.author = take_text(&mut message, &["name"]);
        for call in take_list(&mut message, &["tool_calls", "toolCalls", "function_call"]) {
            read.add_call(call);
        }
        // This is OpenInference's spelling of `function_call`.
        read.add_call(Value::from_iter([
            ("name", take(&mut message, &["function_call_name"])),
            (
                "arguments",
                take(&mut message, &["function_call_arguments_json"]),
            ),
        ]));
        Some(read)
    }

    /// Adds the call or the result in one part of a message's content. Its text goes to `texts`.
    fn add_part(&mut self, mut part: Value, texts: &mut Vec<String>) {
        if let Value::String(text) = part {
            texts.push(text);
            return;
        }
        if let inner @ Value::Object(_) = take(&mut part, &["message_content"]) {
            part = inner;
        }
        self.add_call(take(&mut part, &["function_call", "functionCall"]));
        if let mut response @ Value::Object(_) =
            take(&mut part, &["function_response", "functionResponse"])
        {
            let id = take_text(&mut response, CALL_ID);
            let content = take(&mut response, &["response"]);
            self.results.push(ToolResult { id, content });
        }
        match take_text(&mut part, &["type"]).as_deref() {
            Some("tool_call" | "tool_use" | "function_call") => self.add_call(part),
            Some("tool_call_response" | "tool_result" | "function_call_output") => {
                let content = take(&mut part, &["response", "result", "content", "output"]);
                let id = take_text(&mut part, CALL_ID);
                self.results.push(ToolResult { id, content });
            }
            None | Some("text" | "input_text" | "output_text" | "refusal")
                if part["thought"] != true =>
            {
                if let Some(text) = take_text(&mut part, &["text", "content", "refusal"]) {
                    texts.push(text);
                }
            }
            _ => {}
        }
    }

    /// Adds a call, unless it names no tool.
    fn add_call(&mut self, mut call: Value) {
        if call["tool_call"].is_object() {
            call = take(&mut call, &["tool_call"]);
        }
        let args = match take(
            &mut call,
            &["/function/arguments", "arguments", "args", "input"],
        ) {
            Value::Null => None,
            written => Some(arguments(written)),
        };
        if let Some(tool) = take_text(&mut call, &["/function/name", "name"]) {
            let id = take_text(&mut call, CALL_ID);
            self.calls.push(ToolCall { id, tool, args });
        }
    }
}

fn role_named(name: &str) -> Option<Role> {
    match name.trim().to_lowercase().as_str() {
        "human" => Some(Role::User),
        "model" | "ai" | "agent" => Some(Role::Assistant),
        other => Role::from_openai_name(other),
    }
}

/// Whether a tool's message wraps its results in parts, as opposed to being one result.
fn has_result_parts(content: &Value) -> bool {
    let is_result = |part: &Value| {
        part["type"] == "tool_call_response" || part.get("function_response").is_some()
    };
    content
        .as_array()
        .is_some_and(|parts| parts.iter().any(is_result))
}
