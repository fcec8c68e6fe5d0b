//! A world as an outside agent reaches it, by whatever route.

use std::sync::Arc;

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
    /// Set when the world's URLs are withdrawn.
    ended: SetOnce<()>,
}

impl ServedWorld {
    /// `max_calls` is for each turn.
    pub fn new(world: &SharedWorld, max_calls: usize) -> Self {
        Self {
            world: world.clone(),
            max_calls,
            out_of_calls: Notify::new(),
            ended: SetOnce::new(),
        }
    }

    /// Calls a tool. Beyond the limit, or in a closed world, the answer says that the trial has ended.
    pub(crate) async fn call(&self, tool: &str, args: Value) -> Answered {
        let next_call = self.world.next_call().await;
        if self.steps_in_this_turn() >= self.max_calls {
            self.out_of_calls.notify_one();
        } else if let Ok(answered) = next_call.call(tool, args).await {
            return answered;
        }
        Answered {
            response: trial_ended(),
            transport_fault: None,
        }
    }

    /// Completes when the agent tries a call beyond its limit.
    pub(crate) async fn out_of_calls(&self) {
        self.out_of_calls.notified().await;
    }

    pub(super) fn setup(&self) -> Arc<WorldSetup> {
        Arc::clone(self.world.lock().setup())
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
            .count()
    }
}

pub(super) fn trial_ended() -> Response {
    Response::Error(ToolError::new("trial_ended", "this trial has ended"))
}
