//! What every trial's world starts from.

use std::sync::Arc;

use serde_json::Value;

use crate::fixtures::Fixtures;
use crate::tool::Tools;

/// A suite's tools, fixtures and clock, which all its trials share.
pub struct WorldSetup {
    pub tools: Tools,
    pub fixtures: Arc<Fixtures>,
    /// The world's time, as an ISO string.
    pub now: Value,
}
