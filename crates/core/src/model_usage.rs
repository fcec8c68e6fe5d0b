//! What a trial spent on each model, kept apart by role, since each model has its own prices.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The part that a model played in a trial.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModelRole {
    Agent,
    Simulator,
    Judge,
}

/// The calls and tokens of one model in one role.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelUsage {
    pub role: ModelRole,
    /// `None` if an external agent or a transcript does not name it.
    pub model: Option<Arc<str>>,
    /// The calls that got a reply. Each report of an external agent or a transcript counts as one.
    pub calls: u64,
    /// All input tokens, those read from and written to a cache included.
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cached_input_tokens: u64,
    pub cache_write_tokens: u64,
}

impl ModelUsage {
    /// Adds up entries by role and model.
    pub fn totals<'a>(entries: impl IntoIterator<Item = &'a Self>) -> Vec<Self> {
        let mut totals = Vec::new();
        for entry in entries {
            entry.add_to(&mut totals);
        }
        totals
    }

    /// Adds this to `totals`, which has one entry for each role and model, in that order.
    pub fn add_to(&self, totals: &mut Vec<Self>) {
        let found = totals.binary_search_by_key(&(self.role, &self.model), |total| {
            (total.role, &total.model)
        });
        match found {
            Ok(index) => totals[index].add_counts(self),
            Err(index) => totals.insert(index, self.clone()),
        }
    }

    fn add_counts(&mut self, more: &Self) {
        for (total, count) in [
            (&mut self.calls, more.calls),
            (&mut self.input_tokens, more.input_tokens),
            (&mut self.output_tokens, more.output_tokens),
            (&mut self.cached_input_tokens, more.cached_input_tokens),
            (&mut self.cache_write_tokens, more.cache_write_tokens),
        ] {
            *total = total.saturating_add(count);
        }
    }
}
