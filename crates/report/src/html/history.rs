//! Runs over time. A line joins two runs only if both took the whole of the same test.

use callsheet_core::verdict::Status;
use callsheet_runs::stats::{mean, wilson_interval};
use callsheet_runs::{CaseTrials, Manifest, Measure, Outcome, Run};
use serde::Serialize;

use super::run_names::run_names;

/// One run in the chart of the history.
#[derive(Serialize)]
pub(super) struct HistoryPoint<'a> {
    folder: String,
    /// When its agent started.
    started: &'a str,
    /// Whether its traces are those of an earlier run.
    rescored: bool,
    agent: &'a str,
    dataset: Option<&'a String>,
    /// Whether it took another test than the run before it.
    new_test: bool,
    /// What it lacks, if its pass rate cannot stand beside the others'.
    incomplete: Option<String>,
    cases: usize,
    /// Its pass rate.
    current: f64,
    interval: [f64; 2],
    critical: usize,
    undecided: usize,
}

/// A point for each of these runs, which come oldest first.
pub(super) fn history<'a>(runs: &[&'a Run]) -> Vec<HistoryPoint<'a>> {
    let mut points = Vec::new();
    let mut previous: Option<&Manifest> = None;
    for (run, folder) in runs.iter().zip(run_names(runs)) {
        let manifest = &run.manifest;
        let pass_rate = |case: &CaseTrials| case.mean(Measure::Passed, 0.0);
        let rates: Vec<f64> = run.by_case().iter().map(pass_rate).collect();
        let part = part_of_test(manifest);
        let is_whole = part.is_none();
        let count = |test: fn(&Outcome) -> bool| run.outcomes.iter().filter(|it| test(it)).count();
        let (with_result, planned) = (count(has_result), manifest.planned() as usize);
        let cut_short = format!("{with_result} of {planned} trials have a result");
        points.push(HistoryPoint {
            folder,
            started: manifest.played(),
            rescored: manifest.agent_started.is_some(),
            agent: &manifest.agent,
            dataset: manifest.versions.get("dataset"),
            new_test: is_whole && previous.is_some_and(|previous| !same_test(previous, manifest)),
            incomplete: part.or((with_result < planned).then_some(cut_short)),
            cases: manifest.cases.len(),
            current: mean(rates.iter().copied()).unwrap_or(0.0),
            interval: wilson_interval(&rates),
            critical: count(|trial| trial.critical),
            undecided: count(Outcome::is_undecided),
        });
        if is_whole {
            previous = Some(manifest);
        }
    }
    points
}

fn has_result(trial: &Outcome) -> bool {
    trial.status != Status::Error || trial.is_undecided()
}

/// Says so if a run was never meant to be a test of its own.
fn part_of_test(manifest: &Manifest) -> Option<String> {
    if let Some(partition) = &manifest.partition
        && partition.part.count > 1
    {
        return Some(format!("only part {}", partition.part));
    }
    let failed_in = manifest.selection.as_ref()?.failed_in.as_ref();
    failed_in.map(|_| "only the cases that had failed".to_owned())
}

/// The version's name is not enough: a draft or an unfrozen suite changes under one name.
fn same_test(earlier: &Manifest, later: &Manifest) -> bool {
    earlier.versions.get("dataset") == later.versions.get("dataset")
        && earlier.changed_parts(later).is_empty()
        && earlier.case_changes(later).is_empty()
}
