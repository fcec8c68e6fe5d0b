//! The calls that the agent got from its model, and whose results have not come back.
//!
//! An agent may run a real tool and never tell its model, so that no result shows it.

use std::collections::BTreeMap;

use callsheet_core::suite::Tool;

use super::state::{Guard, GuardState, ReleasedCall};
use crate::interruption::Interruption;
use crate::proxy::{ModelCall, OfferedTool};

impl GuardState {
    /// Takes the tools of a request whose answer has no calls out of `in_loop`, since that ends a loop.
    pub(super) fn end_loop(&mut self, offered: &[OfferedTool]) {
        for offer in offered {
            self.in_loop.remove(&offer.name);
        }
    }

    /// Notes that a request for approval was rejected, or left the framework waiting.
    pub(super) fn withhold_approval(&mut self, tool: &str) {
        let mut latest_first = self.released.values_mut().rev();
        if let Some(asked) = latest_first.find(|one| one.call.tool == tool && !one.lacks_approval) {
            asked.lacks_approval = true;
        }
    }
}

impl Guard {
    /// Starts to wait for a call to reach the world or the worker.
    pub(super) fn await_call(&self, state: &mut GuardState, tool: &Tool, call: &ModelCall) {
        // A write that the world got before the model asked, such as a retry, is not this one.
        if tool.writes && !state.released.values().any(|one| one.tool == tool.name) {
            let spare = self.unmatched_calls(state, &tool.name);
            *state.matched_results.entry(tool.name.clone()).or_default() += spare;
        }
        let released = ReleasedCall {
            tool: tool.name.clone(),
            call: call.clone(),
            // The body of an output tool is never swapped, whatever else has its name.
            is_in_loop: state.in_loop.contains(&call.tool) && !state.outputs.contains(&call.tool),
            lacks_approval: false,
        };
        state.released.insert(call.number, released);
    }

    /// Traces each live call of the turn that may have gone round the worker.
    pub fn end_turn(&self) {
        let mut state = self.state();
        state.in_loop.clear();
        for (tool, call) in self.calls_in_doubt(&state) {
            if tool.is_live() {
                state.released.remove(&call.number);
                // This fails only in a closed world, whose trace says why.
                if let Ok(observed) = self.observe(&mut state, tool, &call) {
                    state.observed.insert(call.number, observed);
                }
            }
        }
    }

    /// Refuses a verdict if a mocked tool's real body may have run. It is asked after the last turn,
    /// since an agent may keep a call until its user has confirmed it.
    pub fn check_unanswered(&self) -> Result<(), Interruption> {
        let in_doubt = self.calls_in_doubt(&self.state());
        let Some((_, call)) = in_doubt.iter().find(|(tool, _)| !tool.is_live()) else {
            return Ok(());
        };
        Err(Interruption::Outage(format!(
            "the model called `{}`, but the call never reached the mock and no result came back, so \
             the real tool may have run. Call `tools.wrap(fn)` on the very function that the agent \
             runs, or send the call to the trial's tools. If the agent holds the call back itself, \
             have it ask `tools.approve`, or give the model a result that says \"Tool not executed\"",
            call.tool
        )))
    }

    /// The calls that nothing has received or refused, and that no framework is known to have held back.
    fn calls_in_doubt(&self, state: &GuardState) -> Vec<(&Tool, ModelCall)> {
        let mut unmatched = BTreeMap::new();
        let mut in_doubt = Vec::new();
        for released in state.released.values() {
            // No body can take arguments that are not an object.
            if released.lacks_approval || !released.call.args.is_object() {
                continue;
            }
            let left = unmatched
                .entry(&released.tool)
                .or_insert_with(|| self.unmatched_calls(state, &released.tool));
            if *left > 0 {
                *left -= 1;
            } else if !released.is_in_loop
                && let Some(tool) = self.setup.tools.get(&released.tool)
            {
                in_doubt.push((tool, released.call.clone()));
            }
        }
        in_doubt
    }
}
