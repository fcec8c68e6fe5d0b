//! Says which trial is being played or scored.

use std::sync::Arc;

use callsheet_core::suite::{Case, Suite};
use callsheet_models::cache::{ResponseCache, TrialCache};
use serde_json::json;

use crate::simulator::Simulator;

/// One attempt at one variation of one case.
#[derive(Clone, Copy)]
pub(crate) struct Attempt<'a> {
    pub suite: &'a Arc<Suite>,
    /// The position of the case among the suite's.
    pub case_index: usize,
    pub variation: u32,
    pub repeat: u32,
    pub simulator: &'a Simulator,
    /// Set if the run reuses the responses of the agent's model.
    pub cache: Option<&'a Arc<ResponseCache>>,
}

impl<'a> Attempt<'a> {
    pub fn case(self) -> &'a Case {
        &self.suite.cases[self.case_index]
    }

    /// This trial's part of the run's cache. It counts equal requests, so a trial takes it once.
    pub fn new_cache(self) -> Option<Arc<TrialCache>> {
        let trial = json!([self.case().id, self.variation, self.repeat]);
        Some(self.cache?.for_trial(trial))
    }

    /// Does synchronous work that may call the suite's tools. If one of them is slow, the work goes to
    /// another thread, so that it holds up neither the other trials nor a signal.
    pub async fn with_tools<T: Send + 'static>(
        self,
        work: impl FnOnce(&Suite, &Case) -> T + Send + 'static,
    ) -> T {
        if !self.suite.setup.has_slow_tools() {
            return work(self.suite, self.case());
        }
        let suite = Arc::clone(self.suite);
        let case_index = self.case_index;
        match tokio::task::spawn_blocking(move || work(&suite, &suite.cases[case_index])).await {
            Ok(value) => value,
            Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
            // The runtime is shutting down, and is about to drop this future.
            Err(_) => std::future::pending().await,
        }
    }
}
