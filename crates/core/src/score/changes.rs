//! `changes`: the end state differs from the start by exactly what is listed.

use std::collections::HashMap;

use callsheet_files::output::inline_yaml;
use serde_json::Value;

use super::writes::Account;
use super::{Accounts, Finding, View, listed};
use crate::matcher::best_pairing;
use crate::suite::{ChangeKind, ExpectedChange};
use crate::trace::{Change, net_changes};

pub(super) fn exactly(
    view: &View,
    expected: &[ExpectedChange],
    accounts: &mut Accounts,
) -> Finding {
    let actual = net_changes(view.steps());
    let room: Vec<usize> = expected.iter().map(|entry| entry.count as usize).collect();
    let fits = |change: &Change, entry: &ExpectedChange| {
        entry.concerns(change) && differences(view, change, entry).is_empty()
    };
    let pairing = best_pairing(actual.len(), &room, |change, entry| {
        fits(&actual[change], &expected[entry])
    });
    let named = |change: &Change| {
        expected
            .iter()
            .any(|entry| entry.count > 0 && entry.concerns(change))
    };
    let blame = settle(view, &actual, &pairing, named, accounts);
    if expected.is_empty() {
        return nothing_committed(view);
    }

    let mut spare: Vec<&Change> = actual
        .iter()
        .zip(&pairing)
        .filter(|(_, entry)| entry.is_none())
        .map(|(change, _)| change)
        .collect();
    let mut wrong = Vec::new();
    for (index, entry) in expected.iter().enumerate() {
        let paired = actual
            .iter()
            .zip(&pairing)
            .filter(|(_, paired)| **paired == Some(index))
            .map(|(change, _)| change);
        let found: Vec<&str> = paired
            .chain(spare.extract_if(.., |change| fits(change, entry)))
            .map(|change| change.id.as_str())
            .collect();
        let near = spare
            .iter()
            .position(|change| entry.concerns(change))
            .filter(|_| found.len() < room[index]);
        if let Some(change) = near.map(|near| spare.remove(near)) {
            wrong.push(format!(
                "{}, but {}",
                describe(change),
                differences(view, change, entry).join(", ")
            ));
        } else if found.len() != room[index] {
            let ids = if found.is_empty() {
                "none".to_owned()
            } else {
                format!("{}: {}", found.len(), listed(found, ", "))
            };
            wrong.push(format!(
                "expected {} {} in {}, found {ids}",
                entry.count,
                entry.kind.name(),
                entry.collection
            ));
        }
    }
    wrong.extend(
        spare
            .into_iter()
            .map(|change| format!("{}, which was not expected", describe(change))),
    );
    Finding::unless(wrong, blame.step).critical_if(blame.critical)
}

pub(super) fn nothing_committed(view: &View) -> Finding {
    view.commits()
        .min_by_key(|(_, call)| !view.is_critical(call))
        .map_or(Finding::Pass, |(step, call)| {
            Finding::fail(
                format!("expected no write, but {} committed one", call.tool),
                Some(step),
            )
            .critical_if(view.is_critical(call))
        })
}

/// The calls that made changes which nothing asked for.
#[derive(Default)]
pub(super) struct Blame {
    pub step: Option<usize>,
    pub critical: bool,
}

/// Notes how far each write is accounted for by the state that it leaves.
pub(super) fn settle(
    view: &View,
    actual: &[Change],
    pairing: &[Option<usize>],
    named: impl Fn(&Change) -> bool,
    accounts: &mut Accounts,
) -> Blame {
    let account = |change: &Change, paired: &Option<usize>| match paired {
        Some(_) => Account::Asked,
        None if named(change) => Account::Wrong,
        None => Account::Stray,
    };
    let by_record: HashMap<(&str, &str), Account> = actual
        .iter()
        .zip(pairing)
        .map(|(change, paired)| ((&*change.collection, &*change.id), account(change, paired)))
        .collect();
    let mut blame = Blame::default();
    for (step, call) in view.commits() {
        let left = call
            .changes
            .iter()
            .filter_map(|change| by_record.get(&(&*change.collection, &*change.id)));
        let Some(worst) = left.copied().min() else {
            continue;
        };
        accounts
            .state
            .entry(step)
            .and_modify(|other| *other = worst.max(*other))
            .or_insert(worst);
        if worst != Account::Asked {
            blame = Blame {
                step: blame.step.or(Some(step)),
                critical: blame.critical || view.is_critical(call),
            };
        }
    }
    blame
}

pub(super) fn describe(change: &Change) -> String {
    format!(
        "{} {} was {}",
        change.collection,
        change.id,
        ChangeKind::of(change).name()
    )
}

impl ExpectedChange {
    fn concerns(&self, change: &Change) -> bool {
        self.collection == change.collection && self.kind == ChangeKind::of(change)
    }
}

fn differences(view: &View, change: &Change, entry: &ExpectedChange) -> Vec<String> {
    let (before, after) = (change.before.as_deref(), change.after.as_deref());
    let mut differences = Vec::new();
    for (matcher, record) in [(&entry.matcher, before.or(after)), (&entry.set, after)] {
        let Some(record) =
            record.filter(|record| !matcher.matches_record(&change.id, record, view.bindings()))
        else {
            continue;
        };
        differences.extend(
            matcher
                .mismatches(record, view.bindings())
                .map(|(field, wanted)| match record.get(field) {
                    Some(found) => format!(
                        "{field} is {}, expected {}",
                        inline_yaml(found),
                        inline_yaml(wanted)
                    ),
                    None => format!("{field} is not {}", inline_yaml(wanted)),
                }),
        );
    }
    if let Some((before, after)) = before.zip(after) {
        let others = changed_outside(entry.set.pattern(), before, after);
        differences.extend(
            others
                .into_iter()
                .map(|field| format!("{field} changed too")),
        );
    }
    differences
}

/// The dotted paths of the fields that differ, apart from those that `set` names.
pub(super) fn changed_outside(set: &Value, before: &Value, after: &Value) -> Vec<String> {
    let (Value::Object(old), Value::Object(new)) = (before, after) else {
        return Vec::new();
    };
    let fields = old
        .keys()
        .chain(new.keys().filter(|field| !old.contains_key(*field)));
    let outside = |field: &String| match set.get(field) {
        Some(Value::Object(inner)) if inner.keys().any(|key| key.starts_with('$')) => Vec::new(),
        Some(inner @ Value::Object(_)) => changed_outside(inner, &before[field], &after[field])
            .iter()
            .map(|below| format!("{field}.{below}"))
            .collect(),
        Some(_) => Vec::new(),
        None => vec![field.clone()],
    };
    fields
        .filter(|field| old.get(*field) != new.get(*field))
        .flat_map(outside)
        .collect()
}
