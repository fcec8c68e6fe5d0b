//! What the page knows of the trials without unpacking them. Every trial is read for it, once.

use std::collections::HashSet;

use callsheet_core::dimension::Dimension;
use callsheet_core::verdict::Status;
use callsheet_files::json::shortened;
use callsheet_runs::{Run, RunError, TrialKey};
use serde::{Deserialize, Serialize};

use super::origins::{Origins, PartialStep, StepKinds};

const MOST_SAID_CHARS: usize = 300;
const MOST_MESSAGE_CHARS: usize = 1000;

/// The words and the facts by which a case is listed and found.
#[derive(Default, Serialize)]
pub(super) struct CaseIndex {
    /// What the user said first, in its worst trial.
    said: String,
    /// Each different thing that went wrong in any of its trials, those of the worst first.
    findings: Vec<Finding>,
    /// The first trial with each kind of step that is worth finding.
    #[serde(skip_serializing_if = "StepKinds::is_empty")]
    step_kinds: StepKinds,
}

/// A violation, an undecided check or an error, with the worst trial that has it.
#[derive(Serialize)]
struct Finding {
    trial: String,
    #[serde(flatten)]
    what: Wrong,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Wrong {
    #[serde(skip_serializing_if = "Option::is_none")]
    check: Option<String>,
    /// Only a violation has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    dimension: Option<Dimension>,
    message: String,
}

/// The little that an index needs of a trial, which is far quicker to read than the whole.
#[derive(Deserialize)]
struct PartialTrial {
    violations: Vec<Wrong>,
    #[serde(default)]
    undecided: Vec<PartialUndecided>,
    error: Option<String>,
    #[serde(default)]
    calls_unseen: bool,
    trace: Vec<PartialStep>,
}

#[derive(Deserialize)]
struct PartialUndecided {
    check: String,
    reason: String,
}

/// What a trial is called in the page's address.
pub(super) fn trial_name(key: TrialKey) -> String {
    format!("{}.{}", key.variation, key.repeat)
}

pub(super) fn shortened_message(message: &str) -> String {
    shortened(message, MOST_MESSAGE_CHARS)
}

/// An index for each of the manifest's cases, and where the steps of all the trials came from.
pub(super) fn index_trials(run: &Run) -> Result<(Vec<CaseIndex>, Origins), RunError> {
    let mut outcomes: Vec<_> = run.outcomes.iter().collect();
    outcomes.sort_by_key(|trial| {
        (
            trial.key.case,
            !trial.critical,
            trial.status != Status::Failed,
            trial.status == Status::Passed,
            trial.is_undecided(),
        )
    });
    let mut indexes = Vec::new();
    indexes.resize_with(run.manifest.cases.len(), CaseIndex::default);
    let mut origins = Origins::default();
    let mut known = HashSet::new();
    let trials = run.shown_trials_as::<PartialTrial>(outcomes.iter().copied())?;
    for (outcome, trial) in outcomes.iter().zip(trials) {
        let (trial, name) = (trial?, trial_name(outcome.key));
        let index = &mut indexes[outcome.key.case];
        if index.said.is_empty()
            && let Some(said) = trial.trace.iter().find_map(PartialStep::user_text)
        {
            index.said = shortened(said, MOST_SAID_CHARS);
        }
        for kind in origins.add(&trial.trace, trial.calls_unseen) {
            index.step_kinds.entry(kind).or_insert_with(|| name.clone());
        }
        for mut what in trial.into_wrongs() {
            what.message = shortened_message(&what.message);
            if known.insert((outcome.key.case, what.clone())) {
                let trial = name.clone();
                index.findings.push(Finding { trial, what });
            }
        }
    }
    Ok((indexes, origins))
}

impl PartialTrial {
    fn into_wrongs(self) -> Vec<Wrong> {
        let open = |check, message| Wrong {
            check,
            dimension: None,
            message,
        };
        let mut wrongs = self.violations;
        if let Some(error) = self.error
            && self.undecided.iter().all(|check| check.reason != error)
        {
            wrongs.push(open(None, error));
        }
        for undecided in self.undecided {
            wrongs.push(open(Some(undecided.check), undecided.reason));
        }
        wrongs
    }
}
