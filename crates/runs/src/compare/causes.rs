//! Which causes of failure a run has gained and lost since its baseline. The gate does not look at them.

use std::collections::HashSet;

use callsheet_core::verdict::Status;

use super::comparison::Comparison;
use crate::causes::{Cause, Causes};
use crate::error::RunError;
use crate::store::Run;

impl Comparison {
    /// Fills in `new_causes` and `gone_causes`. They need the failed trials' traces, which the gate never reads.
    pub fn with_causes(mut self, baseline: &Run, run: &Run) -> Result<Self, RunError> {
        let (before, now) = (Causes::of(baseline)?, Causes::of(run)?);
        let decided = fully_decided_cases(run);
        for cause in &before.causes {
            let was_tried = cause.cases.iter().all(|id| decided.contains(id));
            let only_under_fault = |other: &Cause| other.mistake.without_fault() == cause.mistake;
            let is_left = now.has(&cause.mistake) || now.causes.iter().any(only_under_fault);
            if was_tried && !is_left && !self.gone_causes.contains(&cause.mistake) {
                self.gone_causes.push(cause.mistake.clone());
            }
        }
        self.new_causes = now.causes;
        self.new_causes.retain(|cause| !before.has(&cause.mistake));
        Ok(self)
    }
}

/// The ids of the cases in which no crash, error, undecided check or missing trial could hide a mistake.
fn fully_decided_cases(run: &Run) -> HashSet<&String> {
    let mut ids = HashSet::new();
    for (case, trials) in run.manifest.cases.iter().zip(run.by_case()) {
        let is_decided = trials.all().all(|trial| {
            trial.is_some_and(|it| {
                !it.crashed && it.status != Status::Error && it.doubt.open_checks().is_none()
            })
        });
        if is_decided {
            ids.insert(&case.id);
        }
    }
    ids
}
