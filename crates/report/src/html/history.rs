//! Runs over time. A line joins two runs only if they took the same test.

use callsheet_runs::stats::{mean, wilson_interval};
use callsheet_runs::{Manifest, Measure, Run};
use serde_json::{Value, json};

pub fn points<'a>(runs: impl Iterator<Item = &'a Run>) -> Vec<Value> {
    let mut previous: Option<&Manifest> = None;
    let point = |run: &'a Run| {
        let manifest = &run.manifest;
        let rates: Vec<f64> = run
            .by_case()
            .iter()
            .map(|case| case.mean(Measure::Passed, 0.0))
            .collect();
        let decided = run
            .outcomes
            .iter()
            .filter(|trial| Measure::Passed.of(Some(trial)).is_some());
        json!({
            "folder": run.dir.file_name().unwrap_or_default().to_string_lossy(),
            "started": manifest.started,
            "agent": manifest.agent,
            "dataset": manifest.versions.get("dataset"),
            "new_test": previous.replace(manifest).is_some_and(|previous| !same_test(previous, manifest)),
            "cases": rates.len(),
            "current": mean(rates.iter().copied()).unwrap_or(0.0),
            "interval": wilson_interval(&rates),
            "critical": run.outcomes.iter().filter(|trial| trial.critical).count(),
            "errors": manifest.planned() - decided.count() as u64,
        })
    };
    runs.map(point).collect()
}

/// The version's name is not enough: a draft or an unfrozen suite changes under one name.
fn same_test(earlier: &Manifest, later: &Manifest) -> bool {
    earlier.versions.get("dataset") == later.versions.get("dataset")
        && earlier.changed_parts(later).is_empty()
        && earlier.case_changes(later).is_empty()
}
