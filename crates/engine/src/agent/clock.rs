//! Measures an agent's own time in a turn. The time that its tools take is the suite's, and is left out.

use std::time::{Duration, Instant};

use crate::shared_world::SharedWorld;

/// A stopwatch that stands still while a slow tool runs.
pub(super) struct AgentClock<'a> {
    world: &'a SharedWorld,
    started: Instant,
    tool_time_at_start: Duration,
}

impl<'a> AgentClock<'a> {
    pub fn start(world: &'a SharedWorld) -> Self {
        Self {
            world,
            started: Instant::now(),
            tool_time_at_start: world.tool_time(),
        }
    }

    pub fn elapsed(&self) -> Duration {
        let in_tools = self
            .world
            .tool_time()
            .saturating_sub(self.tool_time_at_start);
        self.started.elapsed().saturating_sub(in_tools)
    }

    /// Completes when the agent has had this much time.
    pub async fn reaches(&self, limit: Duration) {
        while let Some(left) = limit.checked_sub(self.elapsed()) {
            tokio::time::sleep(left).await;
        }
    }
}
