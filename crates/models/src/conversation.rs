//! What has been said so far, in a form that any provider can be sent.

use std::collections::HashMap;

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
    /// Under names that every provider takes.
    pub(super) tools: Vec<ToolContract>,
    /// The suite's name for each tool that is sent under another.
    pub(super) renamed: HashMap<String, String>,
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
        let system = system
            .filter(|text| !text.trim().is_empty())
            .map(str::to_owned);
        let (mut tools, mut renamed) = (tools.to_vec(), HashMap::new());
        for index in 0..tools.len() {
            if tools[index].name.len() > LONGEST_TOOL_NAME
                || !tools[index].name.chars().all(is_legal)
            {
                let name = free_name(&tools[index].name, &tools);
                renamed.insert(
                    name.clone(),
                    std::mem::replace(&mut tools[index].name, name),
                );
            }
        }
        Self {
            system,
            tools,
            renamed,
            messages: Vec::new(),
        }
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
        if !parts
            .iter()
            .any(|part| matches!(part, ContentPart::Text(_) | ContentPart::ToolCall(_)))
        {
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
            call.fn_name = legal_name(if call.fn_name.is_empty() {
                "unnamed"
            } else {
                &call.fn_name
            });
        }
    }
}

fn is_legal(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '_')
}

fn legal_name(name: &str) -> String {
    name.chars()
        .map(|c| if is_legal(c) { c } else { '_' })
        .take(LONGEST_TOOL_NAME)
        .collect()
}

/// A legal name that none of `tools` has. MCP allows dots and longer names, which most providers refuse.
fn free_name(name: &str, tools: &[ToolContract]) -> String {
    let (mut free, mut number) = (legal_name(name), 1);
    while tools.iter().any(|tool| tool.name == free) {
        number += 1;
        free = legal_name(&format!("t{number}_{name}"));
    }
    free
}
