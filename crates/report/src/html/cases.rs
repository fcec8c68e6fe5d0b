//! What the list of cases shows and searches, without their traces.

use std::collections::{HashMap, HashSet};

use callsheet_core::dimension::Dimension;
use callsheet_core::verdict::{Status, Violation};
use callsheet_files::json::shortened;
use callsheet_runs::{CaseTrials, Outcome, Run, RunError, Summary};
use serde::{Deserialize, Serialize};

use super::against::Against;
use crate::views::comparison::{Direction, directions};

const MOST_CHARS: usize = 300;

/// One case in the list.
#[derive(Serialize)]
pub(super) struct CaseRow<'a> {
    id: &'a str,
    parent: Option<&'a str>,
    category: &'a str,
    feature: Option<&'a str>,
    tags: &'a [String],
    known_failure: Option<&'a str>,
    #[serde(flatten)]
    preview: Preview,
    failed_in: Vec<Dimension>,
    unstable: bool,
    /// Whether it passes only in some variations.
    by_variation: bool,
    change: Option<Direction>,
    run: TrialMarks,
    baseline: Option<TrialMarks>,
}

/// The words that stand for a case in the list.
#[derive(Default, Serialize)]
struct Preview {
    /// What the user said first.
    said: String,
    /// Why its worst trial did not pass.
    why: Vec<String>,
}

/// The little that a [`Preview`] needs of a trial, which is far quicker to read than the whole.
#[derive(Deserialize)]
struct PartialTrial {
    violations: Vec<Violation>,
    error: Option<String>,
    trace: Vec<PartialStep>,
}

#[derive(Deserialize)]
struct PartialStep {
    r#type: String,
    #[serde(default)]
    text: String,
}

/// How one case's trials went in one run.
#[derive(Serialize)]
struct TrialMarks {
    /// For each variation, a letter for each repeat. See [`mark`].
    marks: Vec<String>,
    /// How many of the run's outcomes come before these.
    first: usize,
}

/// A row for each case, with derived cases after their parent.
pub(super) fn case_rows<'a>(
    run: &'a Run,
    summary: &Summary,
    against: Option<Against>,
) -> Result<Vec<CaseRow<'a>>, RunError> {
    let mut baseline_marks = HashMap::new();
    if let Some(Against { baseline, .. }) = against {
        for (index, trials) in baseline.by_case().iter().enumerate() {
            let case = &baseline.manifest.cases[index];
            baseline_marks.insert(
                (&case.id, &case.digest),
                TrialMarks::new(baseline, index, trials),
            );
        }
    }
    let directions = directions(against.map(|against| against.comparison));
    let stability = &summary.stability;
    let unstable: HashSet<_> = stability.unstable.iter().map(|case| &case.id).collect();
    let sensitive: HashSet<_> = stability
        .wording_sensitive
        .iter()
        .map(|case| &case.id)
        .collect();
    let mut previews = previews(run)?;
    let by_case = run.by_case();

    let mut rows = Vec::with_capacity(by_case.len());
    for index in run.manifest.report_order() {
        let case = &run.manifest.cases[index];
        let outcomes = run.outcomes_of(index);
        let mut failed_in = case.dimensions.clone();
        failed_in.retain(|dimension| any_failed_in(*dimension, outcomes));
        rows.push(CaseRow {
            id: &case.id,
            parent: case.parent.as_deref(),
            category: &case.category,
            feature: case.feature.as_deref(),
            tags: &case.tags,
            known_failure: case.known_failure.as_deref(),
            preview: previews.remove(&index).unwrap_or_default(),
            failed_in,
            unstable: unstable.contains(&case.id),
            by_variation: sensitive.contains(&case.id),
            change: directions.get(&case.id).copied(),
            run: TrialMarks::new(run, index, &by_case[index]),
            baseline: baseline_marks.remove(&(&case.id, &case.digest)),
        });
    }
    Ok(rows)
}

fn any_failed_in(dimension: Dimension, outcomes: &[Outcome]) -> bool {
    outcomes
        .iter()
        .any(|trial| trial.status_in(dimension) == Status::Failed)
}

impl TrialMarks {
    fn new(run: &Run, case: usize, trials: &CaseTrials) -> Self {
        let mut marks = Vec::new();
        for repeats in &trials.variations {
            marks.push(repeats.iter().copied().map(mark).collect());
        }
        let first = run.outcomes.partition_point(|trial| trial.key.case < case);
        Self { marks, first }
    }
}

/// The first letter of "not run", "critical", "passed", "failed", "undecided" or "error".
fn mark(trial: Option<&Outcome>) -> char {
    let Some(trial) = trial else { return 'n' };
    match trial.status {
        _ if trial.critical => 'c',
        Status::Passed => 'p',
        Status::Failed => 'f',
        Status::Error if trial.is_undecided() => 'u',
        Status::Error => 'e',
    }
}

/// A preview of each case by its index, from its worst trial, or from its first if all passed.
fn previews(run: &Run) -> Result<HashMap<usize, Preview>, RunError> {
    let mut chosen: HashMap<usize, &Outcome> = HashMap::new();
    for outcome in run.worst_outcomes().into_iter().chain(&run.outcomes) {
        chosen.entry(outcome.key.case).or_insert(outcome);
    }
    let mut previews = HashMap::new();
    for (case, trial) in chosen
        .keys()
        .zip(run.shown_trials_as(chosen.values().copied())?)
    {
        previews.insert(*case, Preview::of(&trial?));
    }
    Ok(previews)
}

impl Preview {
    fn of(trial: &PartialTrial) -> Self {
        let mut preview = Self::default();
        if let Some(first) = trial.trace.iter().find(|step| step.r#type == "user") {
            preview.said = shortened(&first.text, MOST_CHARS);
        }
        for violation in &trial.violations {
            preview.why.push(shortened(&violation.message, MOST_CHARS));
        }
        if let Some(error) = &trial.error {
            preview.why.push(shortened(error, MOST_CHARS));
        }
        preview
    }
}
