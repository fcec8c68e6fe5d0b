//! The messages of a conversation, in a form that every protocol can write in its own.

use serde_json::{Map, Value};

#[derive(Debug, Clone)]
pub(crate) enum Message {
    User(String),
    Assistant(Vec<Part>),
    /// The results of all the calls in the assistant's message before it.
    ToolResults(Vec<ToolResult>),
}

/// A piece of an assistant's message. `native` holds the fields that a provider put on that piece and wants
/// back, such as a signature.
#[derive(Debug, Clone)]
pub(crate) enum Part {
    Text {
        text: String,
        native: Map<String, Value>,
    },
    Call {
        call: ToolRequest,
        native: Map<String, Value>,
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
            native: Map::new(),
        }
    }

    pub fn call(call: ToolRequest) -> Self {
        Self::Call {
            call,
            native: Map::new(),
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

/// Picks the fields of a received item that are to go back with it.
pub(crate) fn native_fields(item: &Value, names: &[&str]) -> Map<String, Value> {
    let mut fields = Map::new();
    for name in names {
        if !item[name].is_null() {
            fields.insert((*name).to_owned(), item[name].clone());
        }
    }
    fields
}

/// Puts those fields on the item that is sent back.
pub(crate) fn with_native_fields(mut item: Value, native: &Map<String, Value>) -> Value {
    for (name, value) in native {
        item[name] = value.clone();
    }
    item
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
