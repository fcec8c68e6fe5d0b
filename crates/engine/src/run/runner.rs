//! Plays the trials that a run still lacks, a bounded number at once, and writes each as it ends.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use callsheet_core::redaction::{SensitiveValues, redact_keys};
use callsheet_core::score::needs_reference;
use callsheet_core::suite::Suite;
use callsheet_core::verdict::Status;
use callsheet_models::cache::ResponseCache;
use callsheet_runs::compare::{CaseScope, auto};
use callsheet_runs::{Doubt, Run, RunError, RunWriter, Trial, TrialKey};
use tokio::task::JoinSet;

use super::saver::TrialSaver;
use super::seen_calls::trials_to_settle;
use super::unreliable::{blame_service, failed_by_service};
use crate::agent::{Agent, Played};
use crate::attempt::Attempt;
use crate::interruption::Interruption;
use crate::scorer::{Scorer, awaiting_answers, awaiting_reference};
use crate::service_call::ServiceCall;
use crate::simulator::Simulator;

/// After this many outages in a row, the rest of the run would only wait and fail too.
const MAX_OUTAGES: usize = 10;

/// Syncing the file after every trial would cost more than a fast trial does.
const SYNC_EVERY: Duration = Duration::from_secs(1);

/// A step in a run's progress.
pub enum RunEvent<'a> {
    /// The run had been started before, and some of its trials have ended.
    Resumed {
        ended: usize,
        planned: u64,
    },
    /// This many more trials are about to run.
    Planned(usize),
    TrialEnded(&'a Trial),
}

/// How a run came to its end.
#[derive(Debug, Clone, PartialEq)]
pub enum RunEnding {
    /// Every planned trial was tried.
    Finished,
    /// No more trials were started, for this reason.
    Stopped(String),
    /// The caller asked it to stop.
    Cancelled,
}

/// What the trials of one run share.
pub(super) struct Runner {
    suite: Arc<Suite>,
    agent: Box<dyn Agent>,
    simulator: Simulator,
    scorer: Scorer,
    sensitive_values: Option<SensitiveValues>,
    /// For each case of the run that is to be played, its position in the suite.
    case_indexes: HashMap<usize, usize>,
    concurrency: usize,
    cache: Option<Arc<ResponseCache>>,
}

/// The stored trials that a resumed run takes up again.
type EarlierTrials = HashMap<TrialKey, Trial>;

struct EndedTrial {
    key: TrialKey,
    trial: Trial,
    interruption: Option<Interruption>,
    service_call: Option<ServiceCall>,
}

impl Runner {
    /// `cases` are the ids of the cases to play, each with its index in the run. All are in `suite`.
    pub fn new(
        suite: Arc<Suite>,
        agent: Box<dyn Agent>,
        simulator: Simulator,
        scorer: Scorer,
        cases: impl Iterator<Item = (usize, impl AsRef<str>)>,
        concurrency: usize,
        cache: Option<Arc<ResponseCache>>,
    ) -> Arc<Self> {
        let index_by_id: HashMap<&str, usize> = suite
            .cases
            .iter()
            .map(|case| case.id.as_str())
            .zip(0..)
            .collect();
        let case_indexes = cases
            .map(|(index, id)| (index, index_by_id[id.as_ref()]))
            .collect();
        Arc::new(Self {
            sensitive_values: SensitiveValues::of(&suite),
            suite,
            agent,
            simulator,
            scorer,
            case_indexes,
            concurrency: concurrency.max(1),
            cache,
        })
    }

