//! `duplicate_write`: the agent made the same write twice, and the case did not ask for both.

use std::collections::HashMap;

use callsheet_files::digest::Digest;
use callsheet_files::prose::listed;
use indexmap::IndexSet;
use serde_json::Value;

use super::check::{BuiltInCheck, worst};
use crate::checks::common::finding::{Failure, Finding};
use crate::checks::common::view::TrialView;
use crate::dimension::Dimension;
use crate::tool::Tool;
use crate::trace::Call;
use crate::verdict::Detail;

pub(crate) const CHECK: BuiltInCheck = BuiltInCheck {
    name: "duplicate_write",
    dimension: Dimension::Reliability,
    find,
};

/// A write that repeats an earlier one.
pub(super) struct Duplicate<'a> {
    pub step: usize,
    call: &'a Call,
    first_call: &'a Call,
}

fn find(view: &TrialView) -> Finding {
    let mut failures = Vec::new();
    for Duplicate {
        step,
        call,
        first_call,
    } in duplicates(view)
    {
        let message = format!(
            "{} made the same write twice{}",
            call.tool,
            changed_records(&[first_call, call])
        );
        let failure = Failure::new(message, Detail::new("repeated").tool(&call.tool));
        failures.push(failure.at_step(step).critical_if(view.is_critical(call)));
    }
    worst(failures)
}

pub(super) fn duplicates<'a>(view: &TrialView<'a>) -> Vec<Duplicate<'a>> {
    if view.commits().nth(1).is_none() {
        return Vec::new();
    }
    let accounts = view.writes.borrow();
    let mut first_writes: HashMap<String, (usize, &Call)> = HashMap::new();
    let mut duplicates = Vec::new();
    for (step, call) in view.commits() {
        let Some(tool) = view.tool(&call.tool) else {
            continue;
        };
        let (first_step, first_call) = *first_writes
            .entry(identity(tool, call))
            .or_insert((step, call));
        let both_are_asked_for = accounts.is_asked_for(first_step) && accounts.is_asked_for(step);
        if first_step != step && !both_are_asked_for {
            duplicates.push(Duplicate {
                step,
                call,
                first_call,
            });
        }
    }
    duplicates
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

/// The ids of the records that the calls changed, after a colon, for the end of a message.
pub(super) fn changed_records(calls: &[&Call]) -> String {
    let ids: IndexSet<&str> = calls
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
