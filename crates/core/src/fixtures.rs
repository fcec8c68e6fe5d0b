//! The records that all trials share and none changes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use callsheet_files::digest::Digest;
use callsheet_files::json::{as_text, at_path, for_each_leaf};
use indexmap::IndexMap;
use serde_json::Value;

/// The positions of the records that have each value at some path.
pub(crate) type Index = HashMap<String, Vec<usize>>;

/// The collections of records that every trial's world starts with.
#[derive(Default)]
pub struct Fixtures {
    collections: BTreeMap<String, Collection>,
    field_names: OnceLock<HashSet<String>>,
}

/// The records of one collection, by id and in the order of their file.
#[derive(Default)]
pub struct Collection {
    pub records: IndexMap<String, Arc<Value>>,
    /// Built at first use, so that a lookup in a large fixture is not a scan in every trial.
    indexes: Mutex<HashMap<Vec<String>, Arc<Index>>>,
}

impl Fixtures {
    /// Adds records, and returns the ids that the collection already had.
    pub(crate) fn add(&mut self, collection: &str, records: Vec<(String, Value)>) -> Vec<String> {
        let known = &mut self
            .collections
            .entry(collection.to_owned())
            .or_default()
            .records;
        let mut duplicates = Vec::new();
        for (id, record) in records {
            if known.insert(id.clone(), Arc::new(record)).is_some() {
                duplicates.push(id);
            }
        }
        duplicates
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.collections.keys().map(String::as_str)
    }

    pub fn records(&self, collection: &str) -> impl Iterator<Item = (&String, &Arc<Value>)> {
        self.collection(collection)
            .into_iter()
            .flat_map(|collection| &collection.records)
    }

    pub fn collection(&self, name: &str) -> Option<&Collection> {
        self.collections.get(name)
    }

    /// Whether some record has a field of this name, at any depth.
    pub(crate) fn has_field(&self, name: &str) -> bool {
        let collect = || {
            let mut names = HashSet::new();
            for record in self
                .collections
                .values()
                .flat_map(|collection| collection.records.values())
            {
                for_each_leaf(record, &mut |keys, _| {
                    if let Some(name) = keys.last() {
                        names.insert(*name);
                    }
                });
            }
            names.into_iter().map(str::to_owned).collect()
        };
        self.field_names.get_or_init(collect).contains(name)
    }

    /// The order of records counts, since searches return them in it.
    pub(crate) fn digest(&self, digest: &mut Digest) {
        for (name, collection) in &self.collections {
            digest.text(name).value(&collection.records.len().into());
            for (id, record) in &collection.records {
                digest.text(id).value(record);
            }
        }
    }
}

impl Collection {
    /// An index of the records by every string and number at or below a path of keys.
    pub fn index<'a>(&self, path: impl IntoIterator<Item = &'a str>) -> Arc<Index> {
        let path: Vec<String> = path.into_iter().map(str::to_owned).collect();
        let build = |path: &Vec<String>| {
            let mut index = Index::new();
            for (position, record) in self.records.values().enumerate() {
                let mut field = record.as_ref();
                for key in path {
                    field = &field[key];
                }
                for_each_leaf(field, &mut |_, text| {
                    let positions = index.entry(text.into_owned()).or_default();
                    if positions.last() != Some(&position) {
                        positions.push(position);
                    }
                });
            }
            Arc::new(index)
        };
        self.indexes
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(path)
            .or_insert_with_key(build)
            .clone()
    }
}

/// A record's field as text. A record stored under `id` has that id.
pub(crate) fn field_text(id: &str, record: &Value, path: &str) -> Option<String> {
    if path == "id" {
        Some(id.to_owned())
    } else {
        Some(as_text(at_path(record, path)?)?.into_owned())
    }
}
