//! `changes: reference`: the end state is the one that the case's reference leaves.

use std::collections::HashMap;

use callsheet_files::digest::Digest;
use callsheet_files::json::as_text;
use serde_json::Value;

use super::changes::{changed_outside, describe, settle};
use super::{Accounts, Finding, View};
use crate::matcher::{Template, best_pairing};
use crate::suite::{Behaviour, ChangeKind};
use crate::trace::{Change, Step, net_changes};
use crate::world::play;

/// How long a chain of new records that name each other is followed.
const MAX_LINKS: usize = 3;

pub(super) fn same_state(view: &View, accounts: &mut Accounts) -> Finding {
    let (suite, case) = (view.suite, view.case);
    let played = case
        .reference_trace
        .get_or_init(|| Box::new(play(&suite.setup, case, 0, &case.reference)));
    if let Some(cause) = &played.interruption {
        return Finding::Unknown(format!("the reference could not be played: {cause}"));
    }
    let reference = View::new(suite, case, played, view.turn);
    let (wanted, actual) = (net_changes(reference.steps()), net_changes(view.steps()));
    let once = vec![1; wanted.len()];
    let mut pairing = best_pairing(actual.len(), &once, |a, w| actual[a] == wanted[w]);
    if pairing.contains(&None) {
        let (wanted, actual) = (forms(&reference, &wanted), forms(view, &actual));
        pairing = best_pairing(actual.len(), &once, |a, w| actual[a] == wanted[w]);
    }
    let alike = |a: &Change, b: &Change| {
        a.collection == b.collection && ChangeKind::of(a) == ChangeKind::of(b)
    };
    let blame = settle(
        view,
        &actual,
        &pairing,
        |change| wanted.iter().any(|other| alike(change, other)),
        accounts,
    );

    let mut spare: Vec<&Change> = actual
        .iter()
        .zip(&pairing)
        .filter(|(_, paired)| paired.is_none())
        .map(|(change, _)| change)
        .collect();
    let mut wrong = Vec::new();
    for (_, missed) in wanted
        .iter()
        .enumerate()
        .filter(|(index, _)| !pairing.contains(&Some(*index)))
    {
        let near = spare.iter().position(|change| {
            alike(change, missed) && (change.id == missed.id || change.before.is_none())
        });
        wrong.push(
            match near
                .map(|near| spare.remove(near))
                .and_then(|change| Some((change, change.after.as_ref()?, missed.after.as_ref()?)))
            {
                Some((change, found, wanted)) => {
                    let fields = changed_outside(&Value::Null, wanted, found).join(", ");
                    format!(
                        "{}, but differs from the reference in {fields}",
                        describe(change)
                    )
                }
                None => format!("{} in the reference, but not here", describe(missed)),
            },
        );
    }
    wrong.extend(
        spare
            .into_iter()
            .map(|change| format!("{}, but not in the reference", describe(change))),
    );
    Finding::unless(wrong, blame.step).critical_if(blame.critical)
}

/// Each change as a digest in which a numbered id stands for the content of its record, so that the order
/// in which records were inserted does not count.
fn forms(view: &View, changes: &[Change]) -> Vec<String> {
    let numbers_ids = |tool: &str| match view.tool(tool).map(|tool| &tool.behaviour) {
        Some(Behaviour::Insert { id, .. }) => {
            id.as_ref().is_none_or(|id| Template::literal(id).is_some())
        }
        _ => false,
    };
    let inserts = view
        .so_far()
        .iter()
        .filter_map(Step::call)
        .filter(|call| numbers_ids(&call.tool));
    let inserted: Vec<&Change> = inserts.flat_map(|call| &call.changes).collect();
    let mut stand_ins: HashMap<&str, String> = inserted
        .iter()
        .map(|change| (change.id.as_str(), String::new()))
        .collect();
    for _ in 0..MAX_LINKS {
        stand_ins = inserted
            .iter()
            .map(|change| (change.id.as_str(), form(change, true, &stand_ins)))
            .collect();
    }
    let is_new = |change: &Change| {
        inserted
            .iter()
            .any(|new| new.collection == change.collection && new.id == change.id)
    };
    changes
        .iter()
        .map(|change| form(change, is_new(change), &stand_ins))
        .collect()
}

fn form(change: &Change, is_new: bool, stand_ins: &HashMap<&str, String>) -> String {
    fn rename(value: &mut Value, stand_ins: &HashMap<&str, String>) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| rename(item, stand_ins)),
            Value::Object(fields) => fields
                .values_mut()
                .for_each(|field| rename(field, stand_ins)),
            Value::String(_) => {
                if let Some(stand_in) = as_text(value).and_then(|id| stand_ins.get(id.as_ref())) {
                    *value = stand_in.as_str().into();
                }
            }
            _ => {}
        }
    }
    let mut record = change.after.as_deref().cloned().unwrap_or_default();
    if let (Value::Object(fields), true) = (&mut record, is_new) {
        fields.shift_remove("id");
    }
    rename(&mut record, stand_ins);
    Digest::default()
        .text(&change.collection)
        .text(if is_new { "" } else { &change.id })
        .value(&record)
        .finish()
}
