//! `history`: the messages and tool calls from before the trial.
//!
//! Users write a call together with its result. They may also paste a provider's messages, in which a result
//! follows its call. Both become messages that hold their calls.

use std::collections::VecDeque;

use callsheet_files::input::{Fields, Item, Key, Keys, Shape};
use callsheet_files::json::unpacked;
use serde_json::{Value, json};

use crate::chat::{self, ChatMessage};
use crate::trace::{EarlierCall, Message, Response, Role, ToolError};

pub(super) const KEY: Key = Key::new(
    "history",
    Shape::List(&Shape::Either(&[
        Shape::Map(&[MESSAGE_KEYS]),
        Shape::Map(&[CALL_KEYS]),
        Shape::OBJECT,
    ])),
)
.about("Earlier messages and tool calls, which are not scored.");

const MESSAGE_KEYS: Keys = &[
    Key::new("role", Shape::Choice(&["user", "assistant"]))
        .aliases(&["speaker"])
        .required(),
    Key::new("content", Shape::Text).aliases(&["text"]),
    Key::new("calls", Shape::List(&Shape::Map(&[CALL_KEYS]))),
];
const CALL_KEYS: Keys = &[
    Key::new("tool", Shape::Text).required(),
    Key::new("args", Shape::OBJECT).aliases(&["arguments"]),
    Key::new("result", Shape::Any).alternative(),
    Key::new("error", Shape::Any).alternative(),
];
const ERROR_KEYS: Keys = &[
    Key::new("kind", Shape::Text),
    Key::new("message", Shape::Text).required(),
];

pub(super) fn read(list: Item) -> Vec<Message> {
    let mut history = History::default();
    for item in list.list() {
        if is_from_provider(item) {
            history.add_from_provider(item);
        } else if item.entry("tool").is_some() {
            history.add_calls(read_call(item).into_iter().collect());
        } else if let Some(message) = read_message(item) {
            history.push(message);
        }
    }
    history.end_calls();
    history.messages
}

fn is_from_provider(item: Item) -> bool {
    let has = |key: &str| item.entry(key).is_some_and(|entry| !entry.is_null());
    let role = item.entry("role").and_then(Item::scalar);
    ["tool_calls", "function_call", "parts", "type"]
        .into_iter()
        .any(has)
        || matches!(role, Some("tool" | "function"))
        || item.entry("content").is_some_and(Item::is_list)
}

fn read_message(item: Item) -> Option<Message> {
    const ROLES: [(&str, Role); 3] = [
        ("user", Role::User),
        ("assistant", Role::Assistant),
        ("agent", Role::Assistant),
    ];
    let fields = item.fields(&[MESSAGE_KEYS])?;
    let role = fields
        .require("role")
        .and_then(|item| item.choice(&ROLES, |(name, _)| name));
    let content = match fields.get("calls") {
        Some(calls) if !calls.list().is_empty() => fields.text("content").unwrap_or_default(),
        _ => fields.require("content")?.text()?,
    };
    let calls = fields.each("calls", read_call);
    let (_, role) = role?;
    if role == Role::User && !calls.is_empty() {
        item.problem("only the assistant makes `calls`");
    }
    Some(Message {
        role,
        content,
        calls,
    })
}

fn read_call(item: Item) -> Option<EarlierCall> {
    let fields = item.fields(&[CALL_KEYS])?;
    let args = match fields.get("args") {
        Some(args) if args.entries().is_some() => args.value(),
        _ => json!({}),
    };
    let response = read_response(&fields);
    Some(EarlierCall {
        tool: fields.require("tool")?.name()?,
        args,
        response: response?,
    })
}

fn read_response(fields: &Fields) -> Option<Response> {
    let (key, item) = fields.one_of(&["result", "error"])?;
    if key == "result" {
        return Some(Response::Result(item.value()));
    }
    if !item.is_map() {
        return Some(Response::Error(ToolError::new(
            ToolError::FAILED,
            item.text()?,
        )));
    }
    let error = item.fields(&[ERROR_KEYS])?;
    let kind = error.name("kind");
    let message = error.require("message")?.text()?;
    Some(Response::Error(ToolError::new(
        kind.as_deref().unwrap_or(ToolError::FAILED),
        message,
    )))
}

