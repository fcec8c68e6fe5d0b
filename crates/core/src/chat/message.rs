//! A chat message, whatever format it was written in.

use serde_json::Value;

/// One message, without its images, audio, files and reasoning parts.
#[derive(Debug, Default)]
pub struct ChatMessage {
    /// It is `None` if the message names a role that is not known.
    pub role: Option<Role>,
    /// The name that the message gives for its writer.
    pub author: Option<String>,
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub results: Vec<ToolResult>,
    /// The calls that the provider ran itself, such as a web search, and their results.
    pub hosted_calls: Vec<ToolCall>,
    pub hosted_results: Vec<ToolResult>,
    /// What each part is that was not understood, in words that quote nothing private.
    pub unread: Vec<String>,
}

/// Who a message is from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    System,
    User,
    Assistant,
    Tool,
}

impl Role {
    /// Each role under the names that OpenAI gives it.
    pub(super) const OPENAI_NAMES: [(&str, Role); 6] = [
        ("system", Role::System),
        ("developer", Role::System),
        ("user", Role::User),
        ("assistant", Role::Assistant),
        ("tool", Role::Tool),
        ("function", Role::Tool),
    ];

    pub(super) fn from_openai_name(name: &str) -> Option<Self> {
        let mut names = Self::OPENAI_NAMES.into_iter();
        let (_, role) = names.find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Some(role)
    }
}

/// A model's request to run a tool.
#[derive(Debug)]
pub struct ToolCall {
    pub id: Option<String>,
    pub tool: String,
    /// It is `None` if the arguments were not recorded.
    pub args: Option<Value>,
}

/// What a tool returned to the call with this id.
#[derive(Debug)]
pub struct ToolResult {
    pub id: Option<String>,
    pub content: Value,
    /// Whether the message marks it as an error.
    pub is_error: bool,
}

/// A call's arguments from the text that a model wrote. Text that is not JSON stays a string.
pub fn arguments(written: Value) -> Value {
    match written {
        Value::String(text) if !text.trim().is_empty() => {
            serde_json::from_str(&text).unwrap_or(Value::String(text))
        }
        Value::String(_) | Value::Null => Value::Object(Default::default()),
        parsed => parsed,
    }
}
