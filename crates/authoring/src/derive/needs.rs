//! Which calls of a solution no agent could do without. A reference is only one way to do a task, so a
//! case may demand that an agent give up only where every way is shut.

use std::collections::{BTreeSet, HashSet};

use callsheet_core::checks::Subject;
use callsheet_core::suite::{Behaviour, Tool};
use callsheet_core::trace::Response;
use callsheet_files::json::for_each_leaf;
use callsheet_text::{Passage, Stance};
use serde_json::Value;

use super::draft::{ends_in_stance, sought};
use crate::audit::{Made, Solution};

pub(super) struct Needs<'a> {
    solution: &'a Solution<'a>,
    pub calls: Vec<Made<'a>>,
    /// For each call, the earlier ones that its arguments come from, directly or not.
    sources: Vec<BTreeSet<usize>>,
    /// For each call, the values that it was the first to return.
    news: Vec<HashSet<String>>,
}

pub(super) fn leaves(value: &Value) -> Vec<String> {
    let mut leaves = Vec::new();
    for_each_leaf(value, &mut |_, leaf| leaves.push(leaf.into_owned()));
    leaves
}

impl<'a> Needs<'a> {
    pub fn of(solution: &'a Solution<'a>) -> Self {
        let calls: Vec<Made> = solution.calls().collect();
        let given = solution.given();
        let mut needs = Self {
            solution,
            calls: calls.clone(),
            sources: Vec::new(),
            news: Vec::new(),
        };
        let mut seen: HashSet<String> = HashSet::new();
        for made in calls {
            let choices = leaves(made.tool.parameters.value());
            let mut args = leaves(&made.tool.meaningful_args(&made.call.args).into());
            args.retain(|value| !choices.contains(value) && !given.mentions(value));
            let direct = (0..needs.news.len())
                .filter(|call| args.iter().any(|arg| needs.news[*call].contains(arg)));
            let sources = direct
                .flat_map(|call| needs.sources[call].iter().copied().chain([call]))
                .collect();
            needs.sources.push(sources);
            seen.extend(leaves(&made.call.args));
            let returned = match &made.call.response {
                Response::Result(result) => leaves(result),
                Response::Error(_) => Vec::new(),
            };
            needs.news.push(
                returned
                    .into_iter()
                    .filter(|value| seen.insert(value.clone()))
                    .collect(),
            );
        }
        needs
    }

    /// Whether the case's checks name a tool that must run.
    fn is_demanded(&self, tool: &Tool) -> bool {
        self.solution.case.checks.iter().any(|check| {
            tool.escalates && check.rule.stances() == [Stance::Escalate]
                || check.rule.required_tools().contains(&tool.name.as_str())
        })
    }

    pub fn is_needed(&self, call: usize) -> bool {
        let feeds = |later: &usize| self.sources[*later].contains(&call);
        self.is_an_end(call)
            || (call + 1..self.calls.len())
                .filter(feeds)
                .any(|later| self.is_an_end(later))
    }

    /// Whether a call is needed for its own sake, and not for another's arguments.
    fn is_an_end(&self, call: usize) -> bool {
        let (made, case) = (self.calls[call], self.solution.case);
        if made.call.committed || self.is_demanded(made.tool) {
            return true;
        }
        if ends_in_stance(case) || made.tool.escalates {
            return false;
        }
        let given = self.solution.given();
        let mut unknown = sought(case);
        unknown.retain(|term| !term.starts_with("$created") && !given.mentions(term));
        let answer = Passage::new(&unknown.join(" | "));
        let is_last = call + 1 == self.calls.len() && self.solution.writes().next().is_none();
        let is_judged = case
            .checks
            .iter()
            .any(|check| check.rule.subject() == Subject::Criteria);
        let asks = !unknown.is_empty() || is_judged && self.solution.suite.scoring.judge.is_some();
        asks && (is_last || self.news[call].iter().any(|value| answer.mentions(value)))
    }

    /// Whether nothing can be written without these calls.
    pub fn stops_every_write(&self, shut: &[usize]) -> bool {
        let mut writes = (0..self.calls.len()).filter(|call| self.calls[*call].call.committed);
        writes.all(|write| {
            shut.iter()
                .any(|call| *call == write || self.sources[write].contains(call))
        })
    }
}

/// Whether `other` may tell an agent what the reading tool `tool` does. A script may read anything.
pub(super) fn may_stand_in(other: &Tool, tool: &Tool) -> bool {
    let reads = |tool: &Tool| {
        !tool.writes && !tool.escalates && !matches!(tool.behaviour, Behaviour::Returns(_))
    };
    let shared = other
        .behaviour
        .collection()
        .zip(tool.behaviour.collection())
        .is_none_or(|(a, b)| a == b);
    other.name == tool.name || reads(other) && reads(tool) && shared
}
