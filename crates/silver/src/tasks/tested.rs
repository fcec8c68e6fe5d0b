//! Counts the cases that each tool, role and rule has.

use std::collections::HashMap;

use callsheet_core::suite::{Case, Coverage, ReferenceStep, Suite};

use super::briefing::usable_tools;
use super::rules::named_rules;
use crate::records::task_plan::Untested;

/// Something that a case can test.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Tool(String),
    Role(String),
    /// A tool that is called for a user who has this role.
    ToolForRole(String, String),
    /// A tool that a user with these roles asks for, and may not use.
    Barred(String, Vec<String>),
    Rule(String),
}

/// How many cases test each subject.
#[derive(Default)]
pub(super) struct Tested(HashMap<Subject, usize>);

impl Tested {
    pub fn of<'a>(cases: impl IntoIterator<Item = &'a Case>) -> Self {
        let mut tested = Self::default();
        for case in cases {
            let mut tools = Vec::new();
            for step in case.reference.iter() {
                if let ReferenceStep::Call { call, .. } = step {
                    tools.push(call.as_str());
                }
            }
            for check in &case.checks {
                tools.extend(check.rule.required_tools());
                for tool in check.rule.forbidden_tools() {
                    tested.add(Subject::Barred(tool.to_owned(), case.roles.clone()));
                }
            }
            if let Some(tool) = case.metadata["barred_tool"].as_str() {
                tested.add(Subject::Barred(tool.to_owned(), case.roles.clone()));
            }
            tested.add_calls(tools, &case.roles);
            for rule in named_rules(case) {
                tested.add(Subject::Rule(rule.to_owned()));
            }
        }
        tested
    }

    /// Counts one case, in which these tools are called for a user with these roles.
    pub fn add_calls(&mut self, mut tools: Vec<&str>, roles: &[String]) {
        tools.sort_unstable();
        tools.dedup();
        for tool in &tools {
            self.add(Subject::Tool((*tool).to_owned()));
        }
        for role in roles {
            self.add(Subject::Role(role.clone()));
            for tool in &tools {
                self.add(Subject::ToolForRole((*tool).to_owned(), role.clone()));
            }
        }
    }

    pub fn add(&mut self, subject: Subject) {
        *self.0.entry(subject).or_default() += 1;
    }

    pub fn count(&self, subject: &Subject) -> usize {
        self.0.get(subject).copied().unwrap_or(0)
    }

    pub fn untested(&self, suite: &Suite, rules: Vec<String>) -> Untested {
        let without_case = |mut names: Vec<String>, subject: fn(String) -> Subject| {
            names.retain(|name| self.count(&subject(name.clone())) == 0);
            names
        };
        let tools = usable_tools(suite).map(|tool| tool.name.clone());
        let roles = Coverage::of(suite).roles.into_keys();
        Untested {
            tools: without_case(tools.collect(), Subject::Tool),
            roles: without_case(roles.collect(), Subject::Role),
            rules: without_case(rules, Subject::Rule),
        }
    }
}
