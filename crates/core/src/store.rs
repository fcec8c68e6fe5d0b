//! One trial's state: the shared fixtures, and an overlay of the records that it changed.

use std::collections::HashMap;
use std::sync::Arc;

use callsheet_files::json::merge_patch;
use indexmap::IndexMap;
use serde_json::Value;

use crate::fixtures::{Collection, Fixtures, Index};
use crate::matcher::{Bindings, Matcher};
use crate::trace::Change;

/// Records by id. `None` is a deleted one.
type Overlay = IndexMap<String, Option<Arc<Value>>>;

/// The records of one trial's world. Writes are pending until they are committed or rolled back.
#[derive(Default)]
pub struct Store {
    base: Arc<Fixtures>,
    overlays: HashMap<String, Overlay>,
    /// The writes of the call in progress.
    pending: Vec<Change>,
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
    pub(crate) fn is_taken(&self, collection: &str, id: &str) -> bool {
        self.get(collection, id).is_some()
            || self
                .overlays
                .get(collection)
                .is_some_and(|overlay| overlay.contains_key(id))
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
        let base = self.base.collection(collection);
        let position = |id: &str| base.and_then(|base| base.records.get_index_of(id));
        let mut positions = base
            .map(|base| candidates(base, matcher, bindings))
            .unwrap_or_default();
        positions.extend(self.changed(collection).filter_map(|(id, _)| position(id)));
        positions.sort_unstable();
        positions.dedup();
        let old = positions.into_iter().filter_map(|position| {
            let (id, _) = base?.records.get_index(position)?;
            Some((id, self.get(collection, id)?))
        });
        let new = self
            .changed(collection)
            .filter(|(id, _)| position(id).is_none());
        let records = old.chain(new).map(|(id, record)| (id.as_str(), record));
        records
            .filter(|(id, record)| matcher.matches_record(id, record, bindings))
            .collect()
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
        self.overlays
            .entry(collection.to_owned())
            .or_default()
            .insert(id.to_owned(), record);
    }
}

/// The positions of fixture records that may match, by the most selective equality.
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
    match narrowest {
        Some((index, value, _)) => index.get(&value).cloned().unwrap_or_default(),
        None => (0..base.records.len()).collect(),
    }
}
