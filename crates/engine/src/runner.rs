//! Runs trials, a bounded number at once, and writes each to the run as it ends.

use std::sync::Arc;

use callsheet_core::run::{RunError, RunWriter, Trial, TrialKey};
use callsheet_core::suite::Suite;
use callsheet_core::verdict::Answers;
use tokio::task::JoinSet;

use crate::agent::{Agent, Attempt, Trouble};
use crate::trial::Scorer;

/// After this many outages in a row, the rest of the run would only wait and fail too.
const MAX_OUTAGES: usize = 10;

pub struct Job {
    pub suite: Suite,
    pub agent: Agent,
    pub scorer: Scorer,
    /// For each case of the run, its index in the suite.
    pub cases: Vec<usize>,
    pub concurrency: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Ending {
    Finished,
    /// No more trials were started, for this reason.
    Stopped(String),
}

impl Job {
    /// Dropping the future cancels the trials in flight, and loses no other.
    pub async fn run(
        self: &Arc<Self>,
        keys: impl IntoIterator<Item = TrialKey>,
        writer: &mut RunWriter,
        mut on_trial: impl FnMut(&Trial),
    ) -> Result<Ending, RunError> {
        let (mut keys, mut running) = (keys.into_iter(), JoinSet::new());
        let (mut ending, mut outages) = (Ending::Finished, 0);
        loop {
            let room = if ending == Ending::Finished { self.concurrency - running.len() } else { 0 };
            for key in keys.by_ref().take(room) {
                running.spawn(Arc::clone(self).trial(key));
            }
            let (key, trial, trouble) = match running.join_next().await {
                Some(Ok(ended)) => ended,
                Some(Err(bug)) => {
                    ending = Ending::Stopped(format!("a bug in Callsheet ended a trial: {bug}"));
                    continue;
                }
                None => return Ok(ending),
            };
            writer.append(key, &trial)?;
            on_trial(&trial);
            outages = if trouble.is_some() { outages + 1 } else { 0 };
            match trouble.filter(|_| ending == Ending::Finished) {
                Some(Trouble::Permanent(cause)) => ending = Ending::Stopped(cause),
                Some(Trouble::Outage(cause)) if outages >= MAX_OUTAGES => {
                    ending =
                        Ending::Stopped(format!("{outages} trials in a row could not be finished: {cause}"));
                }
                _ => {}
            }
        }
    }

    async fn trial(self: Arc<Self>, key: TrialKey) -> (TrialKey, Trial, Option<Trouble>) {
        let case = &self.suite.cases[self.cases[key.case]];
        let attempt = Attempt { suite: &self.suite, case, variation: key.variation, repeat: key.repeat };
        let (trace, trouble) = self.agent.play(attempt).await;
        let (trial, judge_trouble) = self.scorer.score(attempt, trace, Answers::new()).await;
        (key, trial, trouble.or(judge_trouble))
    }
}
