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

use super::values::number;
use crate::audit::{Made, Solution};
use crate::derive::draft::sought;
use crate::derive::needs::leaves;

#[derive(Clone)]
pub(super) struct Fact {
    pub collection: String,
    pub id: String,
    /// The keys that lead to it in the record.
    pub path: Vec<String>,
    pub value: Value,
    pub used: Use,
}

/// What the reply makes of a fact.
#[derive(Clone, Copy)]
pub(super) enum Use {
    Stated,
    /// It is one term of this sum.
    Summed(f64),
    /// It is the id of a record in a list.
    Listed,
}

impl Fact {
    pub fn is_of_record(&self, other: &Self) -> bool {
        self.collection == other.collection && self.id == other.id
    }
}

/// None if the case also seeks something that no tool returned: that is a conclusion, which a changed
/// value might overturn.
pub(super) fn facts(solution: &Solution) -> Vec<Fact> {
    let given = solution.given();
    let store = Store::new(
        Arc::clone(&solution.suite.setup.fixtures),
        &solution.case.fixtures,
    );
    let mut shown: IndexMap<(String, String, Vec<String>), Fact> = IndexMap::new();
    let mut sums = Vec::new();
    for made in solution.calls().filter(|made| !made.call.committed) {
        let facts = shown_by(solution, &store, made);
        sums.extend(sums_of(&facts));
        shown.extend(facts.into_iter().map(|fact| {
            (
                (fact.collection.clone(), fact.id.clone(), fact.path.clone()),
                fact,
            )
        }));
    }
    let sent: Vec<String> = solution
        .calls()
        .flat_map(|made| leaves(&made.call.args))
        .collect();
    let mut facts: Vec<Fact> = Vec::new();
    for term in sought(solution.case)
        .iter()
        .filter(|term| !term.starts_with("$created") && !given.mentions(term))
    {
        let term = Passage::new(term);
        let is_said = |value: &Value| {
            as_text(value).is_some_and(|text| term.mentions(&text) && !given.mentions(&text))
        };
        let holders: Vec<&Fact> = shown.values().filter(|fact| is_said(&fact.value)).collect();
        let sum = sums
            .iter()
            .find(|fact| matches!(fact.used, Use::Summed(sum) if is_said(&number(sum))));
        if holders.is_empty() && sum.is_none() {
            return Vec::new();
        }
        // Of two records with one value, it is not known which the reply is about.
        let is_alone = |fact: &&&Fact| {
            holders
                .iter()
                .filter(|other| other.value == fact.value)
                .nth(1)
                .is_none()
        };
        let is_unsent = |fact: &&Fact| {
            as_text(&fact.value).is_some_and(|text| !sent.contains(&text.into_owned()))
        };
        for fact in holders
            .iter()
            .filter(is_alone)
            .copied()
            .filter(is_unsent)
            .chain(sum.filter(|_| holders.is_empty()))
        {
            if !facts
                .iter()
                .any(|known| known.is_of_record(fact) && known.path == fact.path)
            {
                facts.push(fact.clone());
            }
        }
    }
    // The other values may be about the record that would go.
    if facts.iter().any(|fact| !matches!(fact.used, Use::Listed)) {
        facts.retain(|fact| !matches!(fact.used, Use::Listed));
    }
    facts
}

/// The fixture values in a call's result.
fn shown_by(solution: &Solution, store: &Store, made: Made) -> Vec<Fact> {
    let Response::Result(result) = &made.call.response else {
        return Vec::new();
    };
    let setup = &solution.suite.setup;
    let returned: indexmap::IndexSet<String> = leaves(result).into_iter().collect();
    let args = made.tool.with_defaults(&made.call.args);
    let mut records: IndexMap<(&str, String), &Arc<Value>> = IndexMap::new();
    match &made.tool.behaviour {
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
        facts.extend(
            (result.is_array() && returned.contains(&id))
                .then(|| fact(Vec::new(), id.as_str().into(), Use::Listed)),
        );
        for (path, value) in fields(record) {
            if as_text(value).is_some_and(|text| text != id && returned.contains(text.as_ref())) {
                facts.push(fact(path, value.clone(), Use::Stated));
            }
        }
    }
    facts
}

/// The values that a merge patch can reach, which those in a list are not.
fn fields(value: &Value) -> Vec<(Vec<String>, &Value)> {
    let Value::Object(entries) = value else {
        return vec![(Vec::new(), value)];
    };
    let mut found = Vec::new();
    for (key, field) in entries {
        found.extend(
            fields(field)
                .into_iter()
                .map(|(path, value)| ([vec![key.clone()], path].concat(), value)),
        );
    }
    found
}

/// For each numeric field of one result, its first value as a term of their sum.
fn sums_of(facts: &[Fact]) -> Vec<Fact> {
    let mut columns: IndexMap<(&String, &Vec<String>), (&Fact, f64)> = IndexMap::new();
    for (fact, value) in facts
        .iter()
        .filter_map(|fact| Some((fact, fact.value.as_f64()?)))
    {
        columns
            .entry((&fact.collection, &fact.path))
            .or_insert((fact, 0.0))
            .1 += value;
    }
    columns
        .into_values()
        .map(|(first, sum)| Fact {
            used: Use::Summed(sum),
            ..first.clone()
        })
        .collect()
}
