//! An earlier run in the place of its agent.

use std::sync::Arc;

use callsheet_core::suite::Case;
use callsheet_core::trace::Trace;
use callsheet_runs::{AutoRepeats, Recording, Run, RunError};
use futures::future::BoxFuture;

use super::interface::{Agent, AgentUnderTest, Played};
use crate::attempt::Attempt;

struct RecordedRun {
    recording: Arc<Recording>,
    /// Whether its calls are made again, against the suite's world as it is now.
    replays_calls: bool,
}

impl AgentUnderTest {
    /// The agent that makes a run's calls again, against the suite's world.
    pub fn replay(recording: Recording) -> Self {
        recorded_run(recording, true)
    }

    /// The agent that gives a run's traces as they are, to have them scored again.
    pub fn stored(recording: Recording) -> Self {
        recorded_run(recording, false)
    }
}

fn recorded_run(recording: Recording, replays_calls: bool) -> AgentUnderTest {
    AgentUnderTest {
        identity: recording.identity(),
        folder: None,
        agent: Box::new(RecordedRun {
            recording: Arc::new(recording),
            replays_calls,
        }),
    }
}

impl Agent for RecordedRun {
    fn play<'a>(&'a self, attempt: Attempt<'a>) -> BoxFuture<'a, Result<Played, RunError>> {
        Box::pin(async move {
            let variation = attempt.variation;
            let recording = Arc::clone(&self.recording);
            let Some(trial) = recording.recorded(attempt.case(), variation, attempt.repeat)? else {
                return Ok(Trace::interrupted("the recorded run does not have this trial").into());
            };
            let mut played = Played::from(trial);
            // A check may read files that no digest covers, and costs no model call, so it runs again.
            played.answers.retain(|_, answer| !answer.is_from_code());
            played.trace.mark_usage_reused();
            for earlier in &mut played.replaced {
                earlier.trace.mark_usage_reused();
            }
            if self.replays_calls {
                let trace = played.trace;
                played.trace = attempt
                    .with_tools(move |suite, case| recording.replay(suite, case, variation, trace))
                    .await;
            }
            Ok(played)
        })
    }

    fn repeats(&self, case: &Case, asked: Option<u32>) -> Vec<u32> {
        self.recording.repeats(case, asked)
    }

    fn further(&self, case: &Case, repeats: &[u32]) -> Vec<u32> {
        self.recording.further(case, repeats)
    }

    fn is_recorded(&self) -> bool {
        true
    }

    fn recorded_run(&self) -> Option<&Run> {
        Some(&self.recording.run)
    }

    fn recorded_auto_repeats(&self) -> Option<AutoRepeats> {
        self.recording.run.manifest.auto
    }
}
