//! What the guard knows about one trial.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use callsheet_core::suite::WorldSetup;
use callsheet_core::world::{LiveCall, WorldClosed};

use crate::agent::dialogue::Dialogue;
use crate::interruption::Interruption;
use crate::shared_world::SharedWorld;
use crate::tool_server::ServedWorld;

/// The guard of one trial.
pub(crate) struct Guard {
    pub(super) world: SharedWorld,
    pub(super) served: Arc<ServedWorld>,
    pub(super) setup: Arc<WorldSetup>,
    /// The tools for which the case has the user's answer to a request for approval.
    pub(super) answered_approvals: HashSet<String>,
    /// Whether the agent's file says that it takes the world's tools.
    is_said_to_take_world: bool,
    /// It may be held while the world is locked, and is never taken after it.
    state: Mutex<GuardState>,
}

#[derive(Default)]
pub(super) struct GuardState {
    /// The tools whose bodies go through the worker.
    pub claimed: HashSet<String>,
    /// The agent that each of the framework's handoffs leads to.
    pub handoffs: HashMap<String, String>,
    /// The tools by which the framework takes a structured reply.
    pub outputs: HashSet<String>,
    /// Whether the worker's function takes the world's tools.
    pub asks_for_tools: bool,
    /// For each tool, the calls that the framework says it answered with no body.
    pub refusals: HashMap<String, usize>,
    /// For each tool, the results that have come back and been matched with a call or a refusal.
    pub matched_results: HashMap<String, usize>,
    /// By the call's number, the suite's tool for each call whose result must be matched.
    pub released: HashMap<usize, String>,
    /// The live calls that only the proxy sees, by their numbers.
    pub observed: HashMap<usize, LiveCall>,
    /// The calls that the provider runs and whose results are still to come, by their ids.
    pub hosted: HashMap<String, LiveCall>,
    /// The live calls whose bodies are running in the worker, by their steps.
    pub running: HashMap<usize, LiveCall>,
    /// The sub-agent that the last handoff led to.
    pub current_agent: Option<String>,
}

impl Guard {
    pub fn new(dialogue: &Dialogue, served: &Arc<ServedWorld>, takes_world: bool) -> Self {
        let world = &dialogue.world;
        Self {
            world: world.clone(),
            served: Arc::clone(served),
            setup: Arc::clone(world.lock().setup()),
            answered_approvals: dialogue.attempt.case().approvals.keys().cloned().collect(),
            is_said_to_take_world: takes_world,
            state: Mutex::default(),
        }
    }

    pub(super) fn state(&self) -> MutexGuard<'_, GuardState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn cause_of(&self, _: WorldClosed) -> Interruption {
        let cause = self.world.lock().trace().interruption.clone();
        Interruption::Outage(cause.unwrap_or_else(|| "the trial has ended".into()))
    }

    /// Whether the agent takes the world's tools, and so needs no swap.
    pub(super) fn takes_world(&self, state: &GuardState) -> bool {
        self.is_said_to_take_world || state.asks_for_tools || self.served.was_listed()
    }
}

/// Stops the run for a tool that the provider runs and the suite mocks.
pub(super) fn cannot_be_mocked(name: &str) -> Interruption {
    Interruption::Permanent(format!(
        "the model's provider runs `{name}`, so it cannot be mocked: give it `live: true` in \
         tools.yaml, or take it from the agent"
    ))
}

/// Stops the run for tools that the agent has and the suite does not name.
pub(super) fn not_in_suite(names: &[&str]) -> Interruption {
    const MOST_SHOWN: usize = 20;
    let mut list = names[..names.len().min(MOST_SHOWN)].join("`, `");
    if names.len() > MOST_SHOWN {
        list.push_str("`, `…");
    }
    Interruption::Permanent(format!(
        "tools.yaml lacks the agent's `{list}`: give each a behaviour there, which mocks it, or \
         `live: true`, which lets it really run"
    ))
}
