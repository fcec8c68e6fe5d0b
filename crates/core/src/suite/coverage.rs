//! What a suite's cases exercise, as counts of cases. A zero is a gap.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use serde::Serialize;

use super::{Case, ReferenceStep, Rule, Suite};
use crate::dimension::Dimension;

#[derive(Debug, Serialize)]
pub struct Coverage {
    pub categories: BTreeMap<String, usize>,
    /// Counting written checks only.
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
        suite
            .cases
            .iter()
            .for_each(|case| coverage.add(case, suite.scoring.judge.is_some()));
        coverage
    }

    fn add(&mut self, case: &Case, judged: bool) {
        *self
            .categories
            .entry(case.category().to_owned())
            .or_default() += 1;
        for role in &case.roles {
            *self.roles.entry(role.clone()).or_default() += 1;
        }
        let (mut dimensions, mut expected, mut forbidden) =
            (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for check in &case.checks {
            match &check.rule {
                Rule::Outcome(_) if !judged => continue,
                Rule::RequiredTools(tools) => expected.extend(tools),
                Rule::ForbiddenTools(tools) => forbidden.extend(tools),
                Rule::ExpectedCalls(calls) => expected.extend(calls.iter().map(|call| &call.tool)),
                Rule::ForbiddenCalls(calls) => {
                    forbidden.extend(calls.iter().map(|call| &call.tool))
                }
                _ => {}
            }
            dimensions.insert(check.dimension());
        }
        expected.extend(case.reference.iter().filter_map(|step| match step {
            ReferenceStep::Call { call, .. } => Some(call),
            ReferenceStep::Say { .. } => None,
        }));
        for dimension in dimensions {
            *self.dimensions.entry(dimension).or_default() += 1;
        }
        for (name, tool) in &mut self.tools {
            tool.expected += usize::from(expected.contains(name));
            tool.forbidden += usize::from(forbidden.contains(name));
            tool.faulted += usize::from(case.faults.iter().any(|fault| fault.tool == *name));
        }
    }
}
