//! Tells the user of a long wait between attempts, which would otherwise look like a hang.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::failure::{Failure, FailureKind};

/// A shorter wait is not worth a line.
const MIN_ANNOUNCED_WAIT: Duration = Duration::from_secs(5);

/// Announces the long waits for one model. Calls that wait at the same time share one warning.
#[derive(Default)]
pub(crate) struct WaitNotice {
    /// The end of the wait that was last announced.
    announced_until: Mutex<Option<Instant>>,
}

impl WaitNotice {
    pub fn announce(&self, wait: Duration, model: &str, host: &str, failure: &Failure) {
        if wait >= MIN_ANNOUNCED_WAIT && self.is_news(wait) {
            let seconds = wait.as_secs();
            let cause = cause(failure);
            tracing::warn!("Waiting {seconds} s to call {model} again: {host} {cause}");
        }
    }

    /// Records this wait as announced, unless an announced one is still under way.
    fn is_news(&self, wait: Duration) -> bool {
        let now = Instant::now();
        let mut announced_until = self
            .announced_until
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if announced_until.is_some_and(|end| now < end) {
            return false;
        }
        *announced_until = Some(now + wait);
        true
    }
}

/// Says what the server did. Its own words are left out, since they may repeat a key.
fn cause(failure: &Failure) -> String {
    let mut cause = String::from(match failure.kind {
        FailureKind::RateLimit => "is limiting requests",
        FailureKind::Timeout => "did not answer in time",
        FailureKind::Connect => "cannot be reached",
        _ => "is failing",
    });
    if let Some(status) = failure.status {
        cause.push_str(&format!(" (HTTP {status})"));
    }
    if failure.retry_after.is_some() {
        cause.push_str(" and asked for a wait");
    }
    cause
}
