//! What an agent does besides calls and replies: such as handing off and asking for approval.

use serde_json::Value;

use super::state::{World, WorldClosed};
use crate::trace::{Approval, Step};

impl World {
    /// Records that one of the agent's sub-agents passed the conversation to another.
    pub fn hands_off(&mut self, from: Option<&str>, to: &str) {
        self.sees_handoffs();
        self.trace.steps.push(Step::Handoff {
            from: from.map(str::to_owned),
            to: to.to_owned(),
            seen: self.seen,
        });
    }

    /// Gives the user's answer to a request for approval. A case that has none ends in an error.
    pub fn asks_approval(&mut self, tool: &str, args: Value) -> Result<Approval, WorldClosed> {
        self.check_is_open()?;
        let Some(&answer) = self.approvals.get(tool) else {
            return Err(self.interrupt(format!(
                "the agent asked for approval to call `{tool}`, and the case has no answer: \
                 add `approvals: {{{tool}: grant}}`, or `reject`"
            )));
        };
        self.trace.steps.push(Step::Approval {
            tool: tool.to_owned(),
            args,
            answer,
            seen: self.seen,
        });
        Ok(answer)
    }

    /// Adds a step that the world has no part in, from the agent's own report or an earlier run.
    pub fn add_own_step(&mut self, step: Step) {
        self.trace.steps.push(step);
    }
}
