//! Why the code of a `custom` check returned nothing.

use std::time::Duration;

use callsheet_core::trace::BreakdownKind;
use serde_json::Value;

use super::early_end::EarlyEnd;
use super::external::MAX_REPLY_BYTES;

/// None of these is the agent's fault, so each leaves the check undecided.
#[derive(Debug, thiserror::Error)]
pub(crate) enum CheckFailure {
    #[error("{0}")]
    Broke(String),
    #[error("it did not end within {} s, its `timeout_seconds`", .0.as_secs_f64())]
    Hung(Duration),
    #[error("it wants `{input}`, but {reason}")]
    Unseen { input: String, reason: String },
}

impl CheckFailure {
    pub(super) fn unseen(input: &str, evidence: &Value) -> Self {
        let reason = evidence["unseen"][input].as_str().unwrap_or_default();
        Self::Unseen {
            input: input.to_owned(),
            reason: reason.to_owned(),
        }
    }

    /// Shows under `--verbose` what a check printed, such as its traceback.
    pub(super) fn log(check: &str, printed: &str) {
        if !printed.trim().is_empty() {
            tracing::debug!("{check} printed:\n{}", printed.trim_end());
        }
    }
}

impl From<EarlyEnd> for CheckFailure {
    fn from(end: EarlyEnd) -> Self {
        Self::Broke(match end {
            EarlyEnd::Breakdown(breakdown) if breakdown.kind == BreakdownKind::CutOff => {
                format!("it sent more than {} MB", MAX_REPLY_BYTES >> 20)
            }
            EarlyEnd::Breakdown(breakdown) => breakdown.message,
            EarlyEnd::Interruption(interruption) => interruption.cause().to_owned(),
            EarlyEnd::WorldClosed => "its trial has ended".to_owned(),
        })
    }
}
