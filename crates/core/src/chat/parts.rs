//! The parts of a message's content: text, calls and results, and the names of all others.

use serde_json::{Value, json};

use super::fields::{take, take_list, take_text};
use super::message::{ChatMessage, ToolCall, ToolResult, arguments};

const CALL_ID: &[&str] = &[
    "tool_call_id",
    "toolCallId",
    "tool_use_id",
    "toolUseId",
    "call_id",
    "callId",
    "id",
];
/// Where Gemini and Bedrock, whose parts have no `type`, put a call and a result.
const CALL_KEYS: &[&str] = &["function_call", "functionCall", "toolUse"];
const RESULT_KEYS: &[&str] = &["function_response", "functionResponse", "toolResult"];
const RESULT_TYPES: &[&str] = &[
    "tool_call_response",
    "tool_result",
    "tool-result",
    "tool-error",
    "function_call_result",
];
/// Parts that are nothing that the user or the agent said or did.
const PASSED_OVER: &[&str] = &[
    "reasoning",
    "reasoning_content",
    "reasoningContent",
    "thinking",
    "redacted_thinking",
    "redacted-reasoning",
    "thoughtSignature",
    "thought_signature",
    "cachePoint",
    "step-start",
    "source",
    "source-url",
    "source-document",
    "mcp_list_tools",
];
const MEDIA_KEYS: &[&str] = &[
    "image",
    "document",
    "video",
    "audio",
    "inline_data",
    "inlineData",
    "file_data",
    "fileData",
];
const LONGEST_TYPE: usize = 48;

impl ChatMessage {
    /// Adds one part of a message's content, or one item of the Responses API.
    pub(super) fn add_part(&mut self, mut part: Value) {
        if let inner @ Value::Object(_) = take(&mut part, &["message_content"]) {
            part = inner;
        }
        if let Value::String(text) = part {
            return self.add_text(text);
        }
        let Some(kind) = take_text(&mut part, &["type"]) else {
            return self.add_untyped_part(part);
        };
        match kind.as_str() {
            "text" | "input_text" | "output_text" | "refusal" => {
                if let Some(text) = take_text(&mut part, &["text", "content", "refusal"]) {
                    self.add_text(text);
                }
            }
            "tool_call" | "tool_use" | "tool-call" | "function_call" => self.add_call(part),
            "server_tool_use" | "mcp_tool_use" | "server_tool_call" => {
                self.hosted_calls.extend(tool_call(&mut part));
            }
            "tool-invocation" => self.add_invocation(take(&mut part, &["toolInvocation"])),
            "dynamic-tool" => self.add_invocation(part),
            kind if PASSED_OVER.contains(&kind) || kind.starts_with("data-") => {}
            kind if RESULT_TYPES.contains(&kind) || kind.ends_with("_call_output") => {
                self.results.push(result_in(&mut part));
            }
            kind if kind.ends_with("_tool_result") => {
                self.hosted_results.push(result_in(&mut part));
            }
            kind if kind.ends_with("_call") => self.add_built_in_call(kind, part),
            kind => match kind.strip_prefix("tool-") {
                Some(tool) if part["state"].is_string() => {
                    part["toolName"] = tool.into();
                    self.add_invocation(part);
                }
                _ => self.add_unread(kind),
            },
        }
    }

    fn add_untyped_part(&mut self, mut part: Value) {
        let text = ["text", "content", "refusal", "/guardContent/text/text"];
        let has = |part: &Value, key: &str| !part[key].is_null();
        if let call @ Value::Object(_) = take(&mut part, CALL_KEYS) {
            self.add_call(call);
        } else if let mut result @ Value::Object(_) = take(&mut part, RESULT_KEYS) {
            self.results.push(result_in(&mut result));
        } else if let Value::String(text) = take(&mut part, &text) {
            if part["thought"] != true {
                self.add_text(text);
            }
        } else if has(&part, "citationsContent") {
            for cited in take_list(&mut part, &["/citationsContent/content"]) {
                self.add_part(cited);
            }
        } else if let Some(media) = MEDIA_KEYS.iter().find(|key| has(&part, key)) {
            self.add_unread(media);
        } else if !part.is_null() && !PASSED_OVER.iter().any(|key| has(&part, key)) {
            self.add_unread("");
        }
    }

