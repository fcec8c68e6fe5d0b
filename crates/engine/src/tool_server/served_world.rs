//! A world as an outside agent reaches it, by whatever route.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use callsheet_core::suite::WorldSetup;
use callsheet_core::trace::{Response, Step, ToolError};
use callsheet_core::world::Answered;
use serde_json::Value;
use tokio::sync::{Notify, SetOnce};

use crate::shared_world::SharedWorld;

/// A world with a limit on the calls in each turn.
pub struct ServedWorld {
    world: SharedWorld,
    max_calls: usize,
    out_of_calls: Notify,
    /// How many calls of each tool have come, with those that are not yet in the trace.
    calls_received: HashMap<String, AtomicUsize>,
    was_listed: AtomicBool,
    /// Set when the world's URLs are withdrawn.
    ended: SetOnce<()>,
}

impl ServedWorld {
    /// `max_calls` is for each turn.
    pub fn new(world: &SharedWorld, max_calls: usize) -> Self {
        let setup = Arc::clone(world.lock().setup());
        let no_calls = |name: &String| (name.clone(), AtomicUsize::new(0));
        Self {
            calls_received: setup.tools.keys().map(no_calls).collect(),
            was_listed: AtomicBool::new(false),
            world: world.clone(),
            max_calls,
            out_of_calls: Notify::new(),
            ended: SetOnce::new(),
        }
    }

    /// Calls a tool. Beyond the limit, or in a closed world, the answer says that the trial has ended.
    pub(crate) async fn call(&self, tool: &str, args: Value) -> Answered {
        self.count_call(tool);
        let next_call = self.world.next_call().await;
        if self.has_room()
            && let Ok(answered) = next_call.call(tool, args).await
        {
            return answered;
        }
        Answered {
            response: trial_ended(),
            transport_fault: None,
        }
    }

    /// Whether this turn has room for one more call. If not, the turn ends.
    pub(crate) fn has_room(&self) -> bool {
        let has_room = self.steps_in_this_turn() < self.max_calls;
        if !has_room {
            self.out_of_calls.notify_one();
        }
        has_room
    }

    pub(crate) fn count_call(&self, tool: &str) {
        if let Some(count) = self.calls_received.get(tool) {
            count.fetch_add(1, Ordering::SeqCst);
        }
    }

    pub(crate) fn calls_received(&self, tool: &str) -> usize {
        let count = self.calls_received.get(tool);
        count.map_or(0, |count| count.load(Ordering::SeqCst))
    }

    /// Whether the agent has asked for the list of tools.
    pub(crate) fn was_listed(&self) -> bool {
        self.was_listed.load(Ordering::SeqCst)
    }

    /// Completes when the agent tries a call beyond its limit.
    pub(crate) async fn out_of_calls(&self) {
        self.out_of_calls.notified().await;
    }

    /// The setup, for a listing of its tools. An agent that lists them takes the world's tools.
    pub(super) fn setup_to_list(&self) -> Arc<WorldSetup> {
        self.was_listed.store(true, Ordering::SeqCst);
        let mut world = self.world.lock();
        world.sees_calls();
        Arc::clone(world.setup())
    }

    pub(super) fn end(&self) {
        let _ = self.ended.set(());
    }

    pub(super) async fn ended(&self) {
        self.ended.wait().await;
    }

    fn steps_in_this_turn(&self) -> usize {
        let world = self.world.lock();
        let latest_first = world.trace().steps.iter().rev();
        latest_first
            .take_while(|step| !matches!(step, Step::User { .. }))
            .filter_map(Step::call)
            .count()
    }
}

pub(crate) fn trial_ended() -> Response {
    Response::Error(ToolError::new("trial_ended", "this trial has ended"))
}
