//! The values that were replaced, for a user who asks to see them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::kind::PrivateKind;

/// The most values of one kind that are listed.
const MOST_LISTED: usize = 10_000;

/// In how many places each value was replaced, for the kinds that were asked for.
#[derive(Debug, Clone, Default, Serialize)]
pub struct ReplacedValues(pub BTreeMap<PrivateKind, BTreeMap<String, u64>>);

impl ReplacedValues {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn add(&mut self, value: &str, kind: PrivateKind) {
        let Some(values) = self.0.get_mut(&kind) else {
            return;
        };
        // What could be a key is not shown, even on request.
        let is_hidden = match kind {
            PrivateKind::Secret | PrivateKind::Card => true,
            PrivateKind::Identifier | PrivateKind::Word => value.len() >= 16,
            _ => false,
        };
        let shown = if is_hidden {
            format!("(hidden, {} characters)", value.chars().count())
        } else {
            value.to_owned()
        };
        if values.len() < MOST_LISTED || values.contains_key(&shown) {
            *values.entry(shown).or_default() += 1;
        }
    }
}
