//! Keeps what has been said so far, mended where a provider would refuse it as history.

use std::collections::HashMap;
use std::sync::Arc;

use callsheet_core::model::ToolContract;
use serde_json::{Value, json};

use crate::cache::TrialCache;
use crate::message::{Message, Part, ToolRequest, ToolResult, calls_in};
use crate::reply::Reply;
use crate::tool_names::{legal_name, rename_illegal};

/// Stands in for an empty message, which Anthropic and Bedrock refuse to be sent.
const NOTHING_SAID: &str = "(no reply)";

pub(crate) const SCHEMA_INSTRUCTION: &str = "Reply with only JSON that fits this JSON Schema:";

/// Adds the schema of the reply to a system prompt, for a server that takes it in no other way.
pub(crate) fn with_schema_instruction(system: &str, schema: &Value) -> String {
    format!("{system}\n\n{SCHEMA_INSTRUCTION}\n{schema}")
        .trim_start()
        .to_owned()
}

/// A system prompt, tools and messages, for one model. Its replies hold items that another would not accept.
#[derive(Debug, Clone)]
pub struct Conversation {
    pub(crate) system: Option<String>,
    /// The tools, under the names that the model is shown.
    pub(crate) tools: Vec<ToolContract>,
    pub(crate) messages: Vec<Message>,
    /// The offsets in the first message up to which a provider is asked to cache the request, rising.
    pub(crate) cache_marks: Vec<usize>,
    /// Where the responses are kept and reused, if anywhere.
    pub cache: Option<Arc<TrialCache>>,
    /// The suite's name for each tool that the model is shown under another.
    own_tool_names: HashMap<String, String>,
}

impl Conversation {
    /// A blank system prompt counts as none.
    pub fn new(system: Option<&str>, tools: &[ToolContract]) -> Self {
        let system = system.filter(|text| !text.trim().is_empty());
        let mut tools = tools.to_vec();
        let own_tool_names = rename_illegal(&mut tools);
        Self {
            system: system.map(str::to_owned),
            tools,
            messages: Vec::new(),
            cache_marks: Vec::new(),
            cache: None,
            own_tool_names,
        }
    }

    /// Starts a conversation that has no tools, with the user's first message.
    pub(crate) fn of_question(system: &str, user: &str) -> Self {
        let mut conversation = Self::new(Some(system), &[]);
        conversation.push_user(user);
        conversation
    }

    /// Cuts the first message at its cache marks, if it has any. Gives the pieces that end in a mark, and
    /// the rest. None is blank, which a provider would refuse.
    pub(crate) fn cut_at_cache_marks(&self) -> Option<(Vec<&str>, &str)> {
        let Some(Message::User(text)) = self.messages.first() else {
            return None;
        };
        let mut pieces = Vec::new();
        let mut start = 0;
        for &mark in &self.cache_marks {
            let piece = text.get(start..mark)?;
            if !piece.trim().is_empty() && !text[mark..].trim().is_empty() {
                pieces.push(piece);
                start = mark;
            }
        }
        (!pieces.is_empty()).then(|| (pieces, &text[start..]))
    }

    pub fn push_user(&mut self, text: &str) {
        // Some providers refuse a user's message straight after a tool's result.
        if matches!(self.messages.last(), Some(Message::ToolResults(_))) {
            self.push_assistant(NOTHING_SAID);
        }
        self.messages.push(Message::User(text.to_owned()));
    }

    /// Adds plain history, which this model need not have written.
    pub fn push_assistant(&mut self, text: &str) {
        self.push_parts(vec![Part::text(text)]);
    }

    /// Adds calls that this model need not have made, with the text before them and their results.
    pub fn push_earlier_calls(&mut self, text: &str, results: Vec<ToolResult>) {
        let mut parts = vec![Part::text(text)];
        for result in &results {
            let mut call = result.call.clone();
            let mut renamed = self.own_tool_names.iter();
            if let Some((shown, _)) = renamed.find(|(_, own)| **own == call.name) {
                call.name.clone_from(shown);
            }
            parts.push(Part::call(call));
        }
        self.push_parts(parts);
        self.push_results(results);
    }

    /// Hands the model's own message back, with its thinking and signatures.
    pub fn push_reply(&mut self, reply: &Reply) {
        self.push_parts(reply.parts.clone());
    }

    /// Adds the results of all the calls in the last reply.
    pub fn push_results(&mut self, mut results: Vec<ToolResult>) {
        if results.is_empty() {
            return;
        }
        // A result must name its tool as the call in the history does, which may not be the suite's name.
        if let Some(Message::Assistant(parts)) = self.messages.last() {
            let names: HashMap<_, _> = calls_in(parts).map(|call| (&call.id, &call.name)).collect();
            for result in &mut results {
                if let Some(name) = names.get(&result.call.id) {
                    result.call.name.clone_from(name);
                }
            }
        }
        self.messages.push(Message::ToolResults(results));
    }

    /// Gives a call the suite's name for its tool, if the model was shown another.
    pub(crate) fn restore_tool_name(&self, call: &mut ToolRequest) {
        if let Some(own_name) = self.own_tool_names.get(&call.name) {
            call.name.clone_from(own_name);
        }
    }

    fn push_parts(&mut self, mut parts: Vec<Part>) {
        parts.retain(|part| !matches!(part, Part::Text { text, native } if text.trim().is_empty() && native.is_empty()));
        for part in &mut parts {
            if let Part::Call { call, .. } = part {
                self.mend(call);
            }
        }
        if parts.iter().all(|part| matches!(part, Part::Native(_))) {
            parts.push(Part::text(NOTHING_SAID));
        }
        self.messages.push(Message::Assistant(parts));
    }

    /// Providers refuse a history that holds their own model's malformed call, which would turn
    /// the agent's mistake into an outage.
    fn mend(&self, call: &mut ToolRequest) {
        if !call.args.is_object() {
            call.args = json!({"invalid_arguments": call.args});
        }
        if call.name.is_empty() {
            call.name = "unnamed".to_owned();
        }
        call.name = legal_name(&call.name);
    }
}
