//! Decides whether a failed request is sent again, and after how long.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};

use crate::failure::{Failure, FailureKind};

/// This many retries outlast a limit that is counted by the minute.
const DEFAULT_RETRIES: u32 = 7;
/// When the server does not respond at all, each attempt may be slow, and a wrong address should be reported soon.
const DEFAULT_RETRIES_WITHOUT_RESPONSE: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const MAX_BACKOFF: Duration = Duration::from_secs(30);
/// If a server asks for a longer wait, the request fails at once.
const MAX_REQUESTED_WAIT: Duration = Duration::from_secs(120);

/// Counts the retries of one request.
pub(crate) struct Retries {
    /// The user's `max_retries`.
    limit: Option<u32>,
    used: u32,
    attempts_without_response: u32,
    backoff: ExponentialBackoff,
}

impl Retries {
    pub fn new(limit: Option<u32>) -> Self {
        let backoff = ExponentialBuilder::new()
            .with_min_delay(FIRST_BACKOFF)
            .with_max_delay(MAX_BACKOFF)
            .with_jitter()
            .without_max_times()
            .build();
        Self {
            limit,
            used: 0,
            attempts_without_response: 0,
            backoff,
        }
    }

    pub fn used(&self) -> u32 {
        self.used
    }

    /// Returns how long to wait before the next attempt, or `None` to give up.
    pub fn wait_after(&mut self, failure: &Failure) -> Option<Duration> {
        match failure.kind {
            FailureKind::RateLimit | FailureKind::Server => {}
            FailureKind::Timeout | FailureKind::Connect => self.attempts_without_response += 1,
            _ => return None,
        }
        if self.are_used_up() {
            return None;
        }
        self.used += 1;
        let backoff = self.backoff.next()?;
        match failure.retry_after {
            None => Some(backoff),
            Some(wait) if wait > MAX_REQUESTED_WAIT => None,
            // The addition keeps calls that were told the same time from returning together.
            Some(wait) => Some(wait + backoff / 4),
        }
    }

    fn are_used_up(&self) -> bool {
        match self.limit {
            Some(limit) => self.used >= limit,
            None => {
                self.used >= DEFAULT_RETRIES
                    || self.attempts_without_response > DEFAULT_RETRIES_WITHOUT_RESPONSE
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waits(limit: Option<u32>, kind: FailureKind) -> Vec<Duration> {
        let mut retries = Retries::new(limit);
        std::iter::from_fn(|| retries.wait_after(&Failure::new(kind, ""))).collect()
    }

    #[test]
    fn default_retries_outlast_a_minute_but_not_a_silent_server() {
        assert!(
            waits(None, FailureKind::RateLimit).iter().sum::<Duration>() > Duration::from_secs(60)
        );
        assert_eq!(waits(None, FailureKind::Connect).len(), 2);
        assert_eq!(waits(Some(20), FailureKind::Connect).len(), 20);
        assert!(
            waits(Some(200), FailureKind::Server)
                .iter()
                .all(|wait| *wait <= 2 * MAX_BACKOFF)
        );
    }
}
