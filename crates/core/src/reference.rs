//! A case's reference: one right way to do its task.

use serde::Serialize;
use serde_json::Value;

/// One step of a reference. Each `Say` ends a turn.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum ReferenceStep {
    Call { call: String, args: Value },
    Say { say: String },
}
