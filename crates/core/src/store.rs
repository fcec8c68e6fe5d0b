//! One trial's state: the shared fixtures, and an overlay of the records that it changed.

use std::collections::HashMap;
use std::sync::Arc;

use callsheet_files::json::merge_patch;
use indexmap::IndexMap;
use serde_json::Value;

use crate::fixtures::{Collection, Fixtures, Index, Memo, numbered_id};
use crate::matcher::{Bindings, Matcher};
use crate::trace::Change;

/// Records by id. `None` is a deleted one.
type Overlay = IndexMap<String, Option<Arc<Value>>>;

/// The records of one trial's world. Writes are pending until they are committed or rolled back.
#[derive(Default)]
pub struct Store {
    base: Arc<Fixtures>,
    overlays: HashMap<String, Overlay>,
    /// The records of an overlay as a collection, for its indexes. A write to it makes that stale.
    changed_collections: Box<Memo<String, Collection>>,
    /// The writes of the call in progress.
    pending: Vec<Change>,
    /// For each collection and pattern of ids, the number below which all are taken.
    next_numbers: HashMap<(String, String), u64>,
}

impl Store {
    /// `patch` is a case's merge patch by collection and id.
    pub fn new(base: Arc<Fixtures>, patch: &Value) -> Self {
        let mut store = Self {
            base,
            ..Self::default()
        };
        for (collection, records) in patch.as_object().into_iter().flatten() {
            for (id, patch) in records.as_object().into_iter().flatten() {
                let mut record = store
                    .get(collection, id)
                    .map_or(Value::Null, |record| record.as_ref().clone());
                merge_patch(&mut record, patch);
                store.set(
                    collection,
                    id,
                    (!record.is_null()).then(|| Arc::new(record)),
                );
            }
        }
        store
    }

    pub fn get(&self, collection: &str, id: &str) -> Option<&Arc<Value>> {
        match self
            .overlays
            .get(collection)
            .and_then(|overlay| overlay.get(id))
        {
            Some(changed) => changed.as_ref(),
            None => self.base.collection(collection)?.records.get(id),
        }
    }

    /// Whether a record has or had this id. A deleted record's id is not given out again.
    fn is_taken(&self, collection: &str, id: &str) -> bool {
        self.get(collection, id).is_some()
            || self
                .overlays
                .get(collection)
                .is_some_and(|overlay| overlay.contains_key(id))
    }

    /// The first unused id that `pattern` gives for `{n}` = 1, 2 and so on.
    pub(crate) fn first_free_id(&mut self, collection: &str, pattern: &str) -> String {
        let key = (collection.to_owned(), pattern.to_owned());
        let mut number = match (
            self.next_numbers.get(&key),
            self.base.collection(collection),
        ) {
            (Some(number), _) => *number,
            (None, Some(base)) => base.first_free_number(pattern),
            (None, None) => 1,
        };
        while self.is_taken(collection, &numbered_id(pattern, number)) {
            number += 1;
        }
        self.next_numbers.insert(key, number);
        numbered_id(pattern, number)
    }

    /// The records that differ from the fixtures.
    pub fn changed(&self, collection: &str) -> impl Iterator<Item = (&String, &Arc<Value>)> {
        self.overlays
            .get(collection)
            .into_iter()
            .flatten()
            .filter_map(|(id, record)| Some((id, record.as_ref()?)))
    }

    /// The matching records in fixture order, new ones last.
    pub fn find(
        &self,
        collection: &str,
        matcher: &Matcher,
        bindings: Bindings,
    ) -> Vec<(&str, &Arc<Value>)> {
        let mut found = self.picked(
            collection,
            |base| candidates(base, matcher, bindings),
            self.changed(collection),
        );
        if !matcher.is_empty() {
            found.retain(|(id, record)| matcher.matches_record(id, record, bindings));
        }
        found
    }

