//! Counts where a batch's cases went, and which personas, scenarios and models are left in it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::gated::Gated;
use crate::candidate::{Candidate, Reason, Rejection};
use crate::family::family;

/// How many cases were generated, how many were rejected for each reason, and how many are left.
#[derive(Debug, Serialize)]
pub struct Funnel {
    pub generated: usize,
    pub rejected: BTreeMap<Reason, usize>,
    pub kept: usize,
}

/// How many cases of some group were generated, and how many of those were kept.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Count {
    pub generated: usize,
    pub kept: usize,
}

/// The counts of a batch's cases, grouped in several ways.
#[derive(Debug, Default, Serialize)]
pub struct Coverage {
    pub personas: BTreeMap<String, Count>,
    pub scenarios: BTreeMap<String, Count>,
    pub families: BTreeMap<String, Count>,
    pub kinds: BTreeMap<&'static str, Count>,
    /// The counts of tasks, by each tool that they call and by each role of their user.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tools: BTreeMap<String, Count>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub roles: BTreeMap<String, Count>,
    /// The counts by persona, and then by scenario.
    pub grid: BTreeMap<String, BTreeMap<String, Count>>,
}

impl Count {
    fn add(&mut self, is_kept: bool) {
        self.generated += 1;
        self.kept += usize::from(is_kept);
    }
}

impl Funnel {
    pub fn new(kept: usize, rejections: &[Rejection]) -> Self {
        let mut rejected = BTreeMap::new();
        for rejection in rejections {
            *rejected.entry(rejection.reason).or_default() += 1;
        }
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
        for case in self.cases() {
            coverage.add(case, true);
        }
        for rejection in &self.rejected {
            coverage.add(&rejection.case, false);
        }
        coverage
    }
}

impl Coverage {
    fn add(&mut self, case: &Candidate, is_kept: bool) {
        let origin = &case.origin;
        let mut kind = case.kind.into();
        if let Some(task) = &case.task {
            kind = task.outcome.name();
            let tools: BTreeSet<&String> = task.calls.iter().map(|call| &call.tool).collect();
            for tool in tools {
                self.tools.entry(tool.clone()).or_default().add(is_kept);
            }
            for role in task.roles() {
                self.roles.entry(role).or_default().add(is_kept);
            }
        }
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
            count.add(is_kept);
        }
    }
}
