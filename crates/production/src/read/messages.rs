//! Adds chat messages to a conversation, and pairs each tool's result with its call.

use callsheet_core::chat::{ChatMessage, Role, ToolResult};
use callsheet_files::json::{normalised, unpacked};
use callsheet_text::without_reasoning;
use serde_json::{Value, json};

use crate::conversation::{Conversation, Event, ObservedCall};

impl Conversation {
    /// Adds a message in any format. `default_role` is the role of one that names none.
    pub(super) fn add_message(
        &mut self,
        message: Value,
        default_role: &str,
    ) -> Result<(), &'static str> {
        let Some(message) = ChatMessage::from_any_format(message, default_role) else {
            return Err("a message must be an object with a `role`");
        };
        for result in message.results {
            self.add_result(result);
        }
        match message.role {
            Some(Role::System) => {
                self.instructions = self.instructions.take().or(said(&message.text))
            }
            Some(Role::User) => {
                if let Some(text) = said(&message.text) {
                    self.events.push(Event::User(text));
                }
                if let Some(name) = message.author {
                    self.context.push(json!({"user_name": name}));
                }
            }
            Some(Role::Assistant) => {
                if let Some(text) = said(&without_reasoning(&message.text)) {
                    self.events.push(if message.calls.is_empty() {
                        Event::Reply(text)
                    } else {
                        Event::Aside(text)
                    });
                }
                for call in message.calls {
                    self.events.push(Event::Call(ObservedCall {
                        id: call.id,
                        tool: call.tool,
                        args: call.args.map(normalised),
                        result: None,
                    }));
                }
            }
            Some(Role::Tool) => {}
            None => {
                return Err(
                    "a message's `role` must be system, developer, user, assistant or tool",
                );
            }
        }
        Ok(())
    }

    /// A result belongs to the latest unanswered call with its id; with no id, to the first of those waiting.
    fn add_result(&mut self, ToolResult { id, content }: ToolResult) {
        let result = tool_result(content);
        let turn = self
            .events
            .iter_mut()
            .rev()
            .take_while(|event| !event.is_reply());
        let mut waiting = turn.filter_map(|event| match event {
            Event::Call(call) if call.result.is_none() => Some(call),
            _ => None,
        });
        let call = match id {
            Some(_) => waiting.find(|call| call.id == id || call.id.is_none()),
            None => waiting.last(),
        };
        match call {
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

/// What a tool returned, with text parts joined and JSON text parsed. A null was not recorded.
pub(super) fn tool_result(result: Value) -> Option<Value> {
    let is_text = |part: &Value| part["type"] == "text" && part["text"].is_string();
    match result {
        Value::Null => None,
        Value::Array(parts) if !parts.is_empty() && parts.iter().all(is_text) => {
            let texts: Vec<&str> = parts
                .iter()
                .filter_map(|part| part["text"].as_str())
                .collect();
            Some(unpacked(texts.join("\n").into()))
        }
        result => Some(unpacked(normalised(result))),
    }
}
