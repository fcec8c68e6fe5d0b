//! Recognises a result that an agent has kept from an earlier read, and gives its model again.

use callsheet_core::suite::Tool;
use callsheet_files::digest::Digest;
use serde_json::json;

use super::state::{Guard, GuardState, response_of};
use crate::proxy::CallResult;

impl GuardState {
    /// Keeps a result of a call that the world got, in the form that the agent gave it.
    pub(super) fn note_read(&mut self, tool: &Tool, result: &CallResult) {
        if !tool.writes {
            self.reads.insert(digest_of(tool, result));
        }
    }
}

impl Guard {
    /// Whether the world gave this result earlier in the trial, for the same read.
    pub(super) fn is_repeat(&self, state: &GuardState, tool: &Tool, result: &CallResult) -> bool {
        if tool.writes {
            return false;
        }
        if state.reads.contains(&digest_of(tool, result)) {
            return true;
        }
        // The model may not have been shown it before.
        let (args, response) = (tool.meaningful_args(&result.call.args), response_of(result));
        let world = self.world.lock();
        world.trace().calls().any(|call| {
            call.tool == tool.name
                && call.answered_by.is_world()
                && call.response == response
                && tool.meaningful_args(&call.args) == args
        })
    }
}

fn digest_of(tool: &Tool, result: &CallResult) -> String {
    let args = tool.meaningful_args(&result.call.args);
    Digest::of(&json!([tool.name, args, result.content]))
}
