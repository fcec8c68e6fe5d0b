//! The rows of the tables of pass rates: overall, and by category, dimension and feature.

use std::collections::BTreeMap;

use callsheet_core::dimension::Dimension;
use callsheet_runs::compare::{FeatureChange, FigureKind, GateVerdict, feature_changes};
use callsheet_runs::stats::{mean, wilson_interval};
use callsheet_runs::{Measure, Run};
use serde::Serialize;

use super::against::Against;
use crate::views::comparison::finding;

/// A row of one of the tables. Its `kind` says which.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum RateRow<'a> {
    /// A rate with its interval, in a run that has no baseline.
    Rate {
        kind: &'static str,
        name: &'a str,
        cases: usize,
        interval: [f64; 2],
        current: Option<f64>,
    },
    /// A change with its interval, and what the gate makes of it.
    GatedChange {
        kind: FigureKind,
        name: &'a str,
        cases: usize,
        previous: f64,
        current: f64,
        interval: Option<[f64; 2]>,
        tolerance: f64,
        p_value: Option<f64>,
        p_needed: f64,
        finding: String,
        verdict: GateVerdict,
    },
    /// The gate does not look at features, so they have no finding.
    FeatureChange {
        #[serde(flatten)]
        change: FeatureChange,
        kind: &'static str,
    },
}

/// The rows of a run that has no baseline.
pub(super) fn rate_rows(run: &Run) -> Vec<RateRow<'_>> {
    // The dimension is in the key so that dimensions keep their own order, not that of their names.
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
        if let Some(feature) = &case.feature {
            add("feature", None, feature);
        }
        for dimension in &case.dimensions {
            add("dimension", Some(*dimension), dimension.name());
        }
    }
    let mut rows = Vec::new();
    for ((kind, _, name), rates) in groups {
        rows.push(RateRow::Rate {
            kind,
            name,
            cases: rates.len(),
            interval: wilson_interval(&rates),
            current: mean(rates),
        });
    }
    rows
}

/// The rows of a run against its baseline.
pub(super) fn change_rows<'a>(run: &Run, against: Against<'a>) -> Vec<RateRow<'a>> {
    let mut rows = Vec::new();
    let comparison = against.comparison;
    for figure in comparison.figures.iter().chain(&comparison.uncompared) {
        rows.push(RateRow::GatedChange {
            kind: figure.kind,
            name: &figure.name,
            cases: figure.cases,
            previous: figure.previous,
            current: figure.current,
            interval: figure.interval,
            tolerance: figure.tolerance,
            p_value: figure.p_value,
            p_needed: figure.p_needed,
            finding: finding(figure).to_lowercase(),
            verdict: figure.finding.verdict(),
        });
    }
    for change in feature_changes(against.baseline, run) {
        rows.push(RateRow::FeatureChange {
            change,
            kind: "feature",
        });
    }
    rows
}
