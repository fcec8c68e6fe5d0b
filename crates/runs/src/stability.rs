//! Cases that an agent passes only sometimes, or only in some variations.

use callsheet_core::verdict::Status;
use serde::Serialize;

use crate::case_entry::CaseEntry;
use crate::rates::{CaseTrials, count_with};

/// The cases of a run whose outcome depends on chance, or on how the request is put.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Stability {
    pub unstable: Vec<Unstable>,
    pub wording_sensitive: Vec<WordingSensitive>,
}

/// A case of which one variation both passed and failed. The counts are of all its trials but
/// errors.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Unstable {
    pub id: String,
    pub passed: usize,
    pub trials: usize,
}

/// A case that passed in some variation, and never in these.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct WordingSensitive {
    pub id: String,
    pub failing_wordings: Vec<usize>,
}

impl Stability {
    pub(crate) fn of(entries: &[CaseEntry], cases: &[CaseTrials]) -> Self {
        let mut stability = Self::default();
        for (entry, case) in entries.iter().zip(cases) {
            stability.add(&entry.id, case);
        }
        stability
    }

    fn add(&mut self, id: &str, case: &CaseTrials) {
        let mut all_passed = 0;
        let mut all_failed = 0;
        let mut is_unstable = false;
        let mut always_failing = Vec::new();
        for (variation, trials) in case.variations.iter().enumerate() {
            let passed = count_with(Status::Passed, trials);
            let failed = count_with(Status::Failed, trials);
            all_passed += passed;
            all_failed += failed;
            if failed > 0 && passed > 0 {
                is_unstable = true;
            } else if failed > 0 {
                always_failing.push(variation);
            }
        }
        if is_unstable {
            self.unstable.push(Unstable {
                id: id.to_owned(),
                passed: all_passed,
                trials: all_passed + all_failed,
            });
        }
        if all_passed > 0 && !always_failing.is_empty() {
            self.wording_sensitive.push(WordingSensitive {
                id: id.to_owned(),
                failing_wordings: always_failing,
            });
        }
    }
}
