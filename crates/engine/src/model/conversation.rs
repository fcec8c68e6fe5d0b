//! What has been said so far, in a form that any provider can be sent.

use callsheet_core::model::ToolContract;
use genai::chat::{ContentPart, ToolCall};
use serde_json::json;

use super::{Reply, ToolRequest};

/// Stands in for an empty message, which Anthropic and Bedrock refuse to be sent.
const NOTHING_SAID: &str = "(no reply)";

const LONGEST_TOOL_NAME: usize = 64;

#[derive(Debug, Clone)]
pub struct Conversation {
    pub(super) system: Option<String>,
    pub(super) tools: Vec<ToolContract>,
    pub(super) messages: Vec<Message>,
}

#[derive(Debug, Clone)]
pub(super) enum Message {
    User(String),
    Assistant(Vec<ContentPart>),
    Results(Vec<ToolResult>),
}

/// What a tool answered to one call.
#[derive(Debug, Clone, PartialEq)]
pub struct ToolResult {
    pub call: ToolRequest,
    /// Must show an error by itself: only Anthropic is also sent `is_error`.
    pub text: String,
    pub is_error: bool,
}

impl Conversation {
    pub fn new(system: Option<&str>, tools: &[ToolContract]) -> Self {
        let system = system.filter(|text| !text.trim().is_empty()).map(str::to_owned);
        Self { system, tools: tools.to_vec(), messages: Vec::new() }
    }

    pub fn push_user(&mut self, text: &str) {
        self.messages.push(Message::User(text.to_owned()));
    }

    /// Adds plain history, which this model need not have written.
    pub fn push_assistant(&mut self, text: &str) {
        self.push_parts(vec![ContentPart::Text(text.to_owned())]);
    }

    /// Hands the model's own message back, with its thinking and signatures.
    pub fn push_reply(&mut self, reply: &Reply) {
        self.push_parts(reply.parts.clone());
    }

    /// Adds the results of all the calls in one reply.
    pub fn push_results(&mut self, results: Vec<ToolResult>) {
        if !results.is_empty() {
            self.messages.push(Message::Results(results));
        }
    }

    fn push_parts(&mut self, mut parts: Vec<ContentPart>) {
        parts.retain(|part| !matches!(part, ContentPart::Text(text) if text.trim().is_empty()));
        for part in &mut parts {
            if let ContentPart::ToolCall(call) = part {
                self.make_acceptable(call);
            }
        }
        if !parts.iter().any(|part| matches!(part, ContentPart::Text(_) | ContentPart::ToolCall(_))) {
            parts.push(ContentPart::Text(NOTHING_SAID.into()));
        }
        self.messages.push(Message::Assistant(parts));
    }

    /// Providers refuse a history that holds their own model's malformed call, which would turn
    /// the agent's mistake into an outage.
    fn make_acceptable(&self, call: &mut ToolCall) {
        if !call.fn_arguments.is_object() {
            call.fn_arguments = json!({"invalid_arguments": call.fn_arguments});
        }
        if !self.tools.iter().any(|tool| tool.name == call.fn_name) {
            let legal = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
            let name = if call.fn_name.is_empty() { "unnamed" } else { &call.fn_name };
            call.fn_name = name.chars().map(legal).take(LONGEST_TOOL_NAME).collect();
        }
    }
}