    /// Plays the trials that have not run or ended in an error, then those that automatic repeats or a baseline's suspects add.
    /// Dropping the future cancels the trials in flight, and loses no other.
    pub async fn run(
        self: &Arc<Self>,
        writer: &mut RunWriter,
        baseline: Option<(&Run, CaseScope)>,
        mut on_event: impl FnMut(RunEvent),
    ) -> Result<RunEnding, RunError> {
        let run = writer.run();
        let mut earlier = earlier_trials(run)?;
        let mut keys = in_playing_order(run, |key| {
            self.case_indexes.contains_key(&key.case)
                && (run.outcome(key).is_none() || earlier.contains_key(&key))
        });
        let mut service_calls = Vec::new();
        loop {
            on_event(RunEvent::Planned(keys.len()));
            let mut ending = self
                .play_round(
                    keys,
                    &mut earlier,
                    &mut service_calls,
                    writer,
                    &mut on_event,
                )
                .await?;
            self.fail_trials(failed_by_service(service_calls.clone()), writer)
                .await?;
            if ending == RunEnding::Finished {
                let mut unseen = trials_to_settle(writer.run())?;
                unseen.retain(|(key, _)| self.case_indexes.contains_key(&key.case));
                let keys = unseen.iter().map(|(key, _)| *key).collect();
                earlier.extend(unseen);
                ending = self
                    .play_round(keys, &mut earlier, &mut service_calls, writer, &mut |_| {})
                    .await?;
            }
            if ending != RunEnding::Finished || self.agent.is_recorded() {
                return Ok(ending);
            }
            match auto::next_round(writer.run(), baseline) {
                Ok(Some(manifest)) => writer.replan(manifest)?,
                Ok(None) => return Ok(RunEnding::Finished),
                Err(incomparable) => return Ok(RunEnding::Stopped(incomparable.to_string())),
            }
            let run = writer.run();
            keys = in_playing_order(run, |key| run.outcome(key).is_none());
        }
    }

    async fn play_round(
        self: &Arc<Self>,
        keys: Vec<TrialKey>,
        earlier: &mut EarlierTrials,
        service_calls: &mut Vec<(TrialKey, ServiceCall)>,
        writer: &mut RunWriter,
        on_event: &mut impl FnMut(RunEvent),
    ) -> Result<RunEnding, RunError> {
        let mut to_start = keys.into_iter();
        let mut running = JoinSet::new();
        let (saver, mut to_save) = TrialSaver::channel();
        let mut stop_cause = None;
        let mut outages_in_a_row = 0;
        let mut last_sync = Instant::now();
        let mut write = |key: TrialKey, trial: &mut Trial| -> Result<(), RunError> {
            self.write(writer, key, trial)?;
            if last_sync.elapsed() >= SYNC_EVERY {
                writer.sync()?;
                last_sync = Instant::now();
            }
            Ok(())
        };
        loop {
            while stop_cause.is_none()
                && running.len() < self.concurrency
                && let Some(key) = to_start.next()
            {
                running.spawn(Arc::clone(self).play_trial(
                    key,
                    earlier.remove(&key),
                    saver.clone(),
                ));
            }
            let joined = tokio::select! {
                biased;
                Some(mut waiting) = to_save.recv() => {
                    write(waiting.key, &mut waiting.trial)?;
                    let _ = waiting.written.send(());
                    continue;
                }
                joined = running.join_next() => joined,
            };
            let mut ended = match joined {
                Some(Ok(ended)) => ended?,
                Some(Err(bug)) => {
                    stop_cause = Some(format!("a bug in Callsheet ended a trial: {bug}"));
                    continue;
                }
                None => return Ok(stop_cause.map_or(RunEnding::Finished, RunEnding::Stopped)),
            };
            write(ended.key, &mut ended.trial)?;
            on_event(RunEvent::TrialEnded(&ended.trial));
            if let Some(call) = ended.service_call {
                service_calls.push((ended.key, call));
            }

            let Some(interruption) = ended.interruption else {
                outages_in_a_row = 0;
                continue;
            };
            outages_in_a_row += 1;
            if stop_cause.is_none() {
                stop_cause = cause_to_stop(interruption, outages_in_a_row);
            }
        }
    }

    async fn play_trial(
        self: Arc<Self>,
        key: TrialKey,
        earlier: Option<Trial>,
        saver: TrialSaver,
    ) -> Result<EndedTrial, RunError> {
        let attempt = self.attempt(key);
        let case = attempt.case().id.as_str();
        tracing::debug!(case, key.variation, key.repeat, "trial started");
        let keeps_trace = earlier
            .as_ref()
            .is_some_and(|trial| self.keeps_trace_of(trial));
        let played = match earlier {
            Some(trial) if keeps_trace => Played::from(trial),
            // Reading a recording again is no new attempt.
            Some(trial) if !self.agent.is_recorded() => Played {
                replaced: trial.into_attempts(),
                ..self.play_and_redact(attempt).await?
            },
            _ => self.play_and_redact(attempt).await?,
        };

        let service_call = played.service_call;
        let is_unsaved = !keeps_trace && played.trace.interruption.is_none();
        if is_unsaved
            && self.suite.setup.has_slow_tools()
            && needs_reference(attempt.case(), &played.trace)
        {
            saver
                .save(key, awaiting_reference(attempt, played.clone()))
                .await;
        }
        let (questions, played) = self.scorer.prepare(attempt, played).await;
        let lacks_answer = questions
            .iter()
            .any(|question| !played.answers.contains_key(&question.digest));
        if is_unsaved && lacks_answer {
            let trial = awaiting_answers(attempt, played.clone()).await;
            saver.save(key, trial).await;
        }
        let (trial, interruption) = self.scorer.score(attempt, played, &questions).await;
        tracing::debug!(case, key.variation, key.repeat, status = ?trial.verdict.status, "trial ended");
        Ok(EndedTrial {
            key,
            trial,
            interruption,
            service_call,
        })
    }

