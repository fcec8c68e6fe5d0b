//! Puts the calls of the tools that a provider runs into the trace.

use callsheet_core::trace::{Response, ToolError};
use serde_json::{Value, json};

use super::state::{Guard, GuardState, cannot_be_mocked};
use crate::interruption::Interruption;
use crate::proxy::{HostedCall, HostedResult};

impl Guard {
    pub(super) fn open_hosted(
        &self,
        state: &mut GuardState,
        call: HostedCall,
    ) -> Result<(), Interruption> {
        let is_live = |name: &str| self.setup.tools.get(name).map(|tool| tool.is_live());
        // A tool of an MCP server goes by its own name only if the suite knows it by that.
        let (tool, args) = match call.mcp_tool {
            Some(name) if is_live(&name) == Some(true) => (name, call.args),
            Some(name) => (call.tool, json!({"name": name, "arguments": call.args})),
            None => (call.tool, call.args),
        };
        if is_live(&tool) == Some(false) {
            return Err(cannot_be_mocked(&tool));
        }
        state.note_unswapped(&tool);
        let observed = self.world.lock().observe_live(&tool, args);
        let observed = observed.map_err(|closed| self.cause_of(closed))?;
        state.hosted.insert(call.id, observed);
        Ok(())
    }

    pub(super) fn finish_hosted(
        &self,
        state: &mut GuardState,
        id: &str,
        result: HostedResult,
    ) -> Result<(), Interruption> {
        let Some(call) = state.hosted.remove(id) else {
            return Ok(());
        };
        let response = match result {
            HostedResult::Part(shown) => {
                self.world.lock().finish_live_in_part(call, shown);
                return Ok(());
            }
            HostedResult::Whole(Value::String(text)) => Response::of_text(&text),
            HostedResult::Whole(result) => Response::Result(result),
            HostedResult::Failed(cause) => {
                Response::Error(ToolError::new(ToolError::FAILED, cause))
            }
        };
        let finished = self.world.lock().finish_live(call, response);
        finished.map(drop).map_err(|closed| self.cause_of(closed))
    }
}
