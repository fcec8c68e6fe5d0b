//! Derived cases, grouped under their parent.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::case_entry::CaseEntry;
use crate::rates::{CaseTrials, Measure, Rates};

/// The cases derived from one parent.
#[derive(Debug, Clone, Serialize)]
pub struct Family {
    /// The pass rate of the parent itself, if it was run.
    pub parent_pass_rate: Option<f64>,
    #[serde(flatten)]
    pub rates: Rates,
    /// The ids of those that did not always pass.
    pub not_passed: Vec<String>,
}

impl Family {
    /// Every family of a run, by its parent's id. `trials` is in the order of `cases`.
    pub(crate) fn all(cases: &[CaseEntry], trials: &[CaseTrials]) -> BTreeMap<String, Self> {
        let mut indexes = HashMap::new();
        let mut children: BTreeMap<&String, Vec<usize>> = BTreeMap::new();
        for (index, case) in cases.iter().enumerate() {
            indexes.insert(&case.id, index);
            if let Some(parent) = &case.parent {
                children.entry(parent).or_default().push(index);
            }
        }
        let pass_rate = |case: &usize| trials[*case].mean(Measure::Passed, 0.0);
        let mut families = BTreeMap::new();
        for (parent, members) in children {
            let not_passed = members.iter().filter(|case| pass_rate(case) < 1.0);
            let family = Self {
                parent_pass_rate: indexes.get(parent).map(pass_rate),
                rates: Rates::of(members.iter().map(|case| &trials[*case]), Measure::Passed),
                not_passed: not_passed.map(|case| cases[*case].id.clone()).collect(),
            };
            families.insert(parent.clone(), family);
        }
        families
    }
}
