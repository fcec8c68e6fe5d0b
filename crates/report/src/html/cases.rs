//! What the list of cases shows and searches, without their traces.

use std::collections::{HashMap, HashSet};

use callsheet_core::dimension::Dimension;
use callsheet_core::verdict::Status;
use callsheet_runs::{CaseTrials, Outcome, Run, Summary};
use serde::Serialize;

use super::against::Against;
use super::findings::CaseIndex;
use crate::views::comparison::{Direction, directions};

/// One case in the list.
#[derive(Serialize)]
pub(super) struct CaseRow<'a> {
    id: &'a str,
    parent: Option<&'a str>,
    category: &'a str,
    feature: Option<&'a str>,
    tags: &'a [String],
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    roles: &'a [String],
    known_failure: Option<&'a str>,
    #[serde(flatten)]
    index: CaseIndex,
    failed_in: Vec<Dimension>,
    unstable: bool,
    /// Whether it passes only in some variations.
    by_variation: bool,
    change: Option<Direction>,
    run: TrialMarks,
    baseline: Option<TrialMarks>,
}

/// How one case's trials went in one run.
#[derive(Serialize)]
struct TrialMarks {
    /// For each variation, a letter for each repeat. See [`mark`].
    marks: Vec<String>,
    /// How many of the run's outcomes come before these.
    first: usize,
}

/// A row for each case, with derived cases after their parent. `indexes` has one for each case.
pub(super) fn case_rows<'a>(
    run: &'a Run,
    summary: &Summary,
    against: Option<Against>,
    mut indexes: Vec<CaseIndex>,
) -> Vec<CaseRow<'a>> {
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
            roles: &case.roles,
            known_failure: case.known_failure.as_deref(),
            index: std::mem::take(&mut indexes[index]),
            failed_in,
            unstable: unstable.contains(&case.id),
            by_variation: sensitive.contains(&case.id),
            change: directions.get(&case.id).copied(),
            run: TrialMarks::new(run, index, &by_case[index]),
            baseline: baseline_marks.remove(&(&case.id, &case.digest)),
        });
    }
    rows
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
