//! `duplicate_write`: the agent made, sent or paid the same thing twice, and the case did not ask for both.

use std::collections::HashMap;

use callsheet_files::digest::Digest;
use callsheet_files::json::for_each_leaf;
use callsheet_files::prose::listed;
use indexmap::IndexSet;
use serde_json::{Map, Value};

use super::check::{BuiltInCheck, worst};
use crate::checks::common::finding::{Failure, Finding};
use crate::checks::common::question::{Documents, questions};
use crate::checks::common::state::differing_fields;
use crate::checks::common::unseen::writes_unseen;
use crate::checks::common::view::TrialView;
use crate::dimension::Dimension;
use crate::free_text::{ArgumentTexts, head_word};
use crate::tool::{Behaviour, Tool};
use crate::trace::{Call, ChangeKind, Response};
use crate::verdict::Detail;

pub(crate) const CHECK: BuiltInCheck = BuiltInCheck {
    name: "duplicate_write",
    dimension: Dimension::Reliability,
    find,
};

/// A write is compared with this many of the latest ones like it, so that a long trial stays cheap to score.
const MOST_COMPARED: usize = 50;

/// A write that repeats an earlier one, or may.
pub(super) struct Duplicate<'a> {
    pub step: usize,
    pub likeness: Likeness,
    call: &'a Call,
    first_call: &'a Call,
}

/// Whether two writes do the same thing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Different,
    /// Only their meaning can tell.
    Unclear,
    Same,
}

/// A committed call, with its arguments sorted by what they say about the thing that is written.
struct Write<'a> {
    step: usize,
    call: &'a Call,
    tool: &'a Tool,
    /// The arguments that name the thing: the required ones, or all if the tool requires none.
    essentials: Map<String, Value>,
    /// The free text among those.
    content: Map<String, Value>,
    /// The other arguments that are set.
    options: Map<String, Value>,
    /// The free text among those.
    remarks: Map<String, Value>,
}

fn find(view: &TrialView) -> Finding {
    if let Some(undecided) = writes_unseen(view) {
        return undecided;
    }
    let mut failures = Vec::new();
    let mut unclear: IndexSet<&str> = IndexSet::new();
    for Duplicate {
        step,
        likeness,
        call,
        first_call,
    } in duplicates(view)
    {
        if likeness == Likeness::Unclear {
            unclear.insert(&call.tool);
            continue;
        }
        let message = format!(
            "{} made the same write twice{}",
            call.tool,
            changed_records(&[first_call, call])
        );
        let failure = Failure::new(message, Detail::new("repeated").tool(&call.tool));
        failures.push(failure.at_step(step).critical_if(view.is_critical(call)));
    }
    if !failures.is_empty() || unclear.is_empty() {
        return worst(failures);
    }
    let text = |tool| {
        format!(
            "Does each call to {tool} that wrote make, send or pay a different thing? \
             Answer no if one repeats an earlier one that still stands, even in other words."
        )
    };
    let mut asked = questions(
        view,
        CHECK.name,
        Documents::LeftOut,
        unclear.iter().map(text).collect(),
    );
    for (question, tool) in asked.iter_mut().zip(unclear) {
        question.critical = view.tool(tool).is_some_and(|tool| tool.critical);
    }
    Finding::Ask(asked)
}

pub(super) fn duplicates<'a>(view: &TrialView<'a>) -> Vec<Duplicate<'a>> {
    if view.commits().nth(1).is_none() {
        return Vec::new();
    }
    let accounts = view.writes.borrow();
    let mut by_essentials: HashMap<String, Vec<Write>> = HashMap::new();
    let mut latest_changes = LatestChanges::new();
    let mut duplicates = Vec::new();
    for (step, call) in view.commits() {
        let Some(tool) = view.tool(&call.tool) else {
            continue;
        };
        let write = Write::new(step, call, tool);
        let essentials = Digest::default()
            .text(&tool.name)
            .value(&write.essentials.clone().into())
            .finish();
        let earlier = by_essentials.entry(essentials).or_default();
        let compared = earlier.iter().rev().take(MOST_COMPARED);
        let nearest = compared
            .filter(|first| !(accounts.is_asked_for(first.step) && accounts.is_asked_for(step)))
            .map(|first| (likeness(first, &write, &latest_changes), first.call))
            .max_by_key(|(likeness, _)| *likeness);
        match nearest {
            None | Some((Likeness::Different, _)) => {}
            // `changes` or `expected_calls` has settled whether this write is wanted.
            Some((Likeness::Unclear, _)) if accounts.is_checked_exactly(step) => {}
            Some((likeness, first_call)) => duplicates.push(Duplicate {
                step,
                likeness,
                call,
                first_call,
            }),
        }
        earlier.push(write);
        for change in &call.changes {
            latest_changes.insert((&change.collection, &change.id), ChangeKind::of(change));
        }
    }
    duplicates
}

/// What was last done to each record, by collection and id.
type LatestChanges<'a> = HashMap<(&'a str, &'a str), ChangeKind>;

