//! Traces the values that a case seeks in the reply back to the fixtures.

use std::sync::Arc;

use callsheet_core::matcher::Bindings;
use callsheet_core::suite::Behaviour;
use callsheet_core::trace::Response;
use callsheet_core::world::Store;
use callsheet_files::json::as_text;
use callsheet_text::Passage;
use indexmap::IndexMap;
use serde_json::Value;

use super::fact::{Fact, FactUse, number};
use crate::audit::{PlayedCall, Solution};
use crate::derive::edits::sought;
use crate::derive::needs::leaves;

/// Finds the fixture values that a case seeks in the reply. It finds none if the case also seeks
/// something that no tool returned: that is a conclusion, which a changed value might overturn.
pub(super) fn sought_facts(solution: &Solution) -> Vec<Fact> {
    let given = solution.given();
    let (shown, sums) = shown_facts_and_sums(solution);
    let sent: Vec<String> = solution
        .calls()
        .flat_map(|played_call| leaves(&played_call.call.args))
        .collect();
    let mut facts: Vec<Fact> = Vec::new();
    for term in sought(solution.case) {
        if term.starts_with("$created") || given.mentions(&term) {
            continue;
        }
        let term = Passage::new(&term);
        let is_said = |value: &Value| {
            as_text(value).is_some_and(|text| term.mentions(&text) && !given.mentions(&text))
        };
        let holders: Vec<&Fact> = shown.iter().filter(|fact| is_said(&fact.value)).collect();
        if holders.is_empty() {
            let is_said_sum =
                |fact: &&Fact| matches!(fact.used, FactUse::Summed(sum) if is_said(&number(sum)));
            let Some(sum) = sums.iter().find(is_said_sum) else {
                return Vec::new();
            };
            add_once(&mut facts, sum);
        }
        for fact in &holders {
            // Of two records with one value, it is not known which the reply is about.
            let mut alike = holders.iter().filter(|other| other.value == fact.value);
            let is_unique = alike.nth(1).is_none();
            let is_unsent =
                as_text(&fact.value).is_some_and(|text| !sent.contains(&text.into_owned()));
            if is_unique && is_unsent {
                add_once(&mut facts, fact);
            }
        }
    }
    // The other values may be about the listed record that would be removed.
    if facts
        .iter()
        .any(|fact| !matches!(fact.used, FactUse::Listed))
    {
        facts.retain(|fact| !matches!(fact.used, FactUse::Listed));
    }
    facts
}

fn add_once(facts: &mut Vec<Fact>, fact: &Fact) {
    let is_same = |known: &Fact| known.is_of_record(fact) && known.path == fact.path;
    if !facts.iter().any(is_same) {
        facts.push(fact.clone());
    }
}

/// Collects the fixture values that the solution's reads return, each once, and the sums of each read.
fn shown_facts_and_sums(solution: &Solution) -> (Vec<Fact>, Vec<Fact>) {
    let store = Store::new(
        Arc::clone(&solution.suite.setup.fixtures),
        &solution.case.fixtures,
    );
    let mut shown = IndexMap::new();
    let mut sums = Vec::new();
    for read in solution
        .calls()
        .filter(|played_call| !played_call.call.committed)
    {
        let facts = shown_by(solution, &store, read);
        sums.extend(sums_of(&facts));
        for fact in facts {
            let place = (fact.collection.clone(), fact.id.clone(), fact.path.clone());
            shown.insert(place, fact);
        }
    }
    (shown.into_values().collect(), sums)
}

/// Finds the fixture values in a call's result.
fn shown_by(solution: &Solution, store: &Store, played_call: PlayedCall) -> Vec<Fact> {
    let Response::Result(result) = &played_call.call.response else {
        return Vec::new();
    };
    let setup = &solution.suite.setup;
    let returned: indexmap::IndexSet<String> = leaves(result).into_iter().collect();
    let args = played_call.tool.with_defaults(&played_call.call.args);
    let mut records: IndexMap<(&str, String), &Arc<Value>> = IndexMap::new();
    match &played_call.tool.behaviour {
        Behaviour::Find { query, .. } | Behaviour::Get(query) => {
            let bindings = Bindings {
                args: &args,
                user: &solution.case.user,
                now: &setup.now,
            };
            let has_ids = result.get(0).is_some_and(|first| first.get("id").is_some());
            let found = store
                .find(&query.collection, &query.matcher, bindings)
                .into_iter();
            let page = found.filter(|(id, _)| !has_ids || returned.contains(*id));
            records.extend(
                page.map(|(id, record)| ((query.collection.as_str(), id.to_owned()), record)),
            );
        }
        // What a script read is known only by the ids that go in and come out.
        Behaviour::Script(_) => {
            for id in leaves(&args).iter().chain(&returned) {
                let held = |name| Some(((name, id.clone()), store.get(name, id)?));
                records.extend(setup.fixtures.names().filter_map(held));
            }
        }
        _ => {}
    }
    let mut facts = Vec::new();
    for ((collection, id), record) in records {
        let fact = |path, value, used| Fact {
            collection: collection.to_owned(),
            id: id.clone(),
            path,
            value,
            used,
        };
        if result.is_array() && returned.contains(&id) {
            facts.push(fact(Vec::new(), id.as_str().into(), FactUse::Listed));
        }
        for (path, value) in fields(record) {
            if as_text(value).is_some_and(|text| text != id && returned.contains(text.as_ref())) {
                facts.push(fact(path, value.clone(), FactUse::Stated));
            }
        }
    }
    facts
}

/// Lists a record's values with their paths. It does not enter lists, as a merge patch cannot.
fn fields(value: &Value) -> Vec<(Vec<String>, &Value)> {
    let Value::Object(entries) = value else {
        return vec![(Vec::new(), value)];
    };
    let mut found = Vec::new();
    for (key, field) in entries {
        for (mut path, value) in fields(field) {
            path.insert(0, key.clone());
            found.push((path, value));
        }
    }
    found
}

/// Sums each numeric field of one result, and gives the field's first value as a term of that sum.
fn sums_of(facts: &[Fact]) -> Vec<Fact> {
    let mut columns: IndexMap<(&String, &Vec<String>), (&Fact, f64)> = IndexMap::new();
    for fact in facts {
        if let Some(value) = fact.value.as_f64() {
            let (_, sum) = columns
                .entry((&fact.collection, &fact.path))
                .or_insert((fact, 0.0));
            *sum += value;
        }
    }
    columns
        .into_values()
        .map(|(first, sum)| Fact {
            used: FactUse::Summed(sum),
            ..first.clone()
        })
        .collect()
}
