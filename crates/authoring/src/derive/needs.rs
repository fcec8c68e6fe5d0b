//! Which calls of a solution no agent could do without. A reference is only one way to do a task, so a
//! case may demand that an agent give up only where every way is blocked.

use std::collections::{BTreeSet, HashSet};

use callsheet_core::checks::Subject;
use callsheet_core::suite::{Behaviour, Tool};
use callsheet_core::trace::Response;
use callsheet_files::json::for_each_leaf;
use callsheet_text::{Passage, Stance};
use serde_json::Value;

use super::edits::{ends_in_stance, sought};
use crate::audit::{PlayedCall, Solution};

/// The calls of a solution, and how values flow from one to the next. Calls are named by index.
pub(super) struct Needs<'a> {
    solution: &'a Solution<'a>,
    pub calls: Vec<PlayedCall<'a>>,
    /// For each call, the earlier ones that its arguments come from, directly or not.
    sources: Vec<BTreeSet<usize>>,
    /// For each call, the values that it was the first to return.
    first_returned: Vec<HashSet<String>>,
}

/// Lists every scalar in a value, as text.
pub(super) fn leaves(value: &Value) -> Vec<String> {
    let mut leaves = Vec::new();
    for_each_leaf(value, &mut |_, leaf| leaves.push(leaf.into_owned()));
    leaves
}

impl<'a> Needs<'a> {
    pub fn of(solution: &'a Solution<'a>) -> Self {
        let calls: Vec<PlayedCall> = solution.calls().collect();
        let given = solution.given();
        let mut needs = Self {
            solution,
            calls: calls.clone(),
            sources: Vec::new(),
            first_returned: Vec::new(),
        };
        let mut seen: HashSet<String> = HashSet::new();
        for played_call in calls {
            let choices = leaves(played_call.tool.parameters.value());
            let mut args = leaves(
                &played_call
                    .tool
                    .meaningful_args(&played_call.call.args)
                    .into(),
            );
            args.retain(|value| !choices.contains(value) && !given.mentions(value));
            let mut sources = BTreeSet::new();
            for (earlier, returned) in needs.first_returned.iter().enumerate() {
                if args.iter().any(|arg| returned.contains(arg)) {
                    sources.insert(earlier);
                    sources.extend(&needs.sources[earlier]);
                }
            }
            needs.sources.push(sources);
            seen.extend(leaves(&played_call.call.args));
            let returned = match &played_call.call.response {
                Response::Result(result) => leaves(result),
                Response::Error(_) => Vec::new(),
            };
            needs.first_returned.push(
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

    /// Whether the task needs a call, for itself or for the arguments of one that it needs.
    pub fn is_needed(&self, call: usize) -> bool {
        let feeds = |later: &usize| self.sources[*later].contains(&call);
        self.is_needed_for_itself(call)
            || (call + 1..self.calls.len())
                .filter(feeds)
                .any(|later| self.is_needed_for_itself(later))
    }

    /// Whether a call is needed for its own sake, and not for another's arguments.
    fn is_needed_for_itself(&self, call: usize) -> bool {
        let played_call = self.calls[call];
        let case = self.solution.case;
        if played_call.call.committed || self.is_demanded(played_call.tool) {
            return true;
        }
        if ends_in_stance(case) || played_call.tool.escalates {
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
        let needs_answer =
            !unknown.is_empty() || is_judged && self.solution.suite.scoring.judge.is_some();
        needs_answer
            && (is_last
                || self.first_returned[call]
                    .iter()
                    .any(|value| answer.mentions(value)))
    }

    /// Whether nothing can be written without these calls.
    pub fn stops_every_write(&self, blocked: &[usize]) -> bool {
        let mut writes = (0..self.calls.len()).filter(|call| self.calls[*call].call.committed);
        writes.all(|write| {
            blocked
                .iter()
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
