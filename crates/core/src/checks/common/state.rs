//! What the checks on the world's end state share.

use std::collections::HashMap;

use serde_json::Value;

use super::view::TrialView;
use super::write_accounts::StateMatch;
use crate::trace::{Change, ChangeKind};
use crate::verdict::Detail;

/// The calls that made changes which the check did not expect.
#[derive(Default)]
pub(crate) struct WrongWrites {
    /// The index in the trace of the first of them.
    pub first_step: Option<usize>,
    /// Whether one of them is a call of a `critical` tool.
    pub any_critical: bool,
}

/// Notes for each write in view how well the state that it left was expected.
///
/// `pairing` says, for each of the `actual` changes, which expected one it is. `is_of_expected_kind` says
/// whether a change of that kind was expected in that collection at all.
pub(crate) fn account_for_writes(
    view: &TrialView,
    actual: &[Change],
    pairing: &[Option<usize>],
    is_of_expected_kind: impl Fn(&Change) -> bool,
) -> WrongWrites {
    let mut by_record: HashMap<(&str, &str), StateMatch> = HashMap::new();
    for (change, paired) in actual.iter().zip(pairing) {
        let fit = match paired {
            Some(_) => StateMatch::Expected,
            None if is_of_expected_kind(change) => StateMatch::Different,
            None => StateMatch::Unexpected,
        };
        by_record.insert((&change.collection, &change.id), fit);
    }
    let mut accounts = view.writes.borrow_mut();
    let mut wrong = WrongWrites::default();
    for (step, call) in view.commits() {
        let fits = call
            .changes
            .iter()
            .filter_map(|change| by_record.get(&(&*change.collection, &*change.id)));
        let Some(&worst) = fits.min() else { continue };
        // Of a turn's check and the whole trial's, one that expects the write is enough.
        let noted = accounts.by_state.entry(step).or_insert(worst);
        *noted = worst.max(*noted);
        if worst != StateMatch::Expected {
            wrong.first_step.get_or_insert(step);
            wrong.any_critical |= view.is_critical(call);
        }
    }
    wrong
}

/// The changes that are paired with no expected one.
pub(crate) fn unpaired<'a>(changes: &'a [Change], pairing: &[Option<usize>]) -> Vec<&'a Change> {
    let mut unpaired = Vec::new();
    for (change, paired) in changes.iter().zip(pairing) {
        if paired.is_none() {
            unpaired.push(change);
        }
    }
    unpaired
}

/// A change in words, such as "invoices INV-1 was created".
pub(crate) fn describe(change: &Change) -> String {
    format!(
        "{} {} was {}",
        change.collection,
        change.id,
        ChangeKind::of(change).name()
    )
}

/// The detail of a mismatch in the record that a change is of.
pub(crate) fn record_detail(cause: &'static str, change: &Change) -> Detail {
    Detail::new(cause)
        .collection(&change.collection)
        .record(&change.id)
}

/// The dotted paths of the fields in which two records differ, apart from those that `ignored` names.
pub(crate) fn differing_fields(before: &Value, after: &Value, ignored: &Value) -> Vec<String> {
    let (Value::Object(old), Value::Object(new)) = (before, after) else {
        return Vec::new();
    };
    let added = new.keys().filter(|field| !old.contains_key(*field));
    let mut paths = Vec::new();
    for field in old.keys().chain(added) {
        if old.get(field) == new.get(field) {
            continue;
        }
        match ignored.get(field) {
            None => paths.push(field.clone()),
            // A map of operators is about the whole field, and a plain map only about the keys that it has.
            Some(inner @ Value::Object(keys)) if !keys.keys().any(|key| key.starts_with('$')) => {
                for below in differing_fields(&before[field], &after[field], inner) {
                    paths.push(format!("{field}.{below}"));
                }
            }
            Some(_) => {}
        }
    }
    paths
}
