//! Handoffs. A model makes one by calling a tool such as `transfer_to_billing`, which is no tool of a suite.

use callsheet_core::suite::Suite;
use serde_json::{Value, json};

use crate::conversation::{Conversation, Event, ObservedCall};

const PREFIX: &str = "transfer_to_";

impl ObservedCall {
    /// A handoff to this agent, with the result that OpenAI's Agents SDK gives one.
    pub(super) fn handoff(agent: &str) -> Self {
        Self {
            tool: tool_for(agent),
            result: Some(json!({"assistant": agent})),
            is_handoff: true,
            ..Self::default()
        }
    }

    pub(super) fn is_named_as_handoff(&self) -> bool {
        self.tool.starts_with(PREFIX)
    }

    /// The agent that takes over, if this is a handoff. The name alone does not tell, since
    /// `transfer_to_savings` and `transfer_to_human` are real tools.
    fn agent_taking_over(&self) -> Option<&str> {
        let named = self.tool.strip_prefix(PREFIX);
        if named.is_none() && !self.is_handoff {
            return None;
        }
        let result = self.result.as_ref().unwrap_or(&Value::Null);
        let args = self.args.as_ref().unwrap_or(&Value::Null);
        if let Some(agent) = result["assistant"].as_str().or(args["agent_name"].as_str()) {
            return Some(agent);
        }
        let agent = named?;
        // These are LangGraph's and AutoGen's words.
        let says_so = result.as_str().is_some_and(|text| {
            text.strip_prefix("Successfully transferred to ")
                .is_some_and(|to| tool_for(to) == self.tool)
                || text.contains(", adopting the role of ")
        });
        let is_bare = result.is_null() && args.as_object().is_none_or(serde_json::Map::is_empty);
        (self.is_handoff || (says_so || is_bare) && !agent.contains("human")).then_some(agent)
    }
}

impl Conversation {
    /// The agents that took over, in order.
    pub fn handoffs(&self) -> impl Iterator<Item = &str> {
        let handoffs = self.all_calls().filter(|call| call.is_handoff);
        handoffs.map(|call| call.tool.strip_prefix(PREFIX).unwrap_or(&call.tool))
    }

    /// Marks the calls that are handoffs, and names each after its agent, as a transcript does.
    pub(super) fn find_handoffs(&mut self) {
        // LangGraph's supervisor writes a call into the history when an agent ends. No model made it.
        self.events.retain(|event| {
            !matches!(event, Event::Call(call) if call.tool.starts_with("transfer_back_to_")
                && call.result.as_ref().and_then(Value::as_str).is_some_and(|text| text.starts_with("Successfully transferred back to ")))
        });
        for event in &mut self.events {
            let Event::Call(call) = event else { continue };
            let Some(tool) = call.agent_taking_over().map(tool_for) else {
                continue;
            };
            self.tools.retain(|defined| defined.name != call.tool);
            // This is the ADK's one tool for all handoffs, and only its arguments name the agent.
            if tool == "transfer_to_agent" {
                self.unread
                    .insert("a handoff that does not name its agent".into());
            }
            call.tool = tool;
            call.is_handoff = true;
            call.args.get_or_insert_with(|| json!({}));
        }
    }

    /// Takes the calls of a suite's own tools for calls, whatever they look like.
    pub(super) fn keep_calls_of(&mut self, suite: &Suite) {
        for event in &mut self.events {
            if let Event::Call(call) = event {
                call.is_handoff &= !suite.setup.tools.contains_key(&call.tool);
            }
        }
    }
}

fn tool_for(agent: &str) -> String {
    let name = agent
        .to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "_");
    format!("{PREFIX}{name}")
}
