//! Plays the trials that a run still lacks, a bounded number at once, and writes each as it ends.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use callsheet_core::verdict::Status;
use callsheet_runs::compare::{CaseScope, auto};
use callsheet_runs::{Doubt, Run, RunError, RunWriter, Trial, TrialKey};
use tokio::task::JoinSet;

use super::player::Player;
use super::saver::TrialSaver;
use super::seen_calls::trials_to_settle;
use super::spending::{Meter, SpendingLimit};
use super::unreliable::failed_by_service;
use crate::interruption::Interruption;
use crate::service_call::ServiceCall;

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

/// The stored trials that a resumed run takes up again.
type EarlierTrials = HashMap<TrialKey, Trial>;

/// Plays a run's trials in rounds.
pub(super) struct Runner {
    player: Arc<Player>,
    concurrency: usize,
    meter: Option<Meter>,
}

impl Runner {
    pub fn new(player: Arc<Player>, concurrency: usize, limit: Option<Arc<SpendingLimit>>) -> Self {
        let meter = |limit| Meter::new(limit, player.prices().clone(), player.is_recorded());
        Self {
            meter: limit.map(meter),
            player,
            concurrency: concurrency.max(1),
        }
    }

    /// Plays the trials that have not run or ended in an error, then the further ones that are called for.
    /// Dropping the future cancels the trials in flight, and loses no other.
    pub async fn run(
        &self,
        writer: &mut RunWriter,
        baseline: Option<(&Run, CaseScope)>,
        mut on_event: impl FnMut(RunEvent),
    ) -> Result<RunEnding, RunError> {
        let run = writer.run();
        if let Some(meter) = &self.meter {
            meter.count_earlier(run, |case| self.player.plays(case));
        }
        let mut earlier = earlier_trials(run)?;
        let mut keys = in_playing_order(run, |key| {
            self.player.plays(key.case)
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
            self.player
                .fail_trials(failed_by_service(service_calls.clone()), writer)
                .await?;
            // A stopped run needs this too, or it would say that the agent's calls cannot be seen.
            let mut unseen = trials_to_settle(writer.run())?;
            unseen.retain(|(key, _)| self.player.plays(key.case));
            let unseen_keys = unseen.iter().map(|(key, _)| *key).collect();
            earlier.extend(unseen);
            let settled = self
                .play_round(
                    unseen_keys,
                    &mut earlier,
                    &mut service_calls,
                    writer,
                    &mut |_| {},
                )
                .await?;
            if ending == RunEnding::Finished {
                ending = settled;
            }
            if ending != RunEnding::Finished || self.player.is_recorded() {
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
        &self,
        keys: Vec<TrialKey>,
        earlier: &mut EarlierTrials,
        service_calls: &mut Vec<(TrialKey, ServiceCall)>,
        writer: &mut RunWriter,
        on_event: &mut impl FnMut(RunEvent),
    ) -> Result<RunEnding, RunError> {
        let meter = self.meter.as_ref();
        let mut trials_left: HashMap<usize, u32> = HashMap::new();
        for key in &keys {
            *trials_left.entry(key.case).or_default() += 1;
        }
        let mut to_start = keys.into_iter();
        let mut running = JoinSet::new();
        let (saver, mut to_save) = TrialSaver::channel();
        let mut stop_cause = None;
        let mut outages_in_a_row = 0;
        let mut last_sync = Instant::now();
        let mut write = |key: TrialKey, trial: &mut Trial| -> Result<(), RunError> {
            self.player.write(writer, key, trial)?;
            if last_sync.elapsed() >= SYNC_EVERY {
                writer.start_sync()?;
                last_sync = Instant::now();
            }
            Ok(())
        };
        loop {
            while stop_cause.is_none()
                && running.len() < self.concurrency
                && meter.is_none_or(|meter| meter.has_room(running.len()))
                && let Some(key) = to_start.next()
            {
                running.spawn(Arc::clone(&self.player).play_trial(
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
                None => {
                    let cause = stop_cause.or_else(|| meter?.cause_to_stop(to_start.len() > 0));
                    return Ok(cause.map_or(RunEnding::Finished, RunEnding::Stopped));
                }
            };
            write(ended.key, &mut ended.trial)?;
            if let Some(left) = trials_left.get_mut(&ended.key.case) {
                *left -= 1;
                if *left == 0 {
                    self.player.finish_case(ended.key);
                }
            }
            if let Some(meter) = meter {
                meter.count(ended.key, &ended.trial.usage());
            }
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
        _ if outages_in_a_row >= MAX_OUTAGES => Some(format!(
            "{outages_in_a_row} trials in a row could not be finished: {}",
            interruption.cause()
        )),
        Interruption::Outage(_) | Interruption::Unusable(_) => None,
    }
}
