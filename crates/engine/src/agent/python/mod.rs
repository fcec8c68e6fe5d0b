//! A Python function, in long-lived workers. A worker serves one trial at a time, so a hang or a crash
//! touches no other, and all that it prints belongs to that trial.

mod worker;

use std::num::NonZero;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use callsheet_files::digest::Digest;
use callsheet_files::input::Item;
use serde_json::Value;
use tokio::sync::Semaphore;
use worker::{Function, Worker};

use super::external::{Answer, outage};
use super::{Stop, sources};
use crate::tool_server::Served;

const DEFAULT_INTERPRETER: &str = "python3";

pub(super) struct PythonAgent {
    function: Function,
    idle: Mutex<Vec<Worker>>,
    /// One for each idle worker.
    available: Semaphore,
    /// Importing an SDK takes seconds of CPU, so no more workers start at once than there are cores.
    starting: Semaphore,
}

/// A worker that a trial keeps for all its turns.
pub(super) struct Lease<'a> {
    agent: &'a PythonAgent,
    worker: Option<Worker>,
}

impl PythonAgent {
    /// Imports the function once, so that a mistake in it is found before anything runs.
    pub fn read(
        item: Item,
        interpreter: Option<Item>,
        folder: &Path,
        digest: &mut Digest,
    ) -> Option<Self> {
        let target = item.name()?;
        if !target
            .rsplit_once(':')
            .is_some_and(|(module, name)| !module.is_empty() && !name.is_empty())
        {
            return item.expected("a file and a function in it, such as agent.py:respond");
        }
        let interpreter = interpreter.map_or(Some(DEFAULT_INTERPRETER.into()), Item::name)?;
        let function = Function {
            interpreter,
            target,
            folder: folder.to_owned(),
        };
        let files = function.probe().map_err(|cause| item.problem(cause)).ok()?;
        sources::add(digest.text(&function.target), files);
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Some(Self {
            function,
            idle: Mutex::default(),
            available: Semaphore::new(0),
            starting: Semaphore::new(cores),
        })
    }

    /// An idle worker or a new one, whichever can be had first.
    pub async fn lease(&self) -> Result<Lease<'_>, Stop> {
        loop {
            let mut worker = tokio::select! {
                biased;
                Ok(permit) = self.available.acquire() => {
                    permit.forget();
                    self.idle().pop()
                }
                _permit = self.starting.acquire() => {
                    let worker = self.function.start().await.map_err(outage)?;
                    return Ok(Lease { agent: self, worker: Some(worker) });
                }
            };
            if worker.as_mut().is_some_and(Worker::is_ready) {
                return Ok(Lease {
                    agent: self,
                    worker,
                });
            }
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Lease<'_> {
    pub async fn exchange(&mut self, request: &Value, served: &Served) -> Result<Answer, Stop> {
        self.worker
            .as_mut()
            .ok_or(Stop::Closed)?
            .exchange(request, served)
            .await
    }

    pub fn take_log(&mut self) -> String {
        self.worker
            .as_mut()
            .map(Worker::take_log)
            .unwrap_or_default()
    }
}

impl Drop for Lease<'_> {
    /// A worker that is still in a turn is killed.
    fn drop(&mut self) {
        if let Some(worker) = self.worker.take_if(|worker| worker.is_ready()) {
            self.agent.idle().push(worker);
            self.agent.available.add_permits(1);
        }
    }
}
