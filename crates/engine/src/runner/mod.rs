//! Runs the trials that a run still lacks, a bounded number at once, and writes each as it ends.

mod player;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use callsheet_core::score::questions;
use callsheet_core::suite::{Case, Suite};
use callsheet_core::trace::Trace;
use callsheet_core::verdict::{Answers, Status};
use callsheet_runs::compare::{CaseScope, auto};
use callsheet_runs::{Manifest, Run, RunError, RunWriter, Trial, TrialKey};
pub use player::Player;
use tokio::task::JoinSet;

use crate::agent::{Attempt, Trouble};
use crate::trial::{Scorer, scored};

/// After this many outages in a row, the rest of the run would only wait and fail too.
const MAX_OUTAGES: usize = 10;

/// A sync a trial would cost more than a fast trial does.
const SYNC_EVERY: Duration = Duration::from_secs(1);

pub struct Job {
    suite: Suite,
    player: Player,
    scorer: Scorer,
    /// For each case of the run, its index in the suite.
    cases: Vec<usize>,
    concurrency: usize,
    /// Traces that are paid for, and not yet written.
    with_judge: Mutex<HashMap<TrialKey, (Trace, Answers)>>,
}

pub enum Event<'a> {
    /// This many more trials are about to run.
    Planned(usize),
    Ended(&'a Trial),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Ending {
    Finished,
    /// No more trials were started, for this reason.
    Stopped(String),
}

/// Trials whose agent has finished, and that only the judge failed.
type Unjudged = HashMap<TrialKey, Trial>;

impl Job {
    /// `manifest` is the run's, and all its cases are in `suite`.
    pub fn new(
        suite: Suite,
        player: Player,
        scorer: Scorer,
        manifest: &Manifest,
        concurrency: usize,
    ) -> Arc<Self> {
        let places: HashMap<&String, usize> =
            suite.cases.iter().map(|case| &case.id).zip(0..).collect();
        let cases = manifest.cases.iter().map(|case| places[&case.id]).collect();
        Arc::new(Self {
            suite,
            player,
            scorer,
            cases,
            concurrency,
            with_judge: Mutex::default(),
        })
    }

    /// Tries what has not run or ended in an error, and then what `--repeats auto` asks for.
    /// Dropping the future cancels the trials in flight, and loses no other.
    pub async fn run(
        self: &Arc<Self>,
        writer: &mut RunWriter,
        baseline: Option<(&Run, CaseScope)>,
        mut on_event: impl FnMut(Event),
    ) -> Result<Ending, RunError> {
        let run = writer.run();
        let mut unjudged = self.unjudged(run)?;
        let is_due = |key: &TrialKey| {
            unjudged.contains_key(key)
                || run
                    .outcome(*key)
                    .is_none_or(|outcome| outcome.status == Status::Error)
        };
        let mut keys = run
            .manifest
            .order(run.manifest.plan().filter(is_due).collect());
        loop {
            on_event(Event::Planned(keys.len()));
            let ending = self
                .round(keys, &mut unjudged, writer, &mut on_event)
                .await?;
            if ending != Ending::Finished || !self.player.is_live() {
                return Ok(ending);
            }
            match auto::next_round(writer.run(), baseline) {
                Ok(Some(manifest)) => writer.replan(manifest)?,
                Ok(None) => return Ok(Ending::Finished),
                Err(incomparable) => return Ok(Ending::Stopped(incomparable.to_string())),
            }
            let run = writer.run();
            keys = run.manifest.order(
                run.manifest
                    .plan()
                    .filter(|key| run.outcome(*key).is_none())
                    .collect(),
            );
        }
    }

    /// The agent is not asked again for these: that would cost twice, and give it a second chance.
    fn unjudged(&self, run: &Run) -> Result<Unjudged, RunError> {
        let undecided: Vec<_> = run
            .outcomes
            .iter()
            .filter(|outcome| outcome.undecided)
            .collect();
        let mut unjudged = Unjudged::new();
        for (outcome, trial) in undecided.iter().zip(run.trials(undecided.iter().copied())?) {
            let trial = trial?;
            let asked = questions(&self.suite, self.case(outcome.key), &trial.trace);
            if asked
                .iter()
                .any(|question| !trial.answers.contains_key(&question.digest))
            {
                unjudged.insert(outcome.key, trial);
            }
        }
        Ok(unjudged)
    }

    async fn round(
        self: &Arc<Self>,
        keys: Vec<TrialKey>,
        unjudged: &mut Unjudged,
        writer: &mut RunWriter,
        on_event: &mut impl FnMut(Event),
    ) -> Result<Ending, RunError> {
        let (mut keys, mut running) = (keys.into_iter(), JoinSet::new());
        let (mut ending, mut outages, mut synced) = (Ending::Finished, 0, Instant::now());
        loop {
            let room = if ending == Ending::Finished {
                self.concurrency - running.len()
            } else {
                0
            };
            for key in keys.by_ref().take(room) {
                running.spawn(Arc::clone(self).trial(key, unjudged.remove(&key)));
            }
            let (key, trial, trouble) = match running.join_next().await {
                Some(Ok(ended)) => ended?,
                Some(Err(bug)) => {
                    ending = Ending::Stopped(format!("a bug in Callsheet ended a trial: {bug}"));
                    continue;
                }
                None => return Ok(ending),
            };
            writer.append(key, &trial)?;
            self.with_judge().remove(&key);
            if synced.elapsed() >= SYNC_EVERY {
                writer.sync()?;
                synced = Instant::now();
            }
            on_event(Event::Ended(&trial));
            outages = if trouble.is_some() { outages + 1 } else { 0 };
            match trouble.filter(|_| ending == Ending::Finished) {
                Some(Trouble::Permanent(cause)) => ending = Ending::Stopped(cause),
                Some(Trouble::Outage(cause)) if outages >= MAX_OUTAGES => {
                    ending = Ending::Stopped(format!(
                        "{outages} trials in a row could not be finished: {cause}"
                    ));
                }
                _ => {}
            }
        }
    }

    /// After an interruption, writes the trials that were waiting for the judge.
    pub fn save_unjudged(&self, writer: &mut RunWriter) -> Result<(), RunError> {
        self.with_judge()
            .drain()
            .try_for_each(|(key, (trace, answers))| {
                let cause = Some("the run was interrupted".to_owned());
                writer.append(key, &scored(self.attempt(key), trace, answers, cause))
            })
    }

    fn with_judge(&self) -> MutexGuard<'_, HashMap<TrialKey, (Trace, Answers)>> {
        self.with_judge
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn attempt(&self, key: TrialKey) -> Attempt<'_> {
        Attempt {
            suite: &self.suite,
            case: self.case(key),
            variation: key.variation,
            repeat: key.repeat,
        }
    }

    fn case(&self, key: TrialKey) -> &Case {
        &self.suite.cases[self.cases[key.case]]
    }

    async fn trial(
        self: Arc<Self>,
        key: TrialKey,
        unjudged: Option<Trial>,
    ) -> Result<(TrialKey, Trial, Option<Trouble>), RunError> {
        let attempt = self.attempt(key);
        let (trace, answers, trouble) = match unjudged {
            Some(trial) => (trial.trace, trial.answers, None),
            None => self.player.play(attempt).await?,
        };
        if self.suite.scoring.judge.is_some() {
            self.with_judge()
                .insert(key, (trace.clone(), answers.clone()));
        }
        let (trial, judge_trouble) = self.scorer.score(attempt, trace, answers).await;
        Ok((key, trial, trouble.or(judge_trouble)))
    }
}
