//! Finds which records name which, since fixtures declare no foreign keys.

use std::collections::{BTreeSet, HashMap};

use callsheet_core::suite::WorldSetup;
use callsheet_files::json::as_text;
use serde_json::Value;

use crate::task::RecordKey;

/// A mention of a record.
#[derive(Clone)]
pub(super) struct Link {
    pub to: RecordKey,
    /// The values that stand beside the mention, such as the date beside a flight's number.
    pub beside: BTreeSet<String>,
    /// Whether it is a field of the record itself, as an owner's id is, and not of a part of it.
    pub is_direct: bool,
}

impl Link {
    pub fn to(key: RecordKey) -> Self {
        Self {
            to: key,
            beside: BTreeSet::new(),
            is_direct: false,
        }
    }
}

pub(super) fn record<'a>(setup: &'a WorldSetup, key: &RecordKey) -> Option<&'a Value> {
    let collection = setup.fixtures.collection(&key.collection)?;
    collection.records.get(&key.id).map(AsRef::as_ref)
}

/// Lists every record, in the order of the fixtures.
pub(super) fn all_records(setup: &WorldSetup) -> impl Iterator<Item = (RecordKey, &Value)> {
    setup.fixtures.names().flat_map(|collection| {
        setup.fixtures.records(collection).map(|(id, record)| {
            let key = RecordKey {
                collection: collection.to_owned(),
                id: id.clone(),
            };
            (key, record.as_ref())
        })
    })
}

/// Lists the records that a value names.
pub(super) fn links_in(setup: &WorldSetup, value: &Value) -> Vec<Link> {
    let mut links = Vec::new();
    add_links(setup, value, 0, &mut links);
    links
}

fn add_links(setup: &WorldSetup, value: &Value, depth: usize, links: &mut Vec<Link>) {
    for item in value.as_array().into_iter().flatten() {
        add_links(setup, item, depth + 1, links);
    }
    let Some(fields) = value.as_object() else {
        return;
    };
    for (field, inner) in fields {
        let items = inner.as_array().map(Vec::as_slice);
        for item in items.unwrap_or(std::slice::from_ref(inner)) {
            for to in named_records(setup, field, item) {
                let beside = fields.values().filter_map(as_text);
                links.push(Link {
                    to,
                    beside: beside.map(|text| text.into_owned()).collect(),
                    is_direct: depth == 0,
                });
            }
            add_links(setup, item, depth + 1, links);
        }
    }
}

/// Finds the records whose id is this value. A bare number may as well be an amount, so it counts only
/// under a name such as `order_id` for a collection such as `orders`.
fn named_records(setup: &WorldSetup, field: &str, value: &Value) -> Vec<RecordKey> {
    let Some(id) = as_text(value) else {
        return Vec::new();
    };
    let mut named = Vec::new();
    for name in setup.fixtures.names() {
        let collection = setup.fixtures.collection(name);
        if collection.is_some_and(|collection| collection.records.contains_key(&*id))
            && (id.parse::<f64>().is_err() || is_named_after(field, name))
        {
            named.push(RecordKey {
                collection: name.to_owned(),
                id: id.to_string(),
            });
        }
    }
    named
}

fn is_named_after(field: &str, collection: &str) -> bool {
    let bare = |name: &str| name.to_lowercase().replace(['_', '-', ' '], "");
    let collection = bare(collection);
    let singular = ["ies", "es", "s"]
        .iter()
        .find_map(|ending| collection.strip_suffix(ending));
    bare(field).contains(singular.unwrap_or(&collection))
}

/// Lists, for each record, the others that name it.
pub(super) fn referrers(setup: &WorldSetup) -> HashMap<RecordKey, Vec<RecordKey>> {
    let mut referrers: HashMap<RecordKey, Vec<RecordKey>> = HashMap::new();
    for (key, record) in all_records(setup) {
        for link in links_in(setup, record) {
            if link.to == key {
                continue;
            }
            let known = referrers.entry(link.to).or_default();
            if known.last() != Some(&key) {
                known.push(key.clone());
            }
        }
    }
    referrers
}
