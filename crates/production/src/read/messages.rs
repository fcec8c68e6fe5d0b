//! Adds chat messages to a conversation, and pairs each tool's result with its call.

use callsheet_core::chat::{ChatMessage, Role, ToolResult};
use callsheet_core::is_failed_result;
use callsheet_files::json::normalised;
use callsheet_text::without_reasoning;
use serde_json::{Value, json};

use super::json::unpacked;
use crate::conversation::{Conversation, Event, ObservedCall};

/// How many events back a result's call is looked for.
const FARTHEST_CALL: usize = 2000;

impl Conversation {
    /// Adds a message in any format. `default_role` is the role of one that names none.
    /// One that is refused is also noted as unread, for the callers that go on without it.
    pub(super) fn add_message(
        &mut self,
        message: Value,
        default_role: &str,
    ) -> Result<(), &'static str> {
        let Some(mut message) = ChatMessage::from_any_format(message, default_role) else {
            self.note_unread("a message of an unknown shape");
            return Err("a message must be an object with a `role`");
        };
        self.unread.extend(message.unread.drain(..));
        let Some(role) = message.role else {
            self.note_unread("a message with an unknown role");
            return Err("a message's `role` must be system, developer, user, assistant or tool");
        };
        if role == Role::Assistant {
            self.add_agent_message(message);
            return Ok(());
        }
        for result in message.results {
            self.add_result(result);
        }
        match (role, said(&message.text)) {
            (Role::System, Some(text)) => match &mut self.instructions {
                None => self.instructions = Some(text),
                Some(first) if self.events.is_empty() && !first.contains(&text) => {
                    *first = format!("{first}\n\n{text}");
                }
                Some(_) => {}
            },
            (Role::User, Some(text)) if !is_about_another_agent(&text) => {
                self.events.push(Event::User(text));
                if let Some(name) = message.author {
                    self.context.push(json!({"user_name": name}));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The text is a reply, unless the message has a call that is still to be answered.
    fn add_agent_message(&mut self, message: ChatMessage) {
        let mut text = said(&without_reasoning(&message.text));
        let has_calls = !message.calls.is_empty() || !message.hosted_calls.is_empty();
        // The Responses API has the text beside a call in an item of its own.
        if has_calls
            && let Some(last) = self.events.last_mut()
            && let Event::Reply(before) = last
        {
            *last = Event::Aside(std::mem::take(before));
        }
        if message.calls.len() > message.results.len() {
            self.events.extend(text.take().map(Event::Aside));
        }
        for call in message.hosted_calls.into_iter().chain(message.calls) {
            self.events.push(Event::Call(ObservedCall {
                id: call.id,
                tool: call.tool,
                args: call.args.map(|args| normalised(unpacked(args))),
                ..ObservedCall::default()
            }));
        }
        for result in message.hosted_results.into_iter().chain(message.results) {
            self.add_result(result);
        }
        self.events.extend(text.map(Event::Reply));
    }

    /// A result belongs to the latest unanswered call with its id; with no id, to the first of those waiting.
    fn add_result(
        &mut self,
        ToolResult {
            id,
            content,
            is_error,
        }: ToolResult,
    ) {
        let result = tool_result(content, is_error);
        let mut found = None;
        let mut is_past_reply = false;
        for event in self.events.iter_mut().rev().take(FARTHEST_CALL) {
            is_past_reply |= event.is_reply();
            if is_past_reply && id.is_none() {
                break;
            }
            let Event::Call(call) = event else { continue };
            if call.result.is_some() {
                continue;
            }
            if id.is_some() && call.id == id {
                found = Some(call);
                break;
            }
            if !is_past_reply && (id.is_none() || call.id.is_none()) {
                found = Some(call);
            }
        }
        match found {
            Some(call) => call.result = result,
            None => self.events.push(Event::Call(ObservedCall {
                id,
                result,
                ..Default::default()
            })),
        }
    }
}

/// The trimmed text, unless it is blank.
fn said(text: &str) -> Option<String> {
    let text = text.trim();
    (!text.is_empty()).then(|| text.to_owned())
}

/// Google's ADK tells a sub-agent what other agents did, in a message with the user's role.
fn is_about_another_agent(text: &str) -> bool {
    text.starts_with("For context:")
        && ["] said:", "] called tool", "` tool returned"]
            .iter()
            .any(|sign| text.contains(sign))
}

/// What a tool returned, with its parts joined and JSON text parsed. A null was not recorded.
/// An error that does not read as one is put under `error`.
pub(super) fn tool_result(result: Value, is_error: bool) -> Option<Value> {
    let is_only = |part: &Value, key| {
        part.as_object()
            .is_some_and(|map| map.len() == 1 && map.contains_key(key))
    };
    let is_text = |part: &Value| {
        part["text"].is_string()
            && (part["type"] == "text" || part["type"] == "input_text" || is_only(part, "text"))
    };
    let result = match result {
        Value::Null if is_error => "the tool failed".into(),
        Value::Null => return None,
        Value::Array(mut parts) if parts.len() == 1 && is_only(&parts[0], "json") => {
            normalised(parts[0]["json"].take())
        }
        Value::Array(parts) if !parts.is_empty() && parts.iter().all(is_text) => {
            let texts: Vec<&str> = parts
                .iter()
                .filter_map(|part| part["text"].as_str())
                .collect();
            unpacked(texts.join("\n").into())
        }
        result => unpacked(normalised(result)),
    };
    Some(match result {
        result if !is_error || is_failed_result(&result) => result,
        Value::Object(_) => json!({"error": result}),
        other => json!({"error": {"message": other}}),
    })
}
