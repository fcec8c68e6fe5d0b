//! Each feature in both runs. Reports show these, and the gate does not look at them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::pairing::{CaseScope, pair_cases};
use crate::stats::{change_interval, mean};
use crate::store::Run;

/// A feature's pass rate in both runs.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct FeatureChange {
    pub name: String,
    pub cases: usize,
    pub previous: f64,
    pub current: f64,
    /// The 95% interval of the change, clustered by case.
    pub interval: Option<[f64; 2]>,
}

/// Each feature's rates over the cases that the gate compares. Runs that cannot be compared
/// have none.
pub fn feature_changes(baseline: &Run, run: &Run) -> Vec<FeatureChange> {
    let pairing = pair_cases(baseline, run, CaseScope::Shared).unwrap_or_default();
    let mut features: BTreeMap<&String, Vec<(f64, f64)>> = BTreeMap::new();
    for pair in &pairing.pairs {
        if let Some(feature) = &pair.case.feature {
            features.entry(feature).or_default().push(pair.pass_rates());
        }
    }
    let mut changes = Vec::new();
    for (name, rates) in features {
        changes.push(FeatureChange {
            name: name.clone(),
            cases: rates.len(),
            previous: mean(rates.iter().map(|(before, _)| *before)).unwrap_or(0.0),
            current: mean(rates.iter().map(|(_, after)| *after)).unwrap_or(0.0),
            interval: change_interval(&rates),
        });
    }
    changes
}
