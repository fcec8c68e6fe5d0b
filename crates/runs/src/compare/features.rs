//! Each feature in both runs. Reports show these, and the gate does not look at them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::pairing::{CaseScope, pair};
use crate::stats::{change_interval, mean};
use crate::{Measure, Run};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct FeatureChange {
    pub name: String,
    pub cases: usize,
    pub previous: f64,
    pub current: f64,
    /// The 95% interval of the change, clustered by case.
    pub interval: Option<[f64; 2]>,
}

/// Over the cases that the gate compares. Runs that cannot be compared have none.
pub fn feature_changes(baseline: &Run, run: &Run) -> Vec<FeatureChange> {
    let (pairs, _) = pair(baseline, run, CaseScope::Shared).unwrap_or_default();
    let mut features: BTreeMap<&String, Vec<(f64, f64)>> = BTreeMap::new();
    for pair in &pairs {
        let rates = (
            pair.before.mean(Measure::Passed, 0.0),
            pair.after.mean(Measure::Passed, 0.0),
        );
        pair.case
            .feature
            .iter()
            .for_each(|feature| features.entry(feature).or_default().push(rates));
    }
    let change = |(name, rates): (&String, Vec<(f64, f64)>)| FeatureChange {
        name: name.clone(),
        cases: rates.len(),
        previous: mean(rates.iter().map(|case| case.0)).unwrap_or(0.0),
        current: mean(rates.iter().map(|case| case.1)).unwrap_or(0.0),
        interval: change_interval(&rates),
    };
    features.into_iter().map(change).collect()
}
