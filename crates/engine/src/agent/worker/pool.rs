//! Lends out idle workers, and starts new ones as they are needed.

use std::num::NonZero;
use std::sync::Mutex;

use tokio::sync::Semaphore;

use super::process::Worker;
use crate::mutex::lock;

/// The workers of one program. Each has a `T` that lives as long as it does.
pub(super) struct Pool<T> {
    idle: Mutex<Vec<(Worker, T)>>,
    /// A permit for each idle worker.
    available: Semaphore,
    /// Importing an SDK takes seconds of CPU, so no more workers start at once than there are cores.
    starting: Semaphore,
}

impl<T> Pool<T> {
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self {
            idle: Mutex::default(),
            available: Semaphore::new(0),
            starting: Semaphore::new(cores),
        }
    }

    /// An idle worker or the one that `start` gives, whichever can be had first.
    pub async fn take(
        &self,
        start: impl Future<Output = Result<(Worker, T), String>>,
    ) -> Result<(Worker, T), String> {
        loop {
            let idle = tokio::select! {
                biased;
                Ok(permit) = self.available.acquire() => {
                    permit.forget();
                    lock(&self.idle).pop()
                }
                _permit = self.starting.acquire() => return start.await,
            };
            if let Some((mut worker, own)) = idle
                && worker.is_ready()
            {
                return Ok((worker, own));
            }
        }
    }

    /// Takes a worker back. One that was left in the middle of a turn is killed.
    pub fn give_back(&self, mut worker: Worker, own: T) {
        if worker.is_ready() {
            lock(&self.idle).push((worker, own));
            self.available.add_permits(1);
        }
    }
}
