//! `fixtures/`, and the patches that cases make to it.

use std::collections::HashSet;
use std::path::Path;

use callsheet_files::input::{self, Item, Key, Problem, Problems, Shape};
use callsheet_files::json::{as_text, normalise};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::layout::{Layout, NOTE_ENDINGS};
use crate::fixtures::Fixtures;
use crate::suite_parts::SuiteParts;

const RECORD_KEYS: &[Key] = &[
    Key::new("id", Shape::Text).required(),
    Key::new("*", Shape::Any),
];

/// The shape of a file in `fixtures`: by collection, a list of records or a map of them by id.
pub const FIXTURES_FILE: Shape = Shape::OpenMap(&Shape::Either(&[
    Shape::List(&Shape::Map(&[RECORD_KEYS])),
    Shape::OpenMap(&Shape::OBJECT),
]));

/// A collection's records, each with its id.
type Records = Vec<(String, Value)>;

pub(super) fn read(layout: &Layout, problems: &mut Problems) -> Fixtures {
    let mut fixtures = Fixtures::default();
    for (path, name) in layout.files_in("fixtures", problems) {
        for (collection, records) in read_file(&path, &name, problems) {
            for id in fixtures.add(&collection, records) {
                let message =
                    format!("`{collection}` already has a record `{id}` from another file");
                problems.push(Problem::in_file(&name, message));
            }
        }
    }
    fixtures
}

/// The collections in one file, by name.
fn read_file(path: &Path, name: &str, problems: &mut Problems) -> Vec<(String, Records)> {
    let ending = input::extension(path);
    if NOTE_ENDINGS.contains(&ending.as_str()) {
        return Vec::new();
    }
    if !["json", "yaml", "yml"].contains(&ending.as_str()) {
        problems.push(Problem::in_file(
            name,
            "a fixture must be a .json or .yaml file",
        ));
        return Vec::new();
    }
    // JSON fixtures are the large ones, so lines are worked out only for a file that has a problem.
    if ending == "json"
        && let Ok(text) = input::read_text(path, name)
        && let Some(collections) = read_sound_json(&text)
    {
        return collections;
    }
    let collections = input::read_document(path, name, problems, |file| {
        let mut collections = Vec::new();
        for collection in file.entries().unwrap_or_default() {
            collections.push((
                collection.key.to_owned(),
                read_records(collection, &json!({})),
            ));
        }
        collections
    });
    collections.unwrap_or_default()
}

/// Reads a JSON file quickly, or gives `None` if it has any problem.
fn read_sound_json(text: &str) -> Option<Vec<(String, Records)>> {
    let mut collections: Vec<(String, Records)> = Vec::new();
    let mut names = HashSet::new();
    for (name, raw) in input::json::pairs::<&RawValue>(text)? {
        if !names.insert(name.clone()) {
            return None;
        }
        collections.push((name, read_sound_records(raw.get())?));
    }
    Some(collections)
}

fn read_sound_records(text: &str) -> Option<Records> {
    let mut records = Records::new();
    if let Ok(list) = serde_json::from_str::<Vec<Value>>(text) {
        for record in list {
            records.push((as_text(record.get("id")?)?.into_owned(), record));
        }
    } else {
        records = input::json::pairs(text)?;
    }
    let mut ids = HashSet::new();
    for (id, record) in &mut records {
        if !record.is_object() || !ids.insert(id.as_str()) {
            return None;
        }
        normalise(record);
    }
    Some(records)
}

/// Reads a list of records with an `id`, or a map by id. A record that is left empty becomes `if_empty`.
fn read_records(collection: Item, if_empty: &Value) -> Records {
    let items = if collection.is_list() {
        collection.list()
    } else if collection.is_map() || collection.is_null() {
        collection.entries().unwrap_or_default()
    } else {
        return collection
            .expected("a list of records with an `id`, or a map by id")
            .unwrap_or_default();
    };
    let mut ids = HashSet::new();
    let mut records = Records::new();
    for item in items {
        let Some((id, record)) = read_record(item, collection, if_empty) else {
            continue;
        };
        if ids.insert(id.clone()) {
            records.push((id, record));
        } else {
            item.problem(format!(
                "`{}` has two records with the id `{id}`",
                collection.key
            ));
        }
    }
    records
}

fn read_record(item: Item, collection: Item, if_empty: &Value) -> Option<(String, Value)> {
    let id_field = item.entries()?.into_iter().find(|field| field.key == "id");
    let id = if collection.is_map() {
        item.key.to_owned()
    } else if let Some(field) = id_field {
        field.text()?
    } else {
        item.problem(format!("this record of `{}` has no `id`", collection.key));
        return None;
    };
    let mut record = if item.is_null() {
        if_empty.clone()
    } else {
        item.value()
    };
    // The id 1.10 is not the number 1.1.
    if let Some(typed) = id_field.and_then(Item::scalar)
        && as_text(&record["id"]).as_deref() != Some(typed)
    {
        record["id"] = typed.into();
    }
    Some((id, record))
}

/// Reads a case's `fixtures`, as a map by collection and id. A null record is one to remove.
pub(super) fn read_patch(item: Item, parts: Option<&SuiteParts>) -> Value {
    let mut patch = Map::new();
    for collection in item.entries().unwrap_or_default() {
        if let Some(parts) = parts {
            parts.check_collection(collection, collection.key);
        }
        let records: Map<String, Value> =
            read_records(collection, &Value::Null).into_iter().collect();
        patch.insert(collection.key.to_owned(), records.into());
    }
    patch.into()
}
