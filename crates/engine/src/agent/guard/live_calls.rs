//! Finds the live tools for which a recording could not stand.

use std::collections::BTreeMap;

use callsheet_core::suite::Tool;
use callsheet_core::world::{LiveCall, WorldClosed};
use callsheet_runs::Unrecordable;

use super::state::{Guard, GuardState, RunningCall};
use crate::proxy::ModelCall;

impl GuardState {
    /// Notes a live call that did not go through the worker.
    pub(super) fn note_unswapped(&mut self, tool: &str) {
        let why = self.live.unrecordable.entry(tool.to_owned());
        why.or_insert(Unrecordable::NotSwapped);
    }

    /// Notes that a model has asked for a call. Inside a live body, that is a sub-agent's doing.
    pub(super) fn note_asked(&mut self, tool: &str) {
        *self.live.asked.entry(tool.to_owned()).or_default() += 1;
        for running in self.running.values() {
            let why = Unrecordable::MakesCalls;
            self.live.unrecordable.insert(running.tool.clone(), why);
        }
    }
}

impl Guard {
    /// Traces a live call that only the proxy sees.
    pub(super) fn observe(
        &self,
        state: &mut GuardState,
        tool: &Tool,
        call: &ModelCall,
    ) -> Result<LiveCall, WorldClosed> {
        state.note_unswapped(&tool.name);
        let mut world = self.world.lock();
        world.observe_live(&tool.name, call.args.clone())
    }

    pub(super) fn start_running(&self, tool: &str, call: LiveCall) {
        let names = self.setup.tools.keys();
        let running = RunningCall {
            call,
            tool: tool.to_owned(),
            received_before: names.map(|name| self.served.calls_received(name)).collect(),
        };
        self.state().running.insert(running.call.step(), running);
    }

    pub(super) fn stop_running(&self, step: usize) -> Option<LiveCall> {
        let mut state = self.state();
        let running = state.running.remove(&step)?;
        for (name, before) in self.setup.tools.keys().zip(running.received_before) {
            if self.served.calls_received(name) > before {
                let overlap = (running.tool.clone(), name.clone());
                state.live.overlaps.insert(overlap);
            }
        }
        Some(running.call)
    }

    /// The live tools that must not be recorded, as far as the trial has got.
    pub fn unrecordable(&self) -> BTreeMap<String, Unrecordable> {
        let live = &self.state().live;
        let mut unrecordable = live.unrecordable.clone();
        for (tool, other) in &live.overlaps {
            // Calls that the model asked for may well run side by side.
            let asked = live.asked.get(other).copied().unwrap_or_default();
            if self.served.calls_received(other) > asked {
                unrecordable.insert(tool.clone(), Unrecordable::MakesCalls);
            }
        }
        unrecordable
    }
}