    /// The records at the positions that `narrow` picks, among the fixtures and among the changed ones, in
    /// the order of [`Self::find`]. It suits a collection that is seldom written to.
    pub(crate) fn narrowed(
        &self,
        collection: &str,
        narrow: impl Fn(&Collection) -> Vec<usize>,
    ) -> Vec<(&str, &Arc<Value>)> {
        let changed = self.changed_collections.get(collection.to_owned(), |_| {
            let changed = self.changed(collection);
            Collection::of(
                changed
                    .map(|(id, record)| (id.clone(), Arc::clone(record)))
                    .collect(),
            )
        });
        let mut positions = narrow(&changed);
        positions.sort();
        positions.dedup();
        let picked_changes = positions.into_iter().filter_map(|at| {
            let (id, _) = changed.records.get_index(at)?;
            let (id, record) = self.overlays.get(collection)?.get_key_value(id)?;
            Some((id, record.as_ref()?))
        });
        self.picked(collection, &narrow, picked_changes)
    }

    /// The fixture records at the positions that `narrow` picks, as they are now, with some changed ones.
    fn picked<'a>(
        &'a self,
        collection: &str,
        narrow: impl FnOnce(&Collection) -> Vec<usize>,
        changed: impl Iterator<Item = (&'a String, &'a Arc<Value>)>,
    ) -> Vec<(&'a str, &'a Arc<Value>)> {
        let Some(base) = self.base.collection(collection) else {
            return changed.map(|(id, record)| (id.as_str(), record)).collect();
        };
        let mut positions = narrow(base);
        let mut new = Vec::new();
        for (id, record) in changed {
            match base.records.get_index_of(id) {
                Some(position) => positions.push(position),
                None => new.push((id.as_str(), record)),
            }
        }
        positions.sort();
        positions.dedup();
        let overlay = self.overlays.get(collection);
        let mut found = Vec::with_capacity(positions.len() + new.len());
        for (id, original) in positions
            .into_iter()
            .filter_map(|at| base.records.get_index(at))
        {
            match overlay.and_then(|overlay| overlay.get(id)) {
                None => found.push((id.as_str(), original)),
                Some(Some(changed)) => found.push((id.as_str(), changed)),
                Some(None) => {}
            }
        }
        found.append(&mut new);
        found
    }

    /// Puts a record, or with `None` deletes it.
    pub(crate) fn write(&mut self, collection: &str, id: &str, record: Option<Value>) {
        let before = self.get(collection, id).cloned();
        let after = record.map(Arc::new);
        if before == after {
            return;
        }
        self.set(collection, id, after.clone());
        match self
            .pending
            .iter_mut()
            .rfind(|change| change.id == id && change.collection == collection)
        {
            Some(earlier) => earlier.after = after,
            None => self.pending.push(Change {
                collection: collection.to_owned(),
                id: id.to_owned(),
                before,
                after,
            }),
        }
    }

    /// Ends a call, and returns what it changed.
    pub(crate) fn commit(&mut self) -> Vec<Change> {
        self.pending
            .drain(..)
            .filter(|change| change.before != change.after)
            .collect()
    }

    /// Undoes the writes of the call in progress.
    pub(crate) fn roll_back(&mut self) {
        for change in std::mem::take(&mut self.pending) {
            self.set(&change.collection, &change.id, change.before);
        }
    }

    fn set(&mut self, collection: &str, id: &str, record: Option<Arc<Value>>) {
        self.changed_collections.forget(&collection.to_owned());
        self.overlays
            .entry(collection.to_owned())
            .or_default()
            .insert(id.to_owned(), record);
    }
}

/// The positions of fixture records that may match, by the most selective equality or else by a substring.
fn candidates(base: &Collection, matcher: &Matcher, bindings: Bindings) -> Vec<usize> {
    let mut narrowest: Option<(Arc<Index>, String, usize)> = None;
    for (field, value) in matcher.equalities(bindings) {
        if field == "id" {
            return base.records.get_index_of(&value).into_iter().collect();
        }
        let index = base.index([field]);
        let count = index.get(&value).map_or(0, Vec::len);
        if narrowest
            .as_ref()
            .is_none_or(|(_, _, fewest)| count < *fewest)
        {
            narrowest = Some((index, value, count));
        }
    }
    if let Some((index, value, _)) = narrowest {
        return index.get(&value).cloned().unwrap_or_default();
    }
    match matcher
        .substrings(bindings)
        .find(|(field, _)| *field != "id")
    {
        Some((field, wanted)) => base.may_contain(field, &wanted),
        None => (0..base.records.len()).collect(),
    }
}
