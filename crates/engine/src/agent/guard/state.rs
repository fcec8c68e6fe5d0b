//! What the guard knows about one trial.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard};

use callsheet_core::suite::WorldSetup;
use callsheet_core::trace::Response;
use callsheet_core::world::{LiveCall, WorldClosed};
use callsheet_runs::Unrecordable;
use serde_json::Value;

use crate::agent::dialogue::Dialogue;
use crate::interruption::Interruption;
use crate::mutex::lock;
use crate::proxy::{CallResult, ModelCall};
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
    /// Whether the agent's code posts calls to `tools_url`.
    posts_calls: bool,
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
    /// Whether the agent is given the trial's URLs.
    pub gets_urls: bool,
    /// The swapped tools of the frameworks' loops that are now running.
    pub in_loop: HashSet<String>,
    /// Digests of the reads that the world got, with their results.
    pub reads: HashSet<String>,
    pub live: LiveTools,
    /// For each tool, the calls that the framework says it answered with no body.
    pub refusals: HashMap<String, usize>,
    /// For each tool, the results that have come back and been matched with a call or a refusal.
    pub matched_results: HashMap<String, usize>,
    /// The calls whose results must be matched, by their numbers.
    pub released: BTreeMap<usize, ReleasedCall>,
    /// The live calls that only the proxy sees, by their numbers.
    pub observed: HashMap<usize, LiveCall>,
    /// The calls that the provider runs and whose results are still to come, by their ids.
    pub hosted: HashMap<String, LiveCall>,
    /// The live calls whose bodies are running in the worker, by their steps.
    pub running: HashMap<usize, RunningCall>,
    /// The sub-agent that the last handoff led to.
    pub current_agent: Option<String>,
}

/// A call that the agent has got, and that the world or the worker should hear of.
pub(super) struct ReleasedCall {
    /// Its tool's name in the suite.
    pub tool: String,
    pub call: ModelCall,
    /// Whether it went to a framework's loop, which can reach no body but the swapped one.
    pub is_in_loop: bool,
    /// Whether the agent asked for approval of it, and did not get it.
    pub lacks_approval: bool,
}

/// A live call whose body is running in the worker.
pub(super) struct RunningCall {
    pub call: LiveCall,
    pub tool: String,
    /// How many calls of each tool had come when it started.
    pub received_before: Vec<usize>,
}

/// What has been seen of a trial's live tools.
#[derive(Default)]
pub(super) struct LiveTools {
    pub unrecordable: BTreeMap<String, Unrecordable>,
    /// How often the model has asked for each tool.
    pub asked: HashMap<String, usize>,
    /// Each live tool, with a tool that was called while its body ran.
    pub overlaps: HashSet<(String, String)>,
}

impl Guard {
    pub fn new(
        dialogue: &Dialogue,
        served: &Arc<ServedWorld>,
        takes_world: bool,
        posts_calls: bool,
    ) -> Self {
        let world = &dialogue.world;
        Self {
            world: world.clone(),
            served: Arc::clone(served),
            setup: Arc::clone(world.lock().setup()),
            answered_approvals: dialogue.attempt.case().approvals.keys().cloned().collect(),
            is_said_to_take_world: takes_world,
            posts_calls,
            state: Mutex::default(),
        }
    }

    pub(super) fn state(&self) -> MutexGuard<'_, GuardState> {
        lock(&self.state)
    }

    pub(super) fn cause_of(&self, _: WorldClosed) -> Interruption {
        let cause = self.world.lock().trace().interruption.clone();
        Interruption::Outage(cause.unwrap_or_else(|| "the trial has ended".into()))
    }

    /// Whether the agent takes the world's tools, and so needs no swap.
    pub(super) fn takes_world(&self, state: &GuardState) -> bool {
        self.is_said_to_take_world || state.asks_for_tools || self.served.was_listed()
    }

    /// Notes that the agent is given the trial's URLs, as a command always is.
    pub fn gives_urls(&self) {
        self.state().gets_urls = true;
    }

    /// Whether the agent can be expected to post a mocked tool's calls to the world.
    pub(super) fn will_post_calls(&self, state: &GuardState) -> bool {
        self.posts_calls && state.gets_urls
    }

    /// How many of a tool's calls were received or refused, and are not yet matched with a result.
    pub(super) fn unmatched_calls(&self, state: &GuardState, tool: &str) -> usize {
        let count = |counts: &HashMap<String, usize>| counts.get(tool).copied().unwrap_or_default();
        let known = self.served.calls_received(tool) + count(&state.refusals);
        known.saturating_sub(count(&state.matched_results))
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

pub(super) fn response_of(result: &CallResult) -> Response {
    match &result.content {
        Value::String(text) => Response::of_text(text),
        other => Response::Result(other.clone()),
    }
}
