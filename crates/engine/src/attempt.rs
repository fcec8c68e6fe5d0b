//! Says which trial is being played or scored.

use std::sync::Arc;

use callsheet_core::suite::{Case, Suite};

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
}

impl<'a> Attempt<'a> {
    pub fn case(self) -> &'a Case {
        &self.suite.cases[self.case_index]
    }

    /// Does synchronous work that may call the suite's tools.
    pub async fn with_tools<T: Send + 'static>(
        self,
        work: impl FnOnce(&Suite, &Case) -> T + Send + 'static,
    ) -> T {
        work(self.suite, self.case())
    }
}
