//! The rows of the tables of pass rates: overall, and by category, dimension and feature.

use std::collections::BTreeMap;

use callsheet_core::dimension::Dimension;
use callsheet_runs::compare::{Figure, feature_changes};
use callsheet_runs::stats::{mean, wilson_interval};
use callsheet_runs::{Measure, Run};
use serde_json::{Value, json};

use super::Against;
use crate::comparison::finding;

/// Each row has the interval of its rate.
pub fn alone(run: &Run) -> Vec<Value> {
    let mut groups: BTreeMap<(&str, Option<Dimension>, &str), Vec<f64>> = BTreeMap::new();
    for (case, trials) in run.manifest.cases.iter().zip(run.by_case()) {
        let mut add = |kind, dimension: Option<Dimension>, name| {
            let rate = trials.mean(dimension.map_or(Measure::Passed, Measure::PassedIn), 0.0);
            groups
                .entry((kind, dimension, name))
                .or_default()
                .push(rate);
        };
        add("overall", None, "pass_rate");
        add("category", None, &case.category);
        case.feature
            .iter()
            .for_each(|feature| add("feature", None, feature));
        case.dimensions
            .iter()
            .for_each(|dimension| add("dimension", Some(*dimension), dimension.name()));
    }
    let row = |((kind, _, name), rates): (_, Vec<f64>)| {
        json!({
            "kind": kind,
            "name": name,
            "cases": rates.len(),
            "interval": wilson_interval(&rates),
            "current": mean(rates),
        })
    };
    groups.into_iter().map(row).collect()
}

/// Each row has the interval of its change. The gate does not look at features, so they have no finding.
pub fn compared(run: &Run, against: Against) -> Vec<Value> {
    let gated = |figure: &Figure| {
        let mut row = json!(figure);
        row["finding"] = finding(figure).to_lowercase().into();
        row["verdict"] = json!(figure.finding.verdict());
        row
    };
    let features = feature_changes(against.baseline, run)
        .into_iter()
        .map(|feature| {
            let mut row = json!(feature);
            row["kind"] = "feature".into();
            row
        });
    against
        .comparison
        .figures
        .iter()
        .map(gated)
        .chain(features)
        .collect()
}
