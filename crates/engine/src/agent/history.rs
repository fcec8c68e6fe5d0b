//! A case's `history`, with its tool calls, in the forms in which agents take it.

use callsheet_core::chat::{self, ChatMessage};
use callsheet_core::trace::{Message, Response, Step};
use callsheet_files::input::{Key, Shape};
use callsheet_models::{ToolRequest, ToolResult};
use serde_json::{Value, json};

use super::kind::AgentFile;

/// How the calls in a case's history are written in `messages`.
#[derive(Clone, Copy, strum::VariantNames, strum::VariantArray, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum HistoryFormat {
    /// OpenAI's Chat Completions.
    Chat,
    /// OpenAI's Responses API.
    Responses,
    /// As lines in the assistant's text, which any agent can take.
    Text,
}

impl HistoryFormat {
    pub const KEY: Key = Key::new("history_format", Shape::choice::<Self>())
        .about("How `messages` holds the tool calls in a case's `history`. Default: chat.");

    pub fn read(file: &mut AgentFile) -> Option<Self> {
        let Some(item) = file.fields.get(Self::KEY.name) else {
            return Some(Self::Chat);
        };
        let format = item.choice(<Self as strum::VariantArray>::VARIANTS, Into::into)?;
        file.digest.text(Self::KEY.name).text(format.into());
        Some(format)
    }

    /// The conversation so far, without the trial's own calls.
    pub fn messages(self, steps: &[Step]) -> Vec<Value> {
        let mut messages = Vec::new();
        let mut ids = CallIds::default();
        for step in steps {
            match step {
                Step::History(message) if message.calls.is_empty() => messages.push(json!(message)),
                Step::History(message) => messages.extend(match self {
                    Self::Chat => chat_messages(&message.content, &ids.results_of(message)),
                    Self::Responses => response_items(&message.content, &ids.results_of(message)),
                    Self::Text => vec![assistant(&message.text_with_calls())],
                }),
                Step::User { text, .. } => messages.push(json!({"role": "user", "content": text})),
                Step::Reply { text, .. } => messages.push(assistant(text)),
                _ => {}
            }
        }
        messages
    }
}

fn assistant(text: &str) -> Value {
    json!({"role": "assistant", "content": text})
}

fn chat_messages(text: &str, results: &[ToolResult]) -> Vec<Value> {
    let mut messages = vec![assistant(text)];
    let mut calls = Vec::new();
    for ToolResult { call, text, .. } in results {
        let function = json!({"name": call.name, "arguments": call.args.to_string()});
        calls.push(json!({"id": call.id, "type": "function", "function": function}));
        messages.push(json!({"role": "tool", "tool_call_id": call.id, "content": text}));
    }
    messages[0]["tool_calls"] = calls.into();
    messages
}

fn response_items(text: &str, results: &[ToolResult]) -> Vec<Value> {
    let mut items = Vec::new();
    if !text.is_empty() {
        items.push(assistant(text));
    }
    for ToolResult { call, .. } in results {
        items.push(json!({
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": call.args.to_string(),
        }));
    }
    for ToolResult { call, text, .. } in results {
        items.push(json!({"type": "function_call_output", "call_id": call.id, "output": text}));
    }
    items
}

/// Numbers the calls of one history.
#[derive(Default)]
pub(super) struct CallIds(usize);

impl CallIds {
    /// The calls of the next message, each with an id and its result.
    pub fn results_of(&mut self, message: &Message) -> Vec<ToolResult> {
        let mut results = Vec::new();
        for call in &message.calls {
            self.0 += 1;
            results.push(ToolResult {
                call: ToolRequest {
                    // Mistral takes only ids of nine letters and digits.
                    id: format!("past{:05}", self.0),
                    name: call.tool.clone(),
                    args: call.args.clone(),
                },
                text: call.response.text(),
                is_error: matches!(call.response, Response::Error(_)),
            });
        }
        results
    }
}

/// A text or a call, however a transcript groups them into messages.
#[derive(PartialEq)]
enum Event<'a> {
    Text(&'a str),
    Call(&'a str),
}

/// How many messages at the start of a transcript only repeat the history, with or without its calls.
pub(super) fn repeated_messages(history: &[Message], transcript: &[ChatMessage]) -> usize {
    let mut expected = Vec::new();
    for message in history {
        expected.extend(events(
            &message.content,
            message.calls.iter().map(|call| &call.tool),
        ));
    }
    if expected.iter().any(|event| matches!(event, Event::Call(_))) {
        // Only the user's next message shows that the calls before it were not the trial's own.
        if let Some(count) = messages_holding(&expected, transcript)
            && transcript[count].role == Some(chat::Role::User)
        {
            return count;
        }
        expected.retain(|event| matches!(event, Event::Text(_)));
    }
    messages_holding(&expected, transcript).unwrap_or(0)
}

/// How many of the first messages hold just these events and their results, if a message comes after them.
fn messages_holding(expected: &[Event], transcript: &[ChatMessage]) -> Option<usize> {
    let mut rest = expected;
    for (index, message) in transcript.iter().enumerate() {
        if message.role == Some(chat::Role::Tool) {
            continue;
        }
        if rest.is_empty() {
            return Some(index);
        }
        let found = events(&message.text, message.calls.iter().map(|call| &call.tool));
        rest = rest.strip_prefix(found.as_slice())?;
    }
    None
}

fn events<'a>(text: &'a str, tools: impl Iterator<Item = &'a String>) -> Vec<Event<'a>> {
    let mut events = Vec::new();
    if !text.trim().is_empty() {
        events.push(Event::Text(text.trim()));
    }
    events.extend(tools.map(|tool| Event::Call(tool)));
    events
}
