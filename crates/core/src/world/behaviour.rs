//! What each kind of tool does to the store.

use super::recorded::{self, RecordingChoice};
use super::sorting::sort_by;
use crate::call_failure::CallFailure;
use std::sync::Arc;

use callsheet_files::json::as_text;
use serde_json::{Map, Value};

use crate::matcher::{Bindings, Template};
use crate::store::Store;
use crate::suite::{Behaviour, Query, Tool};
use crate::trace::ToolError;

fn refuse<T>(kind: &str, message: String) -> Result<T, CallFailure> {
    Err(CallFailure::Tool(ToolError::new(kind, message)))
}

/// Runs a tool's behaviour. Its writes stay pending in `store`.
pub(super) fn run(
    tool: &Tool,
    store: &mut Store,
    bindings: Bindings,
    recording: &RecordingChoice,
) -> Result<Value, CallFailure> {
    let fill = |template| filled(template, bindings);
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
            let (id, record) = single_match(store, query, bindings)?;
            Ok(shown(&id, &record, &names(fill(&query.fields))))
        }
        Behaviour::Insert { into, id, set } => insert(tool, store, into, id, set, bindings),
        Behaviour::Update { query, set } => {
            let (id, old) = single_match(store, query, bindings)?;
            let mut record = fields_of(old.as_ref().clone());
            for (field, value) in fields_of(set.fill(bindings).unwrap_or_default()) {
                if field != "id" && !tool.is_idempotency_key(&field) {
                    record.insert(field, value);
                }
            }
            let result = shown(&id, &record.clone().into(), &[]);
            store.write(&query.collection, &id, Some(record.into()));
            Ok(result)
        }
        Behaviour::Delete(query) => {
            let (id, record) = single_match(store, query, bindings)?;
            store.write(&query.collection, &id, None);
            Ok(shown(&id, &record, &[]))
        }
        Behaviour::Todo(()) => Err(CallFailure::Suite(tool.unfinished().unwrap_or_default())),
        Behaviour::Live(()) => Err(CallFailure::Suite(format!(
            "`{}` is live, so only the agent's own tool can answer it, but the call came to the world: \
             give it a behaviour in place of `live: true` ({})",
            tool.name, tool.at
        ))),
        Behaviour::Script(script) => script.call(&tool.name, store, bindings),
        Behaviour::Recorded(collection) => {
            recorded::answer(tool, store, collection, bindings, recording)
        }
    }
}

/// The value of an optional template, unless that is null.
fn filled(template: &Option<Template>, bindings: Bindings) -> Option<Value> {
    let value = template.as_ref()?.fill(bindings)?;
    (!value.is_null()).then_some(value)
}

/// Adds a record of the call's arguments and the fields in `set`.
fn insert(
    tool: &Tool,
    store: &mut Store,
    collection: &str,
    id: &Option<Template>,
    set: &Option<Template>,
    bindings: Bindings,
) -> Result<Value, CallFailure> {
    let mut record = tool.meaningful_args(bindings.args);
    record.extend(fields_of(filled(set, bindings).unwrap_or_default()));
    let given_id = filled(id, bindings).or_else(|| record.get("id").cloned());
    // Only the suite's own `{n}` is numbered: an argument is always a literal.
    let id = match (id.as_ref().and_then(Template::literal), given_id) {
        (Some(pattern), _) if pattern.contains("{n}") => {
            store.first_free_id(collection, pattern).into()
        }
        (_, Some(id)) if as_text(&id).is_some() => id,
        _ => store.first_free_id(collection, "{n}").into(),
    };
    let key = as_text(&id).unwrap_or_default().into_owned();
    if store.get(collection, &key).is_some() {
        return refuse(
            ToolError::CONFLICT,
            format!("{collection} already has a record with this id"),
        );
    }
    record.shift_insert(0, "id".to_owned(), id);
    store.write(collection, &key, Some(record.clone().into()));
    Ok(record.into())
}

/// Finds the one record that a query matches.
///
/// The errors repeat no argument, or an id that the agent made up would come back as a fact from a tool.
fn single_match(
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

/// Reads field names from a list, or from text with commas.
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

/// Reads a search's limit or offset, which may come from the agent.
fn count(value: Option<Value>, what: &str) -> Result<Option<usize>, CallFailure> {
    let Some(value) = value else {
        return Ok(None);
    };
    match as_text(&value).and_then(|text| text.parse().ok()) {
        Some(count) => Ok(Some(count)),
        None => refuse(
            ToolError::INVALID_ARGUMENTS,
            format!("the {what} must be a whole number, 0 or more"),
        ),
    }
}
