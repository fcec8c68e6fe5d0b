//! The account that a pool gives of its work.

use std::collections::BTreeMap;
use std::path::PathBuf;

use callsheet_core::trace::Usage;
use serde::Serialize;

use super::answer::Answer;
use crate::usage::CachedTokens;

/// What a pool spent, and what it still waits for. Commands print it as JSON, under these names.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Spending {
    /// The calls that were answered.
    pub calls: usize,
    /// The tokens of those calls, estimated where the provider reported none.
    pub tokens: usize,
    /// The answers that the journal already had.
    pub journalled: usize,
    /// The answers that were read from Batch result files.
    pub read: usize,
    /// The results in those files that no request asked for.
    pub unmatched: usize,
    /// The requests that have no answer yet.
    pub waiting: usize,
    /// An estimate of the tokens that they would send.
    pub waiting_input_tokens: usize,
    /// An estimate of the tokens in their replies.
    pub waiting_output_tokens: usize,
    /// The latest reason that a request went without an answer.
    pub stopped: Option<String>,
    /// The Batch files of requests that were written.
    pub batch_files: Vec<PathBuf>,
    /// What providers reported for the new answers, from calls and Batch results, by the model's label.
    #[serde(skip)]
    pub usage_by_model: BTreeMap<String, ModelUsage>,
}

/// The total that providers reported for one model's answers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ModelUsage {
    pub usage: Usage,
    pub cached_tokens: CachedTokens,
    /// The answers that came with no counts. If there are any, the total is too low.
    pub unreported: usize,
}

impl Spending {
    pub(super) fn add_usage(&mut self, model: String, answer: &Answer) {
        let total = self.usage_by_model.entry(model).or_default();
        match answer.usage {
            Some(usage) => total.usage = total.usage + usage,
            None => total.unreported += 1,
        }
        total.cached_tokens += answer.cached_tokens;
    }
}
