//! Stops waiting for a script that takes too long.
//!
//! The interpreter cannot be stopped inside a native call, such as a search of a long string. So a script
//! runs on a thread of its own, and is abandoned there when its time is up.

use std::cell::Cell;
use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Condvar, LazyLock, Mutex, PoisonError};
use std::time::Duration;

const STACK_BYTES: usize = 4 << 20;

type Task = Box<dyn FnOnce() + Send>;

thread_local! {
    /// The thread that runs this thread's scripts. Starting one for each call would slow short scripts.
    static SCRIPT_THREAD: Cell<Option<Sender<Task>>> = const { Cell::new(None) };
}

/// How many more scripts may run now. Too many at once would slow each other past the limit.
static FREE_SLOTS: LazyLock<Mutex<usize>> =
    LazyLock::new(|| Mutex::new(2 * std::thread::available_parallelism().map_or(1, NonZero::get)));
static SLOT_FREED: Condvar = Condvar::new();

/// Tells running work that nobody waits for it any more.
#[derive(Clone, Default)]
pub(super) struct Abandoned(Arc<AtomicBool>);

/// Why work gave no result.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum Unfinished {
    #[error("it went over its limit of {} s", .0.as_secs())]
    OutOfTime(Duration),
    #[error("its thread could not be started, or died")]
    NoThread,
}

/// The right to run one script, until it is dropped.
struct Slot;

/// Runs `work` on another thread, and waits for it no longer than `limit`.
pub(super) fn within<T: Send + 'static>(
    limit: Duration,
    work: impl FnOnce(Abandoned) -> T + Send + 'static,
) -> Result<T, Unfinished> {
    let _slot = Slot::take();
    let thread = SCRIPT_THREAD.take().map_or_else(start_thread, Ok)?;
    let abandoned = Abandoned::default();
    let seen_by_work = abandoned.clone();
    let (send_result, result) = mpsc::sync_channel(1);
    let task = move || {
        // Sending fails only if the work was abandoned.
        let _ = send_result.send(work(seen_by_work));
    };
    thread
        .send(Box::new(task))
        .map_err(|_| Unfinished::NoThread)?;
    match result.recv_timeout(limit) {
        Ok(value) => {
            SCRIPT_THREAD.set(Some(thread));
            Ok(value)
        }
        Err(RecvTimeoutError::Timeout) => {
            abandoned.0.store(true, Ordering::Relaxed);
            Err(Unfinished::OutOfTime(limit))
        }
        Err(RecvTimeoutError::Disconnected) => Err(Unfinished::NoThread),
    }
}

/// Starts a thread that runs tasks until the sender is dropped.
fn start_thread() -> Result<Sender<Task>, Unfinished> {
    let (sender, tasks) = mpsc::channel::<Task>();
    std::thread::Builder::new()
        .name("script".to_owned())
        .stack_size(STACK_BYTES)
        .spawn(move || {
            for task in tasks {
                task();
            }
        })
        .map_err(|_| Unfinished::NoThread)?;
    Ok(sender)
}

impl Abandoned {
    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Slot {
    fn take() -> Self {
        let free = FREE_SLOTS.lock().unwrap_or_else(PoisonError::into_inner);
        let mut free = SLOT_FREED
            .wait_while(free, |free| *free == 0)
            .unwrap_or_else(PoisonError::into_inner);
        *free -= 1;
        Self
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        *FREE_SLOTS.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        SLOT_FREED.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_that_cannot_be_stopped_is_abandoned_and_holds_up_no_other() {
        let limit = Duration::from_millis(50);
        let (release, released) = mpsc::channel();
        let (report, reported) = mpsc::channel();
        let stuck = within(limit, move |abandoned| {
            released.recv().unwrap();
            report.send(abandoned.is_set()).unwrap();
        });
        assert_eq!(stuck, Err(Unfinished::OutOfTime(limit)));
        assert_eq!(within(Duration::from_secs(60), |_| 7), Ok(7));
        release.send(()).unwrap();
        assert_eq!(reported.recv(), Ok(true));
    }
}
