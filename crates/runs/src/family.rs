//! Derived cases, grouped under their parent.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::{CaseEntry, CaseTrials, Manifest, Measure, Rates};

/// The cases derived from one parent.
#[derive(Debug, Clone, Serialize)]
pub struct Family {
    /// The parent's own, if it was run.
    pub parent_pass_rate: Option<f64>,
    #[serde(flatten)]
    pub rates: Rates,
    /// The ids of those that did not always pass.
    pub not_passed: Vec<String>,
}

impl Family {
    pub(super) fn all(cases: &[CaseEntry], trials: &[CaseTrials]) -> BTreeMap<String, Self> {
        let mut children: BTreeMap<&String, Vec<usize>> = BTreeMap::new();
        for (index, case) in cases.iter().enumerate() {
            case.parent
                .iter()
                .for_each(|parent| children.entry(parent).or_default().push(index));
        }
        let is_parent = |(_, case): &(usize, &CaseEntry)| children.contains_key(&case.id);
        let parents: HashMap<&String, usize> = cases
            .iter()
            .enumerate()
            .filter(is_parent)
            .map(|(index, case)| (&case.id, index))
            .collect();
        let pass_rate = |case: &usize| trials[*case].mean(Measure::Passed, 0.0);
        let family = |(parent, members): (&&String, &Vec<usize>)| {
            let not_passed = members.iter().filter(|case| pass_rate(case) < 1.0);
            let family = Self {
                parent_pass_rate: parents.get(parent).map(pass_rate),
                rates: Rates::of(members.iter().map(|case| &trials[*case]), Measure::Passed),
                not_passed: not_passed.map(|case| cases[*case].id.clone()).collect(),
            };
            ((*parent).clone(), family)
        };
        children.iter().map(family).collect()
    }
}

impl Manifest {
    /// For each case, a key that keeps the suite's order, but puts derived cases right after their parent.
    pub fn places(&self) -> Vec<(usize, bool)> {
        let mut heads: HashMap<&str, usize> = self
            .cases
            .iter()
            .enumerate()
            .map(|(index, case)| (case.id.as_str(), index))
            .collect();
        let cases = self.cases.iter().enumerate();
        cases
            .map(|(index, case)| {
                (
                    *heads.entry(case.family()).or_insert(index),
                    case.parent.is_some(),
                )
            })
            .collect()
    }
}
