//! Runs over time. A line joins two runs only if they took the same test.

use callsheet_core::verdict::Status;
use callsheet_runs::stats::{mean, wilson_interval};
use callsheet_runs::{Manifest, Measure, Run};
use serde::Serialize;

/// One run in the chart of the history.
#[derive(Serialize)]
pub(super) struct HistoryPoint<'a> {
    folder: String,
    started: &'a str,
    agent: &'a str,
    dataset: Option<&'a String>,
    /// Whether it took another test than the run before it.
    new_test: bool,
    cases: usize,
    /// Its pass rate.
    current: f64,
    interval: [f64; 2],
    critical: usize,
    errors: u64,
}

/// A point for each of these runs, which come oldest first.
pub(super) fn history<'a>(runs: impl Iterator<Item = &'a Run>) -> Vec<HistoryPoint<'a>> {
    let mut points = Vec::new();
    let mut previous: Option<&Manifest> = None;
    for run in runs {
        let manifest = &run.manifest;
        let rates: Vec<f64> = run
            .by_case()
            .iter()
            .map(|case| case.mean(Measure::Passed, 0.0))
            .collect();
        let decided = run
            .outcomes
            .iter()
            .filter(|trial| trial.status != Status::Error);
        points.push(HistoryPoint {
            folder: folder_name(run),
            started: &manifest.started,
            agent: &manifest.agent,
            dataset: manifest.versions.get("dataset"),
            new_test: previous.is_some_and(|previous| !same_test(previous, manifest)),
            cases: rates.len(),
            current: mean(rates.iter().copied()).unwrap_or(0.0),
            interval: wilson_interval(&rates),
            critical: run.outcomes.iter().filter(|trial| trial.critical).count(),
            errors: manifest.planned() - decided.count() as u64,
        });
        previous = Some(manifest);
    }
    points
}

/// What a page calls a run. The rest of its path says nothing to someone who is sent the page.
pub(super) fn folder_name(run: &Run) -> String {
    let name = run.dir.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

/// The version's name is not enough: a draft or an unfrozen suite changes under one name.
fn same_test(earlier: &Manifest, later: &Manifest) -> bool {
    earlier.versions.get("dataset") == later.versions.get("dataset")
        && earlier.changed_parts(later).is_empty()
        && earlier.case_changes(later).is_empty()
}
