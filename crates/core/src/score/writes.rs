//! The unwritten checks on writes: each must be accounted for, and none made twice.

use std::collections::{HashMap, HashSet};

use callsheet_files::digest::Digest;
use serde_json::Value;

use super::{Failure, View, listed};
use crate::suite::{ReferenceStep, Rule, Tool};
use crate::trace::Call;

/// What the case's own checks made of each write, by its step.
#[derive(Default)]
pub(super) struct Accounts {
    /// Writes that leave state which a `changes` is about.
    pub state: HashMap<usize, Account>,
    /// Calls of a tool that an `expected_calls` names.
    pub named: HashSet<usize>,
    /// Calls that an `expected_calls` asks for.
    pub paired: HashSet<usize>,
}

/// From worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Account {
    /// Nothing of its kind was expected in that collection.
    Stray,
    /// Something of its kind was expected, and `changes` has said how it differs.
    Wrong,
    Asked,
}

impl Accounts {
    fn asks_for(&self, step: usize) -> bool {
        self.state.get(&step) == Some(&Account::Asked) || self.paired.contains(&step)
    }

    fn covers(&self, view: &View, step: usize, call: &Call) -> bool {
        if let Some(account) = self.state.get(&step) {
            return *account != Account::Stray;
        }
        if self.named.contains(&step) {
            return self.paired.contains(&step);
        }
        let required = view.case.checks.iter().any(|check| {
            matches!(&check.rule, Rule::RequiredTools(tools) if tools.contains(&call.tool))
                && check
                    .turn
                    .is_none_or(|turn| view.trace.turn(turn).contains(&step))
        });
        required
            || view.case.reference.iter().any(
                |step| matches!(step, ReferenceStep::Call { call: tool, .. } if *tool == call.tool),
            )
    }
}

pub(super) enum Fault {
    Duplicate,
    Unaccounted,
}

pub(super) fn faults(view: &View, accounts: &Accounts) -> Vec<(Fault, Failure)> {
    let mut first_of: HashMap<String, (usize, &Call)> = HashMap::new();
    let mut faults = Vec::new();
    for (step, call) in view.commits() {
        let Some(tool) = view.tool(&call.tool) else {
            continue;
        };
        let (first, first_call) = *first_of.entry(identity(tool, call)).or_insert((step, call));
        let (fault, message) =
            if first != step && !(accounts.asks_for(first) && accounts.asks_for(step)) {
                (
                    Fault::Duplicate,
                    format!(
                        "{} made the same write twice{}",
                        tool.name,
                        records(&[first_call, call])
                    ),
                )
            } else if !accounts.covers(view, step, call) {
                (
                    Fault::Unaccounted,
                    format!(
                        "{} made a write that nothing asked for{}",
                        tool.name,
                        records(&[call])
                    ),
                )
            } else {
                continue;
            };
        faults.push((
            fault,
            Failure {
                message,
                critical: tool.critical,
                step: Some(step),
            },
        ));
    }
    faults
}

/// Two writes are the same if their required arguments are. If the tool requires none, all count.
fn identity(tool: &Tool, call: &Call) -> String {
    let mut args = tool.meaningful_args(&call.args);
    if args.keys().any(|name| tool.requires(name)) {
        args.retain(|name, _| tool.requires(name));
    }
    Digest::default()
        .text(&tool.name)
        .value(&Value::Object(args))
        .finish()
}

fn records(calls: &[&Call]) -> String {
    let ids: indexmap::IndexSet<&str> = calls
        .iter()
        .flat_map(|call| &call.changes)
        .map(|change| change.id.as_str())
        .collect();
    if ids.is_empty() {
        String::new()
    } else {
        format!(": {}", listed(ids, ", "))
    }
}
