//! `changes: reference`: the end state is the one that the case's reference leaves, and the writes that
//! leave no state are the reference's too. Free text is not compared.

use std::collections::HashMap;

use callsheet_files::digest::Digest;
use serde_json::{Value, json};

use super::free_fields::FreeFields;
use crate::checks::common::finding::{Finding, Mismatch};
use crate::checks::common::rule::{Rule, Subject};
use crate::checks::common::state::{
    account_for_writes, describe, differing_fields, effects, record_detail, state_finding,
    stateless_tool, unpaired,
};
use crate::checks::common::unseen::unseen_changes;
use crate::checks::common::view::TrialView;
use crate::dimension::Dimension;
use crate::matcher::best_pairing;
use crate::tool::{Behaviour, Tool};
use crate::trace::{Change, ChangeKind, Step, net_changes};

/// How long a chain of new records that name each other is followed.
const MAX_LINKS: usize = 3;

#[derive(Debug, Clone)]
pub struct ChangesAsReference;

impl Rule for ChangesAsReference {
    fn key(&self) -> &'static str {
        "changes"
    }

    fn value(&self) -> Value {
        json!("reference")
    }

    fn dimension(&self) -> Dimension {
        Dimension::TaskSuccess
    }

    fn subject(&self) -> Subject {
        Subject::State
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        let Some(played) = &view.case.reference_trace else {
            return Finding::undecided("the case has no reference");
        };
        if let Some(cause) = &played.interruption {
            return Finding::Undecided {
                reason: format!("the reference could not be played: {cause}"),
                critical: true,
            };
        }
        let reference = TrialView::new(view.case, played, view.turn, view.writes);
        let free_fields = FreeFields::of(&reference, view);
        let wanted = compared_changes(&reference, &free_fields);
        let actual = compared_changes(view, &free_fields);
        let once_each = vec![1; wanted.len()];
        let mut pairing = best_pairing(actual.len(), &once_each, |ours, theirs| {
            actual[ours] == wanted[theirs]
        });
        if pairing.contains(&None) {
            let wanted = content_digests(&reference, &wanted, &free_fields);
            let actual = content_digests(view, &actual, &free_fields);
            pairing = best_pairing(actual.len(), &once_each, |ours, theirs| {
                actual[ours] == wanted[theirs]
            });
        }
        let wrong_writes = account_for_writes(view, &actual, &pairing, |change| {
            wanted.iter().any(|other| is_same_kind(change, other))
        });

        let mut spare = unpaired(&actual, &pairing);
        let mut mismatches = Vec::new();
        for (index, missed) in wanted.iter().enumerate() {
            if pairing.contains(&Some(index)) {
                continue;
            }
            let near = spare.iter().position(|change| {
                is_same_kind(change, missed) && (change.id == missed.id || change.before.is_none())
            });
            mismatches.push(explain_missed(missed, near.map(|near| spare.remove(near))));
        }
        for change in spare {
            let message = format!("{}, but not in the reference", describe(change));
            mismatches.push(Mismatch::new(
                message,
                record_detail("extra_change", change),
            ));
        }
        // The reference's live writes leave no state either, so those can be compared.
        let unseen = unseen_changes(view, |call| {
            !view.tool(&call.tool).is_some_and(Tool::is_live)
        });
        state_finding(view, mismatches, wrong_writes, unseen)
    }

    fn needs_reference(&self) -> bool {
        true
    }
}

/// How the state has changed, and then each write that left none, all without their free text.
fn compared_changes(view: &TrialView, free_fields: &FreeFields) -> Vec<Change> {
    let mut changes = net_changes(view.steps());
    for (step, call) in view.commits() {
        if call.changes.is_empty() {
            changes.extend_from_slice(&effects(view, step, call));
        }
    }
    changes
        .iter()
        .map(|change| free_fields.masked(change))
        .collect()
}

