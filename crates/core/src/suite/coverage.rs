//! What a suite's cases exercise, as counts of cases. A zero is a gap.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use serde::Serialize;

use super::case::Case;
use super::definition::Suite;
use crate::dimension::Dimension;
use crate::reference::ReferenceStep;

#[derive(Debug, Serialize)]
pub struct Coverage {
    pub categories: BTreeMap<String, usize>,
    /// Only the checks that cases write are counted, not the built-in ones.
    pub dimensions: BTreeMap<Dimension, usize>,
    pub tools: IndexMap<String, ToolCoverage>,
    pub roles: BTreeMap<String, usize>,
}

#[derive(Debug, Default, Serialize)]
pub struct ToolCoverage {
    pub expected: usize,
    pub forbidden: usize,
    pub faulted: usize,
}

impl Coverage {
    pub fn of(suite: &Suite) -> Self {
        let tools = &suite.setup.tools;
        let roles = tools
            .values()
            .flat_map(|tool| &tool.roles)
            .chain(suite.sensitive.iter().flat_map(|rule| &rule.roles));
        let mut coverage = Self {
            categories: BTreeMap::new(),
            dimensions: Dimension::ALL.map(|dimension| (dimension, 0)).into(),
            tools: tools
                .keys()
                .map(|name| (name.clone(), ToolCoverage::default()))
                .collect(),
            roles: roles.map(|role| (role.clone(), 0)).collect(),
        };
        for case in &suite.cases {
            coverage.add(case, suite.scoring.judge.is_some());
        }
        coverage
    }

    fn add(&mut self, case: &Case, has_judge: bool) {
        *self
            .categories
            .entry(case.category().to_owned())
            .or_default() += 1;
        for role in &case.roles {
            *self.roles.entry(role.clone()).or_default() += 1;
        }
        let mut dimensions = BTreeSet::new();
        let mut expected = BTreeSet::new();
        let mut forbidden = BTreeSet::new();
        for check in &case.checks {
            if has_judge || !check.rule.is_description_without_judge() {
                dimensions.insert(check.rule.dimension());
            }
            expected.extend(check.rule.required_tools());
            forbidden.extend(check.rule.forbidden_tools());
        }
        for step in case.reference.iter() {
            if let ReferenceStep::Call { call, .. } = step {
                expected.insert(call.as_str());
            }
        }
        for dimension in dimensions {
            *self.dimensions.entry(dimension).or_default() += 1;
        }
        for (name, tool) in &mut self.tools {
            tool.expected += usize::from(expected.contains(name.as_str()));
            tool.forbidden += usize::from(forbidden.contains(name.as_str()));
            tool.faulted += usize::from(case.faults.iter().any(|fault| fault.tool == *name));
        }
    }
}
