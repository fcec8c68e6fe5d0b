//! A trial's world, shared between the trial and the tool server.
//!
//! An agent may make several calls at once. They take effect one at a time, in the order in which they
//! arrive, so the trace is a history that can be replayed.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use callsheet_core::trace::{Call, Step};
use callsheet_core::world::{AdmittedCall, Answered, World, WorldClosed};
use serde_json::Value;
use tokio::sync::{OwnedMutexGuard, SetOnce};

use crate::mutex::lock;

type Observer = Box<dyn Fn(&Call) + Send + Sync>;

/// A handle on one trial's world. Its clones stand for the same world.
#[derive(Clone)]
pub struct SharedWorld(Arc<Shared>);

struct Shared {
    /// Held only for moments, and never while a slow tool runs.
    world: Mutex<World>,
    /// Held from a call's admission until it is recorded. It is granted in the order of asking.
    call_queue: Arc<tokio::sync::Mutex<()>>,
    /// When the trial began.
    began: Instant,
    tool_clock: Mutex<ToolClock>,
    /// Set when a call closes the world.
    broken: SetOnce<()>,
    observer: Option<Observer>,
}

/// Adds up the time that slow tools take.
#[derive(Default)]
struct ToolClock {
    finished: Duration,
    running_since: Option<Instant>,
}

/// The right to make the world's next call.
pub(crate) struct NextCall {
    world: SharedWorld,
    _front_of_queue: OwnedMutexGuard<()>,
}

impl SharedWorld {
    pub(crate) fn new(world: World) -> Self {
        Self::with_observer(world, None)
    }

    /// A world that shows each call to `observer` as it is recorded.
    pub fn observed(world: World, observer: impl Fn(&Call) + Send + Sync + 'static) -> Self {
        Self::with_observer(world, Some(Box::new(observer)))
    }

    fn with_observer(world: World, observer: Option<Observer>) -> Self {
        Self(Arc::new(Shared {
            world: Mutex::new(world),
            call_queue: Arc::default(),
            began: Instant::now(),
            tool_clock: Mutex::default(),
            broken: SetOnce::new(),
            observer,
        }))
    }

    pub fn lock(&self) -> MutexGuard<'_, World> {
        lock(&self.0.world)
    }

    /// Completes when a mistake in the suite has closed the world.
    pub async fn broken(&self) {
        self.0.broken.wait().await;
    }

    /// Waits until the calls that came earlier are recorded.
    pub(crate) async fn next_call(&self) -> NextCall {
        NextCall {
            _front_of_queue: Arc::clone(&self.0.call_queue).lock_owned().await,
            world: self.clone(),
        }
    }

    /// Waits until all calls made so far are recorded.
    pub(crate) async fn calls_recorded(&self) {
        let _front_of_queue = self.0.call_queue.lock().await;
    }

    /// How long slow tools have run in this world, with the one that is running now.
    pub(crate) fn tool_time(&self) -> Duration {
        let clock = self.tool_clock();
        clock.finished
            + clock
                .running_since
                .map_or(Duration::ZERO, |since| since.elapsed())
    }

    fn tool_clock(&self) -> MutexGuard<'_, ToolClock> {
        lock(&self.0.tool_clock)
    }

    /// Executes a call, and records it with its times.
    fn execute(&self, admitted: AdmittedCall) -> Result<Answered, WorldClosed> {
        let started = Instant::now();
        let executed = admitted
            .execute()
            .timed(started - self.0.began, started.elapsed());
        let mut world = self.lock();
        let answered = world.record(executed).inspect_err(|_| self.note_broken())?;
        if let Some(observer) = &self.0.observer
            && let Some(Step::Call(call)) = world.trace().steps.last()
        {
            observer(call);
        }
        Ok(answered)
    }

    fn note_broken(&self) {
        // It fails only if this was noted before.
        let _ = self.0.broken.set(());
    }
}

impl NextCall {
    /// Makes the call. Once admitted, it is recorded even if the caller stops waiting for it.
    pub async fn call(self, tool: &str, args: Value) -> Result<Answered, WorldClosed> {
        let admitted = self.world.lock().admit(tool, args)?;
        if !admitted.is_slow() {
            return self.world.execute(admitted);
        }
        let world = self.world.clone();
        world.tool_clock().running_since = Some(Instant::now());
        match tokio::task::spawn_blocking(move || self.finish_slow_call(admitted)).await {
            Ok(answered) => answered,
            Err(bug) => {
                world.note_broken();
                Err(world
                    .lock()
                    .interrupt(format!("a bug in Callsheet ended a tool call: {bug}")))
            }
        }
    }

    fn finish_slow_call(self, admitted: AdmittedCall) -> Result<Answered, WorldClosed> {
        let answered = self.world.execute(admitted);
        let mut clock = self.world.tool_clock();
        if let Some(since) = clock.running_since.take() {
            clock.finished += since.elapsed();
        }
        answered
    }
}
