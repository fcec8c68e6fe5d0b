//! The choices that a user has about how a pool gets its answers.

use std::path::PathBuf;

/// How a pool may get its answers.
pub struct PoolOptions {
    /// Only count the requests: call no model, and write nothing.
    pub dry_run: bool,
    /// Where to write the requests that have no answer yet. With this or `batch_in`, no model is called.
    pub batch_out: Option<PathBuf>,
    /// Batch result files to take answers from.
    pub batch_in: Vec<PathBuf>,
    pub budget: Budget,
    /// The most calls in flight at once.
    pub concurrency: usize,
    /// After this many failed calls in a row no more are made, as they would only wait and fail too.
    pub max_failures_in_a_row: usize,
    /// Is told of each call, to show progress. It must not use the pool.
    pub on_event: Option<Box<dyn FnMut(CallEvent) + Send>>,
}

/// The most that a pool may spend. `None` is no limit.
#[derive(Debug, Clone, Copy, Default)]
pub struct Budget {
    pub max_calls: Option<usize>,
    pub max_tokens: Option<usize>,
}

/// A step in the progress of a pool's calls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CallEvent {
    /// This many more calls are about to be made.
    Starting(usize),
    Answered,
    Failed,
}

impl Default for PoolOptions {
    fn default() -> Self {
        Self {
            dry_run: false,
            batch_out: None,
            batch_in: Vec::new(),
            budget: Budget::default(),
            concurrency: 1,
            max_failures_in_a_row: 10,
            on_event: None,
        }
    }
}

impl PoolOptions {
    pub fn uses_batch_files(&self) -> bool {
        self.batch_out.is_some() || !self.batch_in.is_empty()
    }
}

impl Budget {
    pub(super) fn covers(self, calls: usize, tokens: usize) -> bool {
        self.max_calls.is_none_or(|max| calls <= max)
            && self.max_tokens.is_none_or(|max| tokens <= max)
    }
}
