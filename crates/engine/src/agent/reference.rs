//! The agent that plays each case's own `reference`, to show that the case can be passed.

use callsheet_core::trace::Trace;
use callsheet_core::world::play;
use callsheet_files::digest::Digest;
use callsheet_runs::{AgentIdentity, RunError};
use futures::future::BoxFuture;

use super::interface::{Agent, AgentUnderTest, Played};
use crate::attempt::Attempt;

struct ReferenceAgent;

impl AgentUnderTest {
    /// The agent that plays each case's `reference`.
    pub fn reference() -> Self {
        let identity = AgentIdentity {
            name: "reference".into(),
            digest: Digest::of_text("reference"),
            ..AgentIdentity::default()
        };
        Self {
            identity,
            agent: Box::new(ReferenceAgent),
            folder: None,
        }
    }
}

impl Agent for ReferenceAgent {
    fn play<'a>(&'a self, attempt: Attempt<'a>) -> BoxFuture<'a, Result<Played, RunError>> {
        let variation = attempt.variation;
        Box::pin(attempt.with_tools(move |suite, case| {
            let trace = if case.reference.is_empty() {
                Trace::interrupted("this case has no `reference`")
            } else {
                play(&suite.setup, case, variation, &case.reference)
            };
            Ok(trace.into())
        }))
    }

    fn needs_user(&self) -> bool {
        false
    }
}
