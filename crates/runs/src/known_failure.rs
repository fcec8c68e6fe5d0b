//! The cases that are expected to fail, and how they did.

use callsheet_core::verdict::Status;
use serde::Serialize;

use crate::case_entry::CaseEntry;
use crate::rates::CaseTrials;

/// A case with `known_failure`, which does not gate.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct KnownFailure {
    pub id: String,
    pub reason: String,
    pub passed: usize,
    pub trials: usize,
    /// Whether all its trials passed, so that the mark can go.
    pub now_passes: bool,
}

impl KnownFailure {
    /// `by_case` is in the order of `cases`.
    pub(crate) fn all(cases: &[CaseEntry], by_case: &[CaseTrials]) -> Vec<Self> {
        let mut all = Vec::new();
        for (case, trials) in cases.iter().zip(by_case) {
            let Some(reason) = &case.known_failure else {
                continue;
            };
            let ended = trials.all().flatten();
            let passed = ended.filter(|trial| trial.status == Status::Passed).count();
            let trials = trials.all().count();
            all.push(Self {
                id: case.id.clone(),
                reason: reason.clone(),
                passed,
                trials,
                now_passes: passed > 0 && passed == trials,
            });
        }
        all
    }
}
