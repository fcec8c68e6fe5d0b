//! The records that all trials share and none changes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use callsheet_files::digest::Digest;
use callsheet_files::json::{as_text, at_path, for_each_leaf};
use callsheet_text::folded;
use indexmap::IndexMap;
use serde_json::Value;

use crate::indexed_secrets::IndexedSecrets;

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
    indexes: Memo<Vec<String>, Index>,
    keyed_indexes: Memo<String, Index>,
    folded_fields: Memo<String, Vec<Option<String>>>,
    secrets: Memo<String, IndexedSecrets>,
    first_free_numbers: Memo<String, u64>,
}

/// Values that are worked out at first use, so that a large fixture is not scanned in every trial.
pub(crate) struct Memo<K, V>(Mutex<HashMap<K, Arc<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V> Memo<K, V> {
    pub fn get(&self, key: K, work_out: impl FnOnce(&K) -> V) -> Arc<V> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let value = known
            .entry(key)
            .or_insert_with_key(|key| Arc::new(work_out(key)));
        Arc::clone(value)
    }

    pub fn forget(&mut self, key: &K) {
        let known = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        known.remove(key);
    }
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
    pub(crate) fn of(records: IndexMap<String, Arc<Value>>) -> Self {
        Self {
            records,
            ..Self::default()
        }
    }

    /// Every value at or below a dotted path, to be searched for in free text.
    pub(crate) fn secrets(&self, path: &str) -> Arc<IndexedSecrets> {
        self.secrets.get(path.to_owned(), |path| {
            IndexedSecrets::new(self.index(path.split('.')).keys())
        })
    }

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
            index
        };
        self.indexes.get(path, build)
    }

    /// An index of the records by a key of the caller's own. One `name` must always have the same `key_of`.
    pub(crate) fn keyed_index(
        &self,
        name: &str,
        key_of: impl Fn(&Value) -> Option<String>,
    ) -> Arc<Index> {
        self.keyed_indexes.get(name.to_owned(), |_| {
            let mut index = Index::new();
            for (position, record) in self.records.values().enumerate() {
                if let Some(key) = key_of(record) {
                    index.entry(key).or_default().push(position);
                }
            }
            index
        })
    }

    /// The positions of the records whose field holds a text in any letter case, or is no text itself.
    pub(crate) fn may_contain(&self, field: &str, wanted: &str) -> Vec<usize> {
        let texts = self.folded_fields.get(field.to_owned(), |field| {
            let text_of = |record: &Arc<Value>| as_text(&record[field]).map(|text| folded(&text));
            self.records.values().map(text_of).collect()
        });
        let wanted = folded(wanted);
        let mut positions = Vec::new();
        for (position, text) in texts.iter().enumerate() {
            if text.as_ref().is_none_or(|text| text.contains(&wanted)) {
                positions.push(position);
            }
        }
        positions
    }

    /// The first number for which a pattern such as `INV-{n}` gives an id that no record has.
    pub(crate) fn first_free_number(&self, pattern: &str) -> u64 {
        *self.first_free_numbers.get(pattern.to_owned(), |pattern| {
            let mut number = 1;
            while self.records.contains_key(&numbered_id(pattern, number)) {
                number += 1;
            }
            number
        })
    }
}

/// The id that a pattern such as `INV-{n}` gives for a number.
pub(crate) fn numbered_id(pattern: &str, number: u64) -> String {
    pattern.replace("{n}", &number.to_string())
}

/// A record's field as text. A record stored under `id` has that id.
pub(crate) fn field_text(id: &str, record: &Value, path: &str) -> Option<String> {
    if path == "id" {
        Some(id.to_owned())
    } else {
        Some(as_text(at_path(record, path)?)?.into_owned())
    }
}