#[derive(Default)]
struct History<'a> {
    messages: Vec<Message>,
    /// The calls of the last message whose results are still to come.
    awaited: VecDeque<AwaitedCall<'a>>,
}

struct AwaitedCall<'a> {
    id: Option<String>,
    /// Its place among the calls of the last message.
    index: usize,
    item: Item<'a>,
}

impl<'a> History<'a> {
    fn push(&mut self, message: Message) {
        self.end_calls();
        self.messages.push(message);
    }

    /// Adds calls to the assistant's text just before them, or else as a message of their own.
    fn add_calls(&mut self, calls: Vec<EarlierCall>) {
        let follows_text = |last: &Message| last.role == Role::Assistant && last.calls.is_empty();
        if self.awaited.is_empty() && !self.messages.last().is_some_and(follows_text) {
            self.push(Message::new(Role::Assistant, String::new()));
        }
        if let Some(last) = self.messages.last_mut() {
            last.calls.extend(calls);
        }
    }

    /// Notes each call that has had no result, since a provider would refuse it.
    fn end_calls(&mut self) {
        for call in self.awaited.drain(..) {
            call.item
                .problem("this call has no result: the tool's message must follow it");
        }
    }

    fn add_from_provider(&mut self, item: Item<'a>) {
        let Some(message) = ChatMessage::from_any_format(item.value(), "") else {
            return;
        };
        if let Some(part) = message.unread.first() {
            return item.problem(format!("`history` cannot hold {part}"));
        }
        if !message.hosted_calls.is_empty() || !message.hosted_results.is_empty() {
            return item.problem("`history` cannot hold a call that the provider ran itself");
        }
        let role = match message.role {
            Some(chat::Role::User | chat::Role::Tool) => Role::User,
            Some(chat::Role::Assistant) => Role::Assistant,
            Some(chat::Role::System) | None => {
                return item
                    .problem("the role of a message in `history` must be user, assistant or tool");
            }
        };
        let (results_before, results_after) = if message.calls.is_empty() {
            (message.results, Vec::new())
        } else {
            (Vec::new(), message.results)
        };
        for result in results_before {
            self.add_result(item, result);
        }
        if !message.text.trim().is_empty() {
            self.push(Message::new(role, message.text));
        }
        for call in message.calls {
            self.await_call(item, call);
        }
        for result in results_after {
            self.add_result(item, result);
        }
    }

    fn await_call(&mut self, item: Item<'a>, call: chat::ToolCall) {
        let args = call.args.unwrap_or_else(|| json!({}));
        if !args.is_object() {
            item.problem(format!(
                "the arguments of `{}` are not a JSON object",
                call.tool
            ));
        }
        self.add_calls(vec![EarlierCall {
            tool: call.tool,
            args,
            response: Response::Result(Value::Null),
        }]);
        let index = self.messages.last().map_or(0, |last| last.calls.len() - 1);
        self.awaited.push_back(AwaitedCall {
            id: call.id,
            index,
            item,
        });
    }

    fn add_result(&mut self, item: Item, result: chat::ToolResult) {
        let is_its_call =
            |call: &AwaitedCall| call.id == result.id || call.id.is_none() || result.id.is_none();
        let position = self.awaited.iter().position(is_its_call);
        let call = position.and_then(|position| self.awaited.remove(position));
        let (Some(call), Some(last)) = (call, self.messages.last_mut()) else {
            return item.problem("this result answers no call before it");
        };
        let response = Response::Result(unpacked(result.content));
        last.calls[call.index].response = if result.is_error {
            Response::Error(ToolError::new(ToolError::FAILED, response.text()))
        } else {
            response
        };
    }
}
