//! Puts the items that can share a model call together.

use std::collections::HashMap;

use serde_json::Value;

/// Groups the items that have the same key, `most` to a group. The groups are in the order of their first items.
pub(super) fn grouped<T>(items: Vec<(Value, T)>, most: usize) -> Vec<(Value, Vec<T>)> {
    let mut groups: Vec<(Value, Vec<T>)> = Vec::new();
    let mut latest: HashMap<String, usize> = HashMap::new();
    for (key, item) in items {
        let written = key.to_string();
        match latest.get(&written) {
            Some(&at) if groups[at].1.len() < most => groups[at].1.push(item),
            _ => {
                latest.insert(written, groups.len());
                groups.push((key, vec![item]));
            }
        }
    }
    groups
}
