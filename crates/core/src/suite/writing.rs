//! Writes a case back in the format that users write. Its digest is of this form.

use callsheet_files::json::normalised;
use serde_json::{Map, Value, json};

use super::case::{Case, CaseSource, Conversation};
use crate::checks::Check;

/// The keys of a case that say what the agent meets. The others label the case or say what is expected.
const TASK_KEYS: [&str; 9] = [
    "user",
    "history",
    "input",
    "turns",
    "simulate",
    "variations",
    "fixtures",
    "faults",
    "approvals",
];

impl Case {
    /// The case as a user would write it, in one fixed spelling. Reading this back gives the same case.
    pub fn to_value(&self) -> Value {
        normalised(Value::Object(self.keys_with(&self.checks)))
    }

    /// The part of the case that the agent meets.
    pub fn task(&self) -> Value {
        let mut keys = self.keys_with(&[]);
        keys.retain(|key, _| TASK_KEYS.contains(&key.as_str()));
        Value::Object(keys)
    }

    fn keys_with(&self, checks: &[Check]) -> Map<String, Value> {
        // Every field is named, so that the compiler stops a new one from missing the digest.
        let Self {
            id,
            parent,
            category,
            feature,
            source,
            draft,
            tags,
            critical,
            known_failure,
            repeats,
            user,
            roles: _,
            history,
            conversation,
            has_structured_input: _,
            variations,
            fixtures,
            faults,
            approvals,
            checks: _,
            max_retries,
            on_denied,
            grounded_in,
            reference,
            metadata,
            takes_defaults,
            file: _,
            line: _,
            reference_trace: _,
        } = self;
        let mut map = Map::new();
        put(&mut map, "id", json!(id));
        put(&mut map, "parent", json!(parent));
        if !takes_defaults {
            map.insert("defaults".to_owned(), json!(false));
        }
        put(&mut map, "draft", json!(draft));
        put(&mut map, "category", json!(category));
        put(&mut map, "feature", json!(feature));
        put(&mut map, "source", json!(source.map(CaseSource::name)));
        put(&mut map, "tags", json!(tags));
        put(&mut map, "critical", json!(critical));
        put(&mut map, "known_failure", json!(known_failure));
        put(&mut map, "repeats", json!(repeats));
        put(&mut map, "user", Value::clone(user));
        put(&mut map, "history", json!(history));
        match (conversation, self.structured_input()) {
            (_, Some(input)) => put(&mut map, "input", input),
            (Conversation::Turns(turns), _) => put_turns(&mut map, turns, checks),
            (Conversation::Simulated(simulation), _) => {
                put(&mut map, "simulate", json!(simulation))
            }
        }
        put(
            &mut map,
            "variations",
            variations
                .iter()
                .map(|turns| variation_value(turns))
                .collect(),
        );
        put(&mut map, "fixtures", Value::clone(fixtures));
        put(&mut map, "faults", json!(faults));
        put(&mut map, "approvals", json!(approvals));
        put_checks(&mut map, checks, None);
        put(&mut map, "max_retries", json!(max_retries));
        put(&mut map, "on_denied", json!(on_denied));
        put(&mut map, "grounded_in", json!(grounded_in));
        put(&mut map, "reference", json!(reference));
        put(&mut map, "metadata", Value::clone(metadata));
        map
    }
}

/// A turn with no checks of its own is written as text, and a lone one of those as `input`.
fn put_turns(map: &mut Map<String, Value>, turns: &[String], checks: &[Check]) {
    let mut values = Vec::new();
    for (index, say) in turns.iter().enumerate() {
        let mut turn = Map::new();
        turn.insert("say".to_owned(), json!(say));
        put_checks(&mut turn, checks, Some(index));
        values.push(if turn.len() == 1 {
            json!(say)
        } else {
            Value::Object(turn)
        });
    }
    match values.as_mut_slice() {
        [only @ Value::String(_)] => put(map, "input", only.take()),
        _ => put(map, "turns", Value::Array(values)),
    }
}

fn variation_value(turns: &[String]) -> Value {
    match turns {
        [only] => json!(only),
        several => json!(several),
    }
}

fn put_checks(map: &mut Map<String, Value>, checks: &[Check], turn: Option<usize>) {
    for check in checks.iter().filter(|check| check.turn == turn) {
        check.write_into(map);
    }
}

/// Leaves out what is unset, so that a key added in a later release changes no digest.
fn put(map: &mut Map<String, Value>, key: &str, value: Value) {
    let is_unset = match &value {
        Value::Null | Value::Bool(false) => true,
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        _ => false,
    };
    if !is_unset {
        map.insert(key.to_owned(), value);
    }
}
