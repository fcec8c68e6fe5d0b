//! Where a batch's cases went, and who is left in it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Gated;
use crate::candidate::{Candidate, Kind, Reason, Rejection};
use crate::family::family;

#[derive(Debug, Serialize)]
pub struct Funnel {
    pub generated: usize,
    pub rejected: BTreeMap<Reason, usize>,
    pub kept: usize,
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Count {
    pub generated: usize,
    pub kept: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct Coverage {
    pub personas: BTreeMap<String, Count>,
    pub scenarios: BTreeMap<String, Count>,
    pub families: BTreeMap<String, Count>,
    pub kinds: BTreeMap<&'static str, Count>,
    /// By persona, then scenario.
    pub grid: BTreeMap<String, BTreeMap<String, Count>>,
}

impl Funnel {
    pub fn new(kept: usize, rejections: &[Rejection]) -> Self {
        let mut rejected = BTreeMap::new();
        rejections
            .iter()
            .for_each(|rejection| *rejected.entry(rejection.reason).or_default() += 1);
        Self {
            generated: kept + rejections.len(),
            rejected,
            kept,
        }
    }
}

impl Gated {
    pub fn funnel(&self) -> Funnel {
        Funnel::new(self.kept.len(), &self.rejected)
    }

    pub fn coverage(&self) -> Coverage {
        let mut coverage = Coverage::default();
        self.kept
            .iter()
            .for_each(|kept| coverage.add(&kept.case, true));
        self.rejected
            .iter()
            .for_each(|rejection| coverage.add(&rejection.case, false));
        coverage
    }
}

impl Coverage {
    fn add(&mut self, case: &Candidate, is_kept: bool) {
        let origin = &case.origin;
        let kind = match case.kind {
            Kind::Answer => "answer",
            Kind::Unanswerable => "unanswerable",
            Kind::Clarify => "clarify",
        };
        for count in [
            self.personas.entry(origin.persona.clone()).or_default(),
            self.scenarios.entry(origin.scenario.clone()).or_default(),
            self.families.entry(family(&origin.model)).or_default(),
            self.kinds.entry(kind).or_default(),
            self.grid
                .entry(origin.persona.clone())
                .or_default()
                .entry(origin.scenario.clone())
                .or_default(),
        ] {
            count.generated += 1;
            count.kept += usize::from(is_kept);
        }
    }
}
