//! Shortens a large record, such as a flight with a row for each day, to the parts that matter.

use std::collections::BTreeSet;

use callsheet_files::json::shortened;
use serde_json::{Map, Value, json};

/// A map of more records than this is a table, of which only some rows are shown.
const LONGEST_TABLE: usize = 12;
const LONGEST_LIST: usize = 20;
const LONGEST_TEXT: usize = 2000;

/// Which rows of a table are kept.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rows {
    /// Those that another record names.
    Named,
    /// Those, the row after each, and the last, so that there is something to change to.
    WithAlternatives,
}

/// Copies a value, and marks each place where something is left out.
pub(super) fn trimmed(value: &Value, named: &BTreeSet<String>, rows: Rows) -> Value {
    match value {
        Value::String(text) if text.len() > LONGEST_TEXT => json!(shortened(text, LONGEST_TEXT)),
        Value::Array(items) => {
            let first = items.iter().take(LONGEST_LIST);
            let mut kept: Vec<Value> = first.map(|item| trimmed(item, named, rows)).collect();
            if items.len() > kept.len() {
                kept.push(json!(format!("… {} more", items.len() - kept.len())));
            }
            Value::Array(kept)
        }
        Value::Object(fields) => Value::Object(trimmed_map(fields, named, rows)),
        _ => value.clone(),
    }
}

fn trimmed_map(
    fields: &Map<String, Value>,
    named: &BTreeSet<String>,
    rows: Rows,
) -> Map<String, Value> {
    let is_table = fields.len() > LONGEST_TABLE && fields.values().all(Value::is_object);
    let mut kept = Map::new();
    let mut follows_named = false;
    for (at, (key, field)) in fields.iter().enumerate() {
        let is_named = named.contains(key);
        let is_alternative = follows_named || at + 1 == fields.len();
        if !is_table || is_named || (is_alternative && rows == Rows::WithAlternatives) {
            kept.insert(key.clone(), trimmed(field, named, rows));
        }
        follows_named = is_named;
    }
    if fields.len() > kept.len() {
        let more = format!("{} more", fields.len() - kept.len());
        kept.insert("…".to_owned(), json!(more));
    }
    kept
}
