//! What a model or an agent was given and what it answered, in the bodies that APIs and frameworks use.

use callsheet_core::chat::fields::{list, take, take_text};
use callsheet_core::chat::is_message;
use serde_json::{Value, json};

use super::json::{is_broken, unpacked};
use super::tools;
use crate::conversation::Conversation;

pub(super) const SYSTEM: &[&str] = &[
    "system",
    "instructions",
    "systemInstruction",
    "system_instruction",
    "/config/system_instruction",
];
pub(super) const TOOLS: &[&str] = &["tools", "functions", "/toolConfig/tools"];
pub(super) const MESSAGES: &[&str] = &["messages", "contents", "input", "prompt"];
/// Where a response has its answer. Of several candidates, the first is taken.
pub(super) const ANSWER: &[&str] = &[
    "/choices/0/message",
    "/choices/0/text",
    "/candidates/0/content",
    "/generations/0/0/message",
    "/generations/0/0/text",
    "/generations/0/message",
    "/output/message",
    "output",
];
const FINISH_REASON: &[&str] = &[
    "/choices/0/finish_reason",
    "stop_reason",
    "stopReason",
    "finish_reason",
];

/// Why a message makes a record invalid.
pub(super) type Invalid = &'static str;

impl Conversation {
    /// Adds a request's body, a list of messages, one message, or the user's plain text.
    pub(super) fn add_request(&mut self, request: Value) -> Result<(), Invalid> {
        let mut request = unpacked(request);
        if is_broken(&request) {
            self.note_unread("messages that are cut short or are not JSON");
            return Ok(());
        }
        // A decorator records the Python call.
        if request["args"].is_array() && request["kwargs"].is_object() {
            request = match take(&mut request, &["/args/0"]) {
                Value::Null => take(&mut request, &["kwargs"]),
                first => first,
            };
        }
        if request.is_object() && !is_message(&request) {
            self.add_instructions(take(&mut request, SYSTEM));
            self.add_tools(tools::definitions(take(&mut request, TOOLS)));
            self.previous_response = take_text(&mut request, &["previous_response_id"]);
            let messages = take(&mut request, MESSAGES);
            if messages.is_null() {
                self.note_unread("a request of an unknown shape");
            }
            // The settings hold schemas, whose `name` fields are not people's.
            take(&mut request, &["config"]);
            self.context.push(request);
            request = messages;
        }
        // LangChain records a batch of one conversation.
        if request[0][0].is_object() {
            request = request[0].take();
        }
        let mut outcome = Ok(());
        for mut message in items(request) {
            // Langfuse lists the tools' definitions among the messages.
            if message["role"] == "tool" && tools::is_listed_definition(&message) {
                self.add_tools(tools::definitions(message["content"].take()));
            } else {
                outcome = outcome.and(self.add_message(message, "user"));
            }
        }
        outcome
    }

    /// Adds a response's body, the items of one answer, one message, or the agent's plain text.
    pub(super) fn add_answer(&mut self, answer: Value) -> Result<(), Invalid> {
        let mut answer = unpacked(answer);
        if is_broken(&answer) {
            self.note_unread("messages that are cut short or are not JSON");
            return Ok(());
        }
        let finish_reason = take(&mut answer, FINISH_REASON);
        if answer["output"].is_array() {
            self.response_id = take_text(&mut answer, &["id"]);
        }
        if answer["type"].is_null() || answer["generations"].is_array() {
            answer = match take(&mut answer, ANSWER) {
                // A request that failed has no answer.
                Value::Null if !answer["error"].is_null() => Value::Null,
                Value::Null if answer["content"]["parts"].is_array() => answer["content"].take(),
                Value::Null => answer,
                inner => inner,
            };
        }
        let mut outcome = Ok(());
        for item in items(answer) {
            outcome = outcome.and(self.add_message(item, "assistant"));
        }
        self.check_finish_reason(&finish_reason);
        outcome
    }

    /// Adds a system prompt, which may be a text, a list of parts or a message.
    pub(super) fn add_instructions(&mut self, mut prompt: Value) {
        if prompt.is_null() {
            return;
        }
        if prompt.is_object() {
            prompt = take(&mut prompt, &["parts", "content", "text"]);
        }
        self.add_message(json!({"content": prompt}), "system")
            .unwrap_or_default();
    }

    /// Notes an answer that is said to end in calls, when none of them was read.
    pub(super) fn check_finish_reason(&mut self, reason: &Value) {
        let reason = reason.as_str().or(reason[0].as_str()).unwrap_or_default();
        let reasons = ["tool_calls", "tool_call", "tool-calls", "tool_use"];
        let has_call =
            || self.last_call().is_some() || self.all_calls().any(|call| call.result.is_none());
        if reasons.contains(&reason) && !has_call() {
            self.note_unread("calls that the model made and the log lacks");
        }
    }
}

/// The items of a list. A text stays one text, even if it is JSON.
fn items(value: Value) -> Vec<Value> {
    match value {
        Value::String(_) if !is_message(&unpacked(value.clone())[0]) => vec![value],
        value => list(value),
    }
}