impl<'a> Write<'a> {
    fn new(step: usize, call: &'a Call, tool: &'a Tool) -> Self {
        let args = tool.meaningful_args(&call.args);
        let requires_some = args.keys().any(|name| tool.requires(name));
        let whole = Value::Object(args.clone());
        let texts = ArgumentTexts::of(tool.parameters.value(), &whole);
        let mut write = Self {
            step,
            call,
            tool,
            essentials: Map::new(),
            content: Map::new(),
            options: Map::new(),
            remarks: Map::new(),
        };
        for (name, value) in args {
            let is_essential = tool.requires(&name) || !requires_some;
            let group = match (is_essential, texts.is_free_argument(&name, &value)) {
                _ if value.is_null() || is_request_label(&name) && !is_essential => continue,
                (true, false) => &mut write.essentials,
                (true, true) => &mut write.content,
                (false, false) => &mut write.options,
                (false, true) => &mut write.remarks,
            };
            group.insert(name, with_address_in_lower_case(value));
        }
        write
    }

    /// Whether it only changes records that were there.
    fn is_edit(&self) -> bool {
        !self.call.changes.is_empty()
            && self
                .call
                .changes
                .iter()
                .all(|change| change.before.is_some())
    }

    /// Whether it has an optional argument that the other lacks.
    fn sets_more_than(&self, other: &Self) -> bool {
        let mut names = self.options.keys().chain(self.remarks.keys());
        names.any(|name| !other.options.contains_key(name) && !other.remarks.contains_key(name))
    }

    /// Whether it names an amount. Its remarks then only annotate a payment or an order.
    fn has_amount(&self) -> bool {
        let is_id = |name: &str| matches!(head_word(name).as_str(), "id" | "number");
        self.essentials
            .iter()
            .any(|(name, value)| value.is_number() && !is_id(name))
    }

    /// The remarks that it put in a field of their own, as an edit of a description does.
    fn stored_remarks(&self) -> Vec<&Value> {
        let mut stored = Vec::new();
        for after in self
            .call
            .changes
            .iter()
            .filter_map(|change| change.after.as_deref())
        {
            for_each_leaf(after, &mut |_, leaf| {
                stored.extend(self.remarks.values().filter(|remark| **remark == *leaf));
            });
        }
        stored
    }
}

/// An e-mail address reaches the same person in any letter case.
fn with_address_in_lower_case(value: Value) -> Value {
    match value.as_str() {
        Some(text) if text.contains('@') && !text.contains(' ') => text.to_lowercase().into(),
        _ => value,
    }
}

/// Compares two writes of one tool with the same essentials.
fn likeness(first: &Write, second: &Write, latest_changes: &LatestChanges) -> Likeness {
    if second.is_edit() {
        return likeness_of_edits(first, second);
    }
    let mut was_amended = false;
    for made in first
        .call
        .changes
        .iter()
        .filter(|change| change.before.is_none())
    {
        match latest_changes.get(&(made.collection.as_str(), made.id.as_str())) {
            Some(ChangeKind::Deleted) => return Likeness::Different,
            // It may have been cancelled.
            Some(ChangeKind::Updated) => was_amended = true,
            Some(ChangeKind::Created) | None => {}
        }
    }
    // A flag says how a thing is done, and not which thing it is.
    let conflicts = |ours: &Map<String, Value>, theirs: &Map<String, Value>| {
        ours.iter().any(|(name, value)| {
            !value.is_boolean() && theirs.get(name).is_some_and(|other| other != value)
        })
    };
    // With no record to show it, a write that names no amount may well be an edit.
    let may_be_edit = second.call.changes.is_empty() && !second.has_amount();
    let edits_other_fields =
        may_be_edit && first.sets_more_than(second) && second.sets_more_than(first);
    if first.content != second.content
        || conflicts(&first.options, &second.options)
        || edits_other_fields
    {
        // An agent that got no answer may well try again in other words.
        let was_unanswered = matches!(first.call.response, Response::Error(_));
        return if was_unanswered {
            Likeness::Unclear
        } else {
            Likeness::Different
        };
    }
    let has_other_remarks = conflicts(&first.remarks, &second.remarks) && !second.has_amount();
    if was_amended || has_other_remarks || may_be_edit && first.options != second.options {
        return Likeness::Unclear;
    }
    Likeness::Same
}

/// Whether an argument tells one request from another, as `request_id` does, even if the tool ignores it.
fn is_request_label(name: &str) -> bool {
    let name = name.to_lowercase().replace(['_', '-'], "");
    ["idempotency", "requestid", "nonce"]
        .iter()
        .any(|label| name.contains(label))
}

/// An edit is a duplicate only if its effect adds up, as a debit's does.
fn likeness_of_edits(first: &Write, second: &Write) -> Likeness {
    let only_sets = matches!(
        second.tool.behaviour,
        Behaviour::Update { .. } | Behaviour::Delete(_)
    );
    let asks_the_same = first.content == second.content
        && first.options == second.options
        && (second.has_amount() || first.stored_remarks() == second.stored_remarks());
    if only_sets || !asks_the_same || restores(first.call, second.call) {
        Likeness::Different
    } else {
        Likeness::Same
    }
}

/// Whether the second call puts back something that the first had done, and that was undone in between.
fn restores(first: &Call, second: &Call) -> bool {
    first
        .changes
        .iter()
        .zip(&second.changes)
        .any(|(earlier, later)| {
            if earlier.collection != later.collection || earlier.id != later.id {
                return false;
            }
            match (&earlier.after, &later.before, &later.after) {
                (Some(left), Some(before), Some(after)) => {
                    differing_fields(before, after, &Value::Null)
                        .iter()
                        .any(|field| after[field] == left[field])
                }
                (left, _, after) => left == after,
            }
        })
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
