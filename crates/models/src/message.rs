//! The messages of a conversation, in a form that every protocol can write in its own.

use serde_json::{Map, Value};

#[derive(Debug, Clone)]
pub(crate) enum Message {
    User(String),
    Assistant(Vec<Part>),
    /// The results of all the calls in the assistant's message before it.
    ToolResults(Vec<ToolResult>),
}

/// A piece of an assistant's message. A `signature` is a provider's seal on that piece, which it wants back.
#[derive(Debug, Clone)]
pub(crate) enum Part {
    Text {
        text: String,
        signature: Option<String>,
    },
    Call {
        call: ToolRequest,
        signature: Option<String>,
    },
    /// An item that only its provider understands, such as a thinking block. It goes back unchanged, in its place.
    Native(Value),
}

/// A tool call that the model wants made.
#[derive(Debug, Clone, PartialEq)]
pub struct ToolRequest {
    pub id: String,
    pub name: String,
    /// Arguments that are not JSON are kept as a string of what the model wrote.
    pub args: Value,
}

/// What a tool answered to one call.
#[derive(Debug, Clone, PartialEq)]
pub struct ToolResult {
    pub call: ToolRequest,
    /// The text must show an error by itself, since only Anthropic is also sent `is_error`.
    pub text: String,
    pub is_error: bool,
}

impl Part {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text {
            text: text.into(),
            signature: None,
        }
    }

    pub fn call(call: ToolRequest) -> Self {
        Self::Call {
            call,
            signature: None,
        }
    }
}

impl ToolRequest {
    /// Missing arguments become an empty object.
    pub(crate) fn new(id: &str, name: &str, args: Value) -> Self {
        Self {
            id: id.to_owned(),
            name: name.to_owned(),
            args: if args.is_null() {
                Map::new().into()
            } else {
                args
            },
        }
    }
}

/// Joins the text of these parts.
pub(crate) fn text_of(parts: &[Part]) -> String {
    let mut joined = String::new();
    for part in parts {
        if let Part::Text { text, .. } = part {
            joined.push_str(text);
        }
    }
    joined
}

pub(crate) fn calls_in(parts: &[Part]) -> impl Iterator<Item = &ToolRequest> {
    parts.iter().filter_map(|part| match part {
        Part::Call { call, .. } => Some(call),
        _ => None,
    })
}
