//! The agent that lends each trial a worker, and starts new ones as they are needed.

use std::num::NonZero;
use std::sync::{Mutex, MutexGuard};

use callsheet_runs::RunError;
use futures::future::BoxFuture;
use tokio::sync::Semaphore;

use super::process::{Worker, WorkerProgram};
use crate::agent::dialogue::Dialogue;
use crate::agent::early_end::{EarlyEnd, outage};
use crate::agent::external::{ExternalTrial, Harness};
use crate::agent::interface::{Agent, Played};
use crate::attempt::Attempt;
use crate::mutex::lock;

/// The workers of one function.
pub(crate) struct WorkerPool {
    program: WorkerProgram,
    harness: Harness,
    idle: Mutex<Vec<Worker>>,
    /// A permit for each idle worker.
    available: Semaphore,
    /// Importing an SDK takes seconds of CPU, so no more workers start at once than there are cores.
    starting: Semaphore,
}

impl Agent for WorkerPool {
    fn play<'a>(&'a self, attempt: Attempt<'a>) -> BoxFuture<'a, Result<Played, RunError>> {
        Box::pin(async move {
            let mut dialogue = Dialogue::new(attempt);
            let ended = self.with_a_worker(&mut dialogue).await;
            Ok(dialogue.finish(ended))
        })
    }
}

impl WorkerPool {
    pub fn new(program: WorkerProgram, harness: Harness) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self {
            program,
            harness,
            idle: Mutex::default(),
            available: Semaphore::new(0),
            starting: Semaphore::new(cores),
        }
    }

    /// Plays all of a trial's turns in one worker, which is killed if it is left in the middle of one.
    async fn with_a_worker(&self, dialogue: &mut Dialogue<'_>) -> Result<(), EarlyEnd> {
        let mut trial = self.harness.open(dialogue).await?;
        let mut worker = self.take_worker().await?;
        let ended = take_turns(&mut worker, &mut trial, dialogue).await;
        if worker.is_ready() {
            self.idle().push(worker);
            self.available.add_permits(1);
        }
        ended
    }

    /// An idle worker or a new one, whichever can be had first.
    async fn take_worker(&self) -> Result<Worker, EarlyEnd> {
        loop {
            let idle = tokio::select! {
                biased;
                Ok(permit) = self.available.acquire() => {
                    permit.forget();
                    self.idle().pop()
                }
                _permit = self.starting.acquire() => return self.program.start().await.map_err(outage),
            };
            if let Some(mut worker) = idle
                && worker.is_ready()
            {
                return Ok(worker);
            }
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        lock(&self.idle)
    }
}

async fn take_turns(
    worker: &mut Worker,
    trial: &mut ExternalTrial<'_>,
    dialogue: &mut Dialogue<'_>,
) -> Result<(), EarlyEnd> {
    let guard = trial.guard(&worker.route, dialogue);
    while let Some(request) = trial.next_request(dialogue).await? {
        let work = worker.respond(&request, &guard);
        let reply = trial.within_limits(dialogue, work).await;
        dialogue.log.push_str(&worker.take_log());
        trial.end_turn(dialogue, reply)?;
    }
    Ok(())
}
