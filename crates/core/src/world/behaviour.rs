//! What each kind of tool does to the store.

use crate::call_failure::CallFailure;
use std::cmp::Ordering;
use std::sync::Arc;

use callsheet_files::json::{as_text, at_path, instant, unpacked};
use serde_json::{Map, Value};

use crate::matcher::{Bindings, Matcher, Template};
use crate::store::Store;
use crate::suite::{Behaviour, Query, Tool};
use crate::trace::{ToolError, Trace};

fn refuse<T>(kind: &str, message: String) -> Result<T, CallFailure> {
    Err(CallFailure::Tool(ToolError::new(kind, message)))
}

pub(super) fn run(
    tool: &Tool,
    store: &mut Store,
    bindings: Bindings,
    so_far: &Trace,
) -> Result<Value, CallFailure> {
    let fill = |template: &Option<Template>| {
        template
            .as_ref()?
            .fill(bindings)
            .filter(|value| !value.is_null())
    };
    match &tool.behaviour {
        Behaviour::Returns(template) => Ok(template.fill(bindings).unwrap_or_default()),
        Behaviour::Find {
            query,
            sort,
            limit,
            offset,
        } => {
            let mut found = store.find(&query.collection, &query.matcher, bindings);
            for key in names(fill(sort)).iter().rev() {
                sort_by(&mut found, key);
            }
            let page = found
                .into_iter()
                .skip(count(fill(offset), "offset")?.unwrap_or(0));
            let fields = names(fill(&query.fields));
            let page = page.take(count(fill(limit), "limit")?.unwrap_or(usize::MAX));
            Ok(page
                .map(|(id, record)| shown(id, record, &fields))
                .collect())
        }
        Behaviour::Get(query) => {
            let (id, record) = only(store, query, bindings)?;
            Ok(shown(&id, &record, &names(fill(&query.fields))))
        }
        Behaviour::Insert { into, id, set } => {
            let mut record = tool.meaningful_args(bindings.args);
            record.extend(fill(set).into_iter().flat_map(fields_of));
            // Only the suite's own `{n}` counts: an argument is always a literal.
            let numbered = id
                .as_ref()
                .and_then(Template::literal)
                .filter(|pattern| pattern.contains("{n}"));
            let given = fill(id)
                .or_else(|| record.get("id").cloned())
                .filter(|_| numbered.is_none());
            let id = given
                .filter(|id| as_text(id).is_some())
                .unwrap_or_else(|| first_free(store, into, numbered.unwrap_or("{n}")));
            let key = as_text(&id).unwrap_or_default().into_owned();
            if store.get(into, &key).is_some() {
                return refuse(
                    ToolError::CONFLICT,
                    format!("{into} already has a record with this id"),
                );
            }
            record.shift_insert(0, "id".to_owned(), id);
            store.write(into, &key, Some(record.clone().into()));
            Ok(record.into())
        }
        Behaviour::Update { query, set } => {
            let (id, old) = only(store, query, bindings)?;
            let mut record = fields_of(old.as_ref().clone());
            let changes = set.fill(bindings).into_iter().flat_map(fields_of);
            record.extend(
                changes.filter(|(field, _)| field != "id" && !tool.is_idempotency_key(field)),
            );
            let result = shown(&id, &record.clone().into(), &[]);
            store.write(&query.collection, &id, Some(record.into()));
            Ok(result)
        }
        Behaviour::Delete(query) => {
            let (id, record) = only(store, query, bindings)?;
            store.write(&query.collection, &id, None);
            Ok(shown(&id, &record, &[]))
        }
        Behaviour::Todo(()) => Err(CallFailure::Suite(tool.unfinished().unwrap_or_default())),
        Behaviour::Script(script) => script.call(&tool.name, store, bindings),
        Behaviour::Recorded(collection) => recorded(tool, store, collection, bindings, so_far),
    }
}

