//! `fixtures/`, and the patches that cases make to it.

use std::collections::HashSet;

use callsheet_files::input::{self, Item, Key, Problem, Problems, Shape};
use callsheet_files::json::{as_text, normalised};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::Layout;
use crate::fixtures::Fixtures;

const RECORD_KEYS: &[Key] = &[
    Key::new("id", Shape::Text).required(),
    Key::new("*", Shape::Any),
];

/// The shape of a file in `fixtures`: by collection, a list of records or a map of them by id.
pub const FIXTURES_FILE: Shape = Shape::OpenMap(&Shape::Either(&[
    Shape::List(&Shape::Map(&[RECORD_KEYS])),
    Shape::OpenMap(&Shape::OBJECT),
]));

type Records = Vec<(String, Value)>;

pub(super) fn read(layout: &Layout, problems: &mut Problems) -> Fixtures {
    let mut fixtures = Fixtures::default();
    if !layout.has_parts {
        return fixtures;
    }
    for (path, name) in
        input::files_below(&layout.folder.join("fixtures"), &layout.folder, problems)
    {
        let plain = match input::extension(&path).as_str() {
            "json" => input::read_text(&path, &name)
                .ok()
                .and_then(|text| plain_json(&text)),
            "yaml" | "yml" => None,
            ending if super::NOTES.contains(&ending) => continue,
            _ => {
                problems.push(Problem::in_file(
                    &name,
                    "a fixture must be a .json or .yaml file",
                ));
                continue;
            }
        };
        let located = |item: Item| {
            item.entries()
                .into_iter()
                .flatten()
                .map(|item| (item.key.to_owned(), records(item, &json!({}))))
                .collect()
        };
        for (collection, records) in plain
            .or_else(|| input::read_document(&path, &name, problems, located))
            .unwrap_or_default()
        {
            for id in fixtures.add(&collection, records) {
                problems.push(Problem::in_file(
                    &name,
                    format!("`{collection}` already has a record `{id}` from another file"),
                ));
            }
        }
    }
    fixtures
}

/// JSON fixtures are the large ones, so lines are worked out only for a file that has a problem.
fn plain_json(text: &str) -> Option<Vec<(String, Records)>> {
    let collection = |(name, raw): (String, &RawValue)| {
        let with_id = |record: Value| Some((as_text(record.get("id")?)?.into_owned(), record));
        let records: Records = match serde_json::from_str::<Vec<Value>>(raw.get()) {
            Ok(list) => list.into_iter().map(with_id).collect::<Option<_>>()?,
            Err(_) => input::json::pairs(raw.get())?,
        };
        let mut ids = HashSet::new();
        let sound = records
            .iter()
            .all(|(id, record)| record.is_object() && ids.insert(id.as_str()));
        sound.then(|| {
            (
                name,
                records
                    .into_iter()
                    .map(|(id, record)| (id, normalised(record)))
                    .collect(),
            )
        })
    };
    let collections: Vec<(String, &RawValue)> = input::json::pairs(text)?;
    let names: HashSet<&String> = collections.iter().map(|(name, _)| name).collect();
    (names.len() == collections.len()).then(|| collections.into_iter().map(collection).collect())?
}

/// A list of records with an `id`, or a map by id.
fn records(collection: Item, if_empty: &Value) -> Records {
    if !collection.is_list() && !collection.is_map() && !collection.is_null() {
        return collection
            .expected("a list of records with an `id`, or a map by id")
            .unwrap_or_default();
    }
    let items = if collection.is_list() {
        collection.list()
    } else {
        collection.entries().unwrap_or_default()
    };
    let mut ids = HashSet::new();
    let record = |item: Item| {
        let own_id = item.entries()?.into_iter().find(|field| field.key == "id");
        let id = match own_id {
            _ if collection.is_map() => item.key.to_owned(),
            Some(id) => id.text()?,
            None => {
                item.problem(format!("this record of `{}` has no `id`", collection.key));
                return None;
            }
        };
        if !ids.insert(id.clone()) {
            item.problem(format!(
                "`{}` has two records with the id `{id}`",
                collection.key
            ));
            return None;
        }
        let mut record = if item.is_null() {
            if_empty.clone()
        } else {
            item.value()
        };
        // The id 1.10 is not the number 1.1.
        if let Some(typed) = own_id
            .and_then(Item::scalar)
            .filter(|typed| as_text(&record["id"]).as_deref() != Some(typed))
        {
            record["id"] = typed.into();
        }
        Some((id, record))
    };
    items.into_iter().filter_map(record).collect()
}

/// A case's `fixtures`, as a map by collection and id. A null record is removed.
pub(super) fn patch(item: Item, mut check_name: impl FnMut(Item)) -> Value {
    let collection = |collection: Item| {
        check_name(collection);
        (
            collection.key.to_owned(),
            records(collection, &Value::Null)
                .into_iter()
                .collect::<Map<_, _>>()
                .into(),
        )
    };
    Value::Object(
        item.entries()
            .into_iter()
            .flatten()
            .map(collection)
            .collect(),
    )
}
