//! A world as an outside agent reaches it, by whatever route.

use callsheet_core::trace::{Call, Response, Step, ToolError};
use callsheet_core::world::Answered;
use serde_json::Value;
use tokio::sync::{Notify, SetOnce};

use crate::shared_world::SharedWorld;

type Observer = Box<dyn Fn(&Call) + Send + Sync>;

pub struct ServedWorld {
    pub(super) world: SharedWorld,
    max_calls: usize,
    observer: Option<Observer>,
    out_of_calls: Notify,
    broken: Notify,
    ended: SetOnce<()>,
}

impl ServedWorld {
    /// `max_calls` is for each turn.
    pub fn new(world: &SharedWorld, max_calls: usize) -> Self {
        let (out_of_calls, broken, ended) = (Notify::new(), Notify::new(), SetOnce::new());
        Self {
            world: world.clone(),
            max_calls,
            observer: None,
            out_of_calls,
            broken,
            ended,
        }
    }

    /// With no limit on calls, each of which is shown to `observer`.
    pub fn observed(world: &SharedWorld, observer: impl Fn(&Call) + Send + Sync + 'static) -> Self {
        Self {
            observer: Some(Box::new(observer)),
            ..Self::new(world, usize::MAX)
        }
    }

    pub(crate) async fn call(&self, tool: &str, args: Value) -> Answered {
        self.try_call(tool, args).unwrap_or_else(|| Answered {
            response: trial_ended(),
            transport_fault: None,
        })
    }

    pub(super) fn setup(&self) -> std::sync::Arc<callsheet_core::suite::WorldSetup> {
        self.world.lock().setup().clone()
    }

    fn try_call(&self, tool: &str, args: Value) -> Option<Answered> {
        let mut world = self.world.lock();
        let this_turn = world
            .trace()
            .steps
            .iter()
            .rev()
            .take_while(|step| !matches!(step, Step::User { .. }));
        if this_turn.count() >= self.max_calls {
            self.out_of_calls.notify_one();
            return None;
        }
        let answered = world
            .call(tool, args)
            .inspect_err(|_| self.broken.notify_one())
            .ok()?;
        if let (Some(observer), Some(Step::Call(call))) =
            (&self.observer, world.trace().steps.last())
        {
            observer(call);
        }
        Some(answered)
    }

    /// Ends when the agent tries a call beyond its limit.
    pub async fn out_of_calls(&self) {
        self.out_of_calls.notified().await;
    }

    /// Ends when a fault in the suite has closed the world.
    pub async fn broken(&self) {
        self.broken.notified().await;
    }

    pub(super) fn end(&self) {
        let _ = self.ended.set(());
    }

    pub(super) async fn ended(&self) {
        self.ended.wait().await;
    }
}

pub(super) fn trial_ended() -> Response {
    Response::Error(ToolError::new("trial_ended", "this trial has ended"))
}
