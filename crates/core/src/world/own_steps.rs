//! What an agent does besides calls and replies: handing off, asking for approval and retrieving.

use serde_json::Value;

use super::state::{World, WorldClosed};
use crate::trace::{Approval, Context, Step};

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

    /// Records what the agent retrieved for itself, best first.
    pub fn retrieves(&mut self, contexts: Vec<Context>) {
        self.trace.steps.push(Step::Retrieval {
            contexts,
            seen: self.seen,
        });
    }
}
