//! Sorts the records that a `find` tool returns.

use std::cmp::Ordering;
use std::sync::Arc;

use callsheet_files::json::{at_path, instant};
use serde_json::Value;

/// What a field sorts as. Unlike kinds keep this order, so that the order is total.
#[derive(PartialEq, PartialOrd)]
enum SortKey {
    Flag(bool),
    Number(f64),
    Time(jiff::Timestamp),
    Text(String),
}

/// `-field` descends. Records without the field come last either way.
pub(super) fn sort_by(records: &mut Vec<(&str, &Arc<Value>)>, key: &str) {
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