    fn add_text(&mut self, text: String) {
        if self.text.is_empty() {
            self.text = text;
        } else if !text.is_empty() {
            self.text.push('\n');
            self.text.push_str(&text);
        }
    }

    /// A type is named only if it looks like one, since any other text may be private.
    fn add_unread(&mut self, kind: &str) {
        let is_type = (1..=LONGEST_TYPE).contains(&kind.len())
            && kind.starts_with(|c: char| c.is_ascii_lowercase())
            && kind
                .chars()
                .all(|c| c.is_ascii_alphabetic() || "_-".contains(c));
        self.unread.push(if is_type {
            format!("a part of type `{kind}`")
        } else {
            "a part of no known type".into()
        });
    }

    pub(super) fn add_call(&mut self, mut call: Value) {
        match tool_call(&mut call) {
            Some(call) => self.calls.push(call),
            None => self.unread.push("a call that names no tool".into()),
        }
    }

    /// Adds an item such as `mcp_call` or `shell_call`. Only one that the agent must answer has a `call_id`.
    fn add_built_in_call(&mut self, kind: &str, mut item: Value) {
        if !item["name"].is_string() {
            item["name"] = kind.trim_end_matches("_call").into();
        }
        for key in ["queries", "code"] {
            if let Some(value) = item.get_mut(key).map(Value::take) {
                item["arguments"] = json!({key: value});
            }
        }
        if item["call_id"].is_string() {
            return self.add_call(item);
        }
        let result = result_in(&mut item);
        if let Some(call) = tool_call(&mut item) {
            let id = result.id.clone();
            self.hosted_calls.push(ToolCall { id, ..call });
            self.hosted_results.push(result);
        }
    }

    /// Adds one of Vercel's records that hold both a call and its result.
    pub(super) fn add_invocation(&mut self, mut invocation: Value) {
        let result = result_in(&mut invocation);
        let Some(call) = tool_call(&mut invocation) else {
            return self.add_unread("tool-invocation");
        };
        let id = result.id.clone();
        self.calls.push(ToolCall { id, ..call });
        if !result.content.is_null() {
            self.results.push(result);
        }
    }
}

/// The call in a part, unless it names no tool.
fn tool_call(call: &mut Value) -> Option<ToolCall> {
    if call["tool_call"].is_object() {
        *call = take(call, &["tool_call"]);
    }
    let places = [
        "/function/arguments",
        "/custom/input",
        "arguments",
        "args",
        "input",
        "action",
        "actions",
        "operation",
    ];
    let args = match take(call, &places) {
        Value::Null => None,
        written => Some(arguments(written)),
    };
    Some(ToolCall {
        tool: take_text(
            call,
            &["/function/name", "/custom/name", "name", "toolName"],
        )?,
        id: take_text(call, CALL_ID),
        args,
    })
}

fn result_in(part: &mut Value) -> ToolResult {
    let places = [
        "response", "result", "content", "output", "results", "outputs",
    ];
    let error = take(part, &["error", "errorText"]);
    if !error.is_null() {
        let result = tool_result(part, error);
        return ToolResult {
            is_error: true,
            ..result
        };
    }
    let content = take(part, &places);
    tool_result(part, content)
}

/// The result with this content, whose id and status are in the part or the message that held it.
pub(super) fn tool_result(holder: &mut Value, mut content: Value) -> ToolResult {
    let mut is_error =
        holder["is_error"] == true || holder["isError"] == true || holder["status"] == "error";
    // Vercel wraps a result in a map that names its type.
    if holder["toolName"].is_string() {
        let kind = content["type"].as_str().unwrap_or_default();
        is_error |= ["error-text", "error-json", "execution-denied"].contains(&kind);
        if ["text", "json", "content", "error-text", "error-json"].contains(&kind)
            && let Some(value) = content.get_mut("value")
        {
            content = value.take();
        }
    }
    ToolResult {
        id: take_text(holder, CALL_ID),
        content,
        is_error,
    }
}

/// Whether a part of a tool's message is a result, as opposed to a piece of one.
pub(super) fn is_result_part(part: &Value) -> bool {
    RESULT_TYPES.iter().any(|kind| part["type"] == *kind)
        || RESULT_KEYS.iter().any(|key| part[key].is_object())
}