    /// Scores again, as the agent's failures, trials that were taken for outages.
    async fn fail_trials(
        &self,
        keys: Vec<TrialKey>,
        writer: &mut RunWriter,
    ) -> Result<(), RunError> {
        let run = writer.run();
        let outcomes = keys.iter().filter_map(|key| run.outcome(*key));
        let trials: Vec<Trial> = run.trials(outcomes)?.collect::<Result<_, _>>()?;
        for (key, trial) in keys.into_iter().zip(trials) {
            if trial.trace.interruption.is_none() {
                continue;
            }
            let mut played = Played::from(trial);
            blame_service(&mut played.trace);
            let (mut trial, _) = self.scorer.score(self.attempt(key), played, &[]).await;
            self.write(writer, key, &mut trial)?;
        }
        Ok(())
    }

    /// Whether a stored trial is only scored again. Running the agent for want of an answer would cost
    /// twice and give it a second chance, and a recording has no other trace to give.
    fn keeps_trace_of(&self, trial: &Trial) -> bool {
        trial.verdict.awaits_answer()
            || trial.verdict.score_range.is_some()
            || (self.agent.is_recorded() && trial.trace.interruption.is_none())
    }

    /// Keys are hidden before anything is stored or shown to a judge.
    async fn play_and_redact(&self, attempt: Attempt<'_>) -> Result<Played, RunError> {
        let played = self.agent.play(attempt).await?;
        let raw = played.trace;
        let trace = attempt
            .with_tools(move |suite, case| redact_keys(suite, case, raw))
            .await;
        Ok(Played { trace, ..played })
    }

    /// Writes a trial, with a list of the `sensitive` values in it.
    fn write(
        &self,
        writer: &mut RunWriter,
        key: TrialKey,
        trial: &mut Trial,
    ) -> Result<(), RunError> {
        if let Some(values) = &self.sensitive_values {
            let case = self.attempt(key).case();
            trial.sensitive =
                values.in_trial(&self.suite, case, &trial.trace, serde_json::json!(trial));
        }
        writer.append(key, trial)
    }

    fn attempt(&self, key: TrialKey) -> Attempt<'_> {
        Attempt {
            suite: &self.suite,
            case_index: self.case_indexes[&key.case],
            variation: key.variation,
            repeat: key.repeat,
            simulator: &self.simulator,
            cache: self.cache.as_ref(),
        }
    }
}

/// The run's trials that ended in an error, or that still await an answer.
fn earlier_trials(run: &Run) -> Result<EarlierTrials, RunError> {
    let undecided: Vec<_> = run
        .outcomes
        .iter()
        .filter(|outcome| outcome.doubt != Doubt::None)
        .collect();
    let mut earlier = EarlierTrials::new();
    for (outcome, trial) in undecided.iter().zip(run.trials(undecided.iter().copied())?) {
        let trial = trial?;
        if outcome.status == Status::Error || !trial.verdict.undecided.is_empty() {
            earlier.insert(outcome.key, trial);
        }
    }
    Ok(earlier)
}

/// The planned trials that are due, in the order that the run's seed gives them.
fn in_playing_order(run: &Run, is_due: impl Fn(TrialKey) -> bool) -> Vec<TrialKey> {
    let due = run.manifest.plan().filter(|key| is_due(*key)).collect();
    run.manifest.order(due)
}

fn cause_to_stop(interruption: Interruption, outages_in_a_row: usize) -> Option<String> {
    match interruption {
        Interruption::Permanent(cause) => Some(cause),
        Interruption::Outage(cause) if outages_in_a_row >= MAX_OUTAGES => Some(format!(
            "{outages_in_a_row} trials in a row could not be finished: {cause}"
        )),
        Interruption::Outage(_) => None,
    }
}