/// The nth call with these arguments gets the nth recording of it, or the last. One with no `args` fits any.
fn recorded(
    tool: &Tool,
    store: &Store,
    collection: &str,
    bindings: Bindings,
    so_far: &Trace,
) -> Result<Value, CallFailure> {
    let fits = |args: &Value| tool.with_defaults(&unpacked(args.clone())) == *bindings.args;
    let mut recordings = store.find(collection, &Matcher::default(), bindings);
    recordings
        .retain(|(_, record)| record["tool"] == *tool.name && record.get("args").is_none_or(fits));
    let repeats = so_far
        .calls()
        .filter(|call| call.ran && call.tool == tool.name && fits(&call.args))
        .count();
    match recordings.get(repeats).or(recordings.last()) {
        Some((_, record)) => Ok(unpacked(record["result"].clone())),
        None => refuse(
            ToolError::NOT_FOUND,
            "no result was recorded for these arguments".to_owned(),
        ),
    }
}

/// The errors repeat no argument, or an id that the agent made up would come back as a fact from a tool.
fn only(
    store: &Store,
    query: &Query,
    bindings: Bindings,
) -> Result<(String, Arc<Value>), CallFailure> {
    let collection = &query.collection;
    match store.find(collection, &query.matcher, bindings).as_slice() {
        [(id, record)] => Ok(((*id).to_owned(), Arc::clone(record))),
        [] => refuse(
            ToolError::NOT_FOUND,
            format!("no record in {collection} matches"),
        ),
        several => refuse(
            ToolError::AMBIGUOUS,
            format!("{} records in {collection} match", several.len()),
        ),
    }
}

fn first_free(store: &Store, collection: &str, pattern: &str) -> Value {
    let ids = (1u64..).map(|n| pattern.replace("{n}", &n.to_string()));
    ids.into_iter()
        .find(|id| !store.is_taken(collection, id))
        .into()
}

/// A record as the agent gets it: with its id, even if the fixture has that only as a key.
fn shown(id: &str, record: &Value, fields: &[String]) -> Value {
    let mut record = fields_of(record.clone());
    if !record.contains_key("id") {
        record.shift_insert(0, "id".to_owned(), id.into());
    }
    record.retain(|field, _| fields.is_empty() || fields.contains(field));
    record.into()
}

fn fields_of(value: Value) -> Map<String, Value> {
    if let Value::Object(fields) = value {
        fields
    } else {
        Map::new()
    }
}

fn names(value: Option<Value>) -> Vec<String> {
    match value {
        Some(Value::Array(items)) => items
            .into_iter()
            .flat_map(|item| names(Some(item)))
            .collect(),
        Some(Value::String(text)) => text.split(',').map(|name| name.trim().to_owned()).collect(),
        _ => Vec::new(),
    }
}

fn count(value: Option<Value>, what: &str) -> Result<Option<usize>, CallFailure> {
    match value.as_ref().map(|value| as_text(value)?.parse().ok()) {
        Some(None) => refuse(
            ToolError::INVALID_ARGUMENTS,
            format!("the {what} must be a whole number, 0 or more"),
        ),
        count => Ok(count.flatten()),
    }
}

/// What a field sorts as. Unlike kinds keep this order, so that the order is total.
#[derive(PartialEq, PartialOrd)]
enum SortKey {
    Flag(bool),
    Number(f64),
    Time(jiff::Timestamp),
    Text(String),
}

/// `-field` descends. Records without the field come last either way.
fn sort_by(records: &mut Vec<(&str, &Arc<Value>)>, key: &str) {
    let (field, descending) = key
        .strip_prefix('-')
        .map_or((key, false), |field| (field, true));
    let sort_key = |id: &str, record: &Value| match at_path(record, field) {
        Some(Value::Bool(flag)) => Some(SortKey::Flag(*flag)),
        Some(Value::Number(number)) => number.as_f64().map(SortKey::Number),
        Some(Value::String(text)) => {
            Some(instant(text).map_or_else(|| SortKey::Text(text.to_lowercase()), SortKey::Time))
        }
        _ => (field == "id").then(|| SortKey::Text(id.to_lowercase())),
    };
    let mut keyed: Vec<_> = records
        .drain(..)
        .map(|(id, record)| (sort_key(id, record), (id, record)))
        .collect();
    keyed.sort_by(|(left, _), (right, _)| {
        let (first, second) = if descending {
            (right, left)
        } else {
            (left, right)
        };
        left.is_none()
            .cmp(&right.is_none())
            .then(first.partial_cmp(second).unwrap_or(Ordering::Equal))
    });
    records.extend(keyed.into_iter().map(|(_, record)| record));
}
