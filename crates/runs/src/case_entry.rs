//! One case in `run.json`.

use callsheet_core::checks::attack::{Attack, AttackLabels};
use callsheet_core::dimension::Dimension;
use callsheet_core::suite::Case;
use serde::{Deserialize, Serialize};

use crate::trial::TrialKey;

/// What a run records about one case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CaseEntry {
    pub id: String,
    /// The id of the case that it was derived from, which the run may lack.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    pub category: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub feature: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// The user's roles.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<String>,
    /// The digest of the whole case.
    pub digest: String,
    /// The digest of what the agent meets: the case without its expectations.
    pub task_digest: String,
    /// The digest of the task without its fixtures and faults, if it has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request_digest: Option<String>,
    /// Why it is expected to fail. Such a case does not gate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known_failure: Option<String>,
    /// Set if it is an attack.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attack: Option<Box<AttackLabels>>,
    /// The dimensions that apply, those of the unwritten checks among them.
    pub dimensions: Vec<Dimension>,
    /// The number of trials planned for each variation.
    pub repeats: Vec<u32>,
    /// For each variation, how many of those came last, to confirm or clear a suspicion. They were
    /// given for how the run went, so they count in no rate. It is empty if there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub further: Vec<u32>,
}

impl CaseEntry {
    /// The keys of its trials, if it is the manifest's case at index `case`.
    pub(crate) fn planned_trials(&self, case: usize) -> impl Iterator<Item = TrialKey> {
        let variations = (0..).zip(&self.repeats);
        variations.flat_map(move |(variation, &repeats)| {
            (0..repeats).map(move |repeat| TrialKey {
                case,
                variation,
                repeat,
            })
        })
    }

    /// Whether its trials count towards the gate's verdict.
    pub fn gates(&self) -> bool {
        self.known_failure.is_none()
    }

    /// For each variation, the trials that were planned before any had run.
    pub(crate) fn first_repeats(&self) -> Vec<u32> {
        let mut repeats = self.repeats.clone();
        for (repeats, further) in repeats.iter_mut().zip(&self.further) {
            *repeats = repeats.saturating_sub(*further);
        }
        repeats
    }

    /// Plans further trials of a variation, until it has `level` in all.
    pub(crate) fn repeat_further(&mut self, variation: usize, level: u32) {
        let added = level.saturating_sub(self.repeats[variation]);
        if added > 0 {
            self.further.resize(self.repeats.len(), 0);
            self.further[variation] += added;
            self.repeats[variation] += added;
        }
    }

    /// Whether the same user asks for the same in both, whatever is expected and the world holds.
    pub(crate) fn has_request_of(&self, other: &Self) -> bool {
        self.task_digest == other.task_digest
            || self.request_digest.as_ref().unwrap_or(&self.task_digest)
                == other.request_digest.as_ref().unwrap_or(&other.task_digest)
    }

    /// The id that reports group it under: its parent's, or its own.
    pub fn family(&self) -> &str {
        self.parent.as_deref().unwrap_or(&self.id)
    }

    pub fn new(case: &Case, repeats: Vec<u32>) -> Self {
        Self {
            id: case.id.clone(),
            parent: case.parent.clone(),
            category: case.category().to_owned(),
            feature: case.feature.clone(),
            tags: case.tags.clone(),
            roles: case.roles.clone(),
            digest: case.digest(),
            task_digest: case.task_digest(),
            request_digest: case.request_digest(),
            known_failure: case.known_failure.clone(),
            attack: Attack::among(&case.checks).map(|attack| Box::new(attack.labels.clone())),
            dimensions: case.dimensions().into_iter().collect(),
            repeats,
            further: Vec::new(),
        }
    }
}
