//! What the checks on the world's end state share.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::failed_writes::lost_write;
use super::finding::{Finding, Mismatch};
use super::view::TrialView;
use super::write_accounts::StateMatch;
use crate::tool::Tool;
use crate::trace::{Call, Change, ChangeKind};
use crate::verdict::Detail;

/// The collection of a write that leaves no state is this, followed by its tool's name.
const STATELESS: &str = "\0";

/// What a committed call did. A write that leaves no state, such as an e-mail, counts as a new record of its
/// arguments, so that it can be compared as other writes are.
pub(crate) fn effects<'a>(view: &TrialView, step: usize, call: &'a Call) -> Cow<'a, [Change]> {
    let (Some(tool), []) = (view.tool(&call.tool), call.changes.as_slice()) else {
        return Cow::Borrowed(&call.changes);
    };
    let mut args = tool.meaningful_args(&call.args);
    args.retain(|_, value| !value.is_null());
    Cow::Owned(vec![Change {
        collection: format!("{STATELESS}{}", tool.name),
        id: step.to_string(),
        before: None,
        after: Some(Arc::new(args.into())),
    }])
}

/// The tool's name, if a change stands for a write that leaves no state.
pub(crate) fn stateless_tool(change: &Change) -> Option<&str> {
    change.collection.strip_prefix(STATELESS)
}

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
        if hides_changes_of_mock(view, call) {
            continue;
        }
        let effects = effects(view, step, call);
        let fits = effects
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

/// Whether a write happened outside the world, though its tool has a mock that would have changed records.
fn hides_changes_of_mock(view: &TrialView, call: &Call) -> bool {
    call.changes_unseen && !view.tool(&call.tool).is_some_and(Tool::is_live)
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
    if let Some(tool) = stateless_tool(change) {
        return format!("{tool} was called");
    }
    format!(
        "{} {} was {}",
        change.collection,
        change.id,
        ChangeKind::of(change).name()
    )
}

/// The detail of a mismatch in the record that a change is of.
pub(crate) fn record_detail(cause: &'static str, change: &Change) -> Detail {
    if let Some(tool) = stateless_tool(change) {
        return Detail::new(cause).tool(tool);
    }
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

/// The finding of a `changes` check. A write that only the recording made leaves the end state unknown, unless
/// a critical write is wrong anyway. So does one outside the world, which `unseen` then tells of.
pub(crate) fn state_finding(
    view: &TrialView,
    mismatches: Vec<Mismatch>,
    wrong: WrongWrites,
    unseen: Option<Finding>,
) -> Finding {
    if !wrong.any_critical
        && let Some(undecided) = lost_write(view, |_| true, false).or(unseen)
    {
        return undecided;
    }
    Finding::from_mismatches(mismatches, wrong.first_step, wrong.any_critical)
}
