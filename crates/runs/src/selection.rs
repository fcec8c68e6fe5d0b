//! What a run of only some of a suite's cases records, so that it is never taken for the whole.

use serde::{Deserialize, Serialize};

/// How much of its suite a run covers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    pub cases: usize,
    pub suite_cases: usize,
    /// The folder of the run in which these cases failed, if they were chosen for that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_in: Option<String>,
}
