//! What every trial's world starts from.

use std::sync::Arc;

use serde_json::Value;

use crate::fixtures::Fixtures;
use crate::tool::{Tool, Tools};

/// A suite's tools, fixtures and clock, which all its trials share.
pub struct WorldSetup {
    pub tools: Tools,
    pub fixtures: Arc<Fixtures>,
    /// The world's time, as an ISO string.
    pub now: Value,
}

impl WorldSetup {
    /// The tools that the world can answer for, and so offers to an agent. A live one is the agent's own.
    pub fn mocked_tools(&self) -> impl Iterator<Item = &Tool> {
        self.tools.values().filter(|tool| !tool.is_live())
    }
}
