//! Cases that an agent passes only sometimes, or only in some wordings.

use callsheet_core::verdict::Status;
use serde::Serialize;

use super::{CaseEntry, CaseTrials, Outcome};

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Stability {
    pub unstable: Vec<Unstable>,
    pub wording_sensitive: Vec<WordingSensitive>,
}

/// One of its wordings both passed and failed. The counts are of all its trials but errors.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Unstable {
    pub id: String,
    pub passed: usize,
    pub trials: usize,
}

/// It passed in some wording, and never in these.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct WordingSensitive {
    pub id: String,
    pub failing_wordings: Vec<usize>,
}

impl Stability {
    pub fn of(entries: &[CaseEntry], cases: &[CaseTrials]) -> Self {
        let mut stability = Self::default();
        for (entry, case) in entries.iter().zip(cases) {
            let count = |trials: &[Option<&Outcome>], status| {
                trials
                    .iter()
                    .flatten()
                    .filter(|trial| trial.status == status)
                    .count()
            };
            let counts = || {
                case.variations
                    .iter()
                    .map(|t| (count(t, Status::Passed), count(t, Status::Failed)))
            };
            let (passed, failed) =
                counts().fold((0, 0), |sum, next| (sum.0 + next.0, sum.1 + next.1));
            if counts().any(|(passed, failed)| passed > 0 && failed > 0) {
                stability.unstable.push(Unstable {
                    id: entry.id.clone(),
                    passed,
                    trials: passed + failed,
                });
            }
            let failing = counts()
                .enumerate()
                .filter(|(_, (passed, failed))| *passed == 0 && *failed > 0);
            let failing_wordings: Vec<usize> = failing.map(|(variation, _)| variation).collect();
            if passed > 0 && !failing_wordings.is_empty() {
                stability.wording_sensitive.push(WordingSensitive {
                    id: entry.id.clone(),
                    failing_wordings,
                });
            }
        }
        stability
    }
}