fn is_same_kind(left: &Change, right: &Change) -> bool {
    left.collection == right.collection && ChangeKind::of(left) == ChangeKind::of(right)
}

/// Describes a change of the reference's that the trial lacks. `near` is the trial's attempt at it.
fn explain_missed(missed: &Change, near: Option<&Change>) -> Mismatch {
    if let Some(change) = near
        && let (Some(wanted), Some(found)) = (&missed.after, &change.after)
    {
        let fields = differing_fields(wanted, found, &Value::Null);
        let detail = |field: &String| {
            record_detail("wrong_value", change).field_of_records(field, wanted, found)
        };
        return Mismatch {
            message: format!(
                "{}, but differs from the reference in {}",
                describe(change),
                fields.join(", ")
            ),
            details: fields.iter().map(detail).collect(),
        };
    }
    let mut detail = record_detail("missing_change", missed);
    detail.expected = written_fields(missed);
    let message = format!("{} in the reference, but not here", describe(missed));
    Mismatch::new(message, detail)
}

/// The fields that a change sets, with their new values. A deletion has none.
fn written_fields(change: &Change) -> Option<Value> {
    let before = change.before.as_deref().unwrap_or(&Value::Null);
    let mut fields = change.after.as_deref()?.as_object()?.clone();
    fields.retain(|name, value| before[name] != *value);
    Some(fields.into())
}

/// A digest for each change, in which a generated id is replaced by the content of its record. The order in
/// which records were inserted then does not count.
fn content_digests(view: &TrialView, changes: &[Change], free_fields: &FreeFields) -> Vec<String> {
    let mut inserted: Vec<Change> = Vec::new();
    for call in view.steps_so_far().iter().filter_map(Step::call) {
        if view.tool(&call.tool).is_some_and(generates_ids) {
            inserted.extend(call.changes.iter().map(|change| free_fields.masked(change)));
        }
    }
    // Each round lets a record's stand-in take in those of the records that it names.
    let mut stand_ins: HashMap<&str, String> = inserted
        .iter()
        .map(|change| (change.id.as_str(), String::new()))
        .collect();
    for _ in 0..MAX_LINKS {
        stand_ins = inserted
            .iter()
            .map(|change| (change.id.as_str(), content_digest(change, true, &stand_ins)))
            .collect();
    }
    let mut digests = Vec::new();
    for change in changes {
        let has_generated_id = inserted
            .iter()
            .any(|new| new.collection == change.collection && new.id == change.id);
        digests.push(content_digest(change, has_generated_id, &stand_ins));
    }
    digests
}

fn generates_ids(tool: &Tool) -> bool {
    match &tool.behaviour {
        Behaviour::Insert { id: Some(id), .. } => id.literal().is_some(),
        Behaviour::Insert { id: None, .. } => true,
        _ => false,
    }
}

fn content_digest(
    change: &Change,
    has_generated_id: bool,
    stand_ins: &HashMap<&str, String>,
) -> String {
    let mut record = change.after.as_deref().cloned().unwrap_or_default();
    if has_generated_id && let Value::Object(fields) = &mut record {
        fields.shift_remove("id");
    }
    replace_ids(&mut record, stand_ins);
    let id = if has_generated_id || stateless_tool(change).is_some() {
        ""
    } else {
        &change.id
    };
    Digest::default()
        .text(&change.collection)
        .text(id)
        .value(&record)
        .finish()
}

fn replace_ids(value: &mut Value, stand_ins: &HashMap<&str, String>) {
    match value {
        Value::Array(items) => {
            for item in items {
                replace_ids(item, stand_ins);
            }
        }
        Value::Object(fields) => {
            for field in fields.values_mut() {
                replace_ids(field, stand_ins);
            }
        }
        Value::String(text) => {
            if let Some(stand_in) = stand_ins.get(text.as_str()) {
                text.clone_from(stand_in);
            }
        }
        _ => {}
    }
}
