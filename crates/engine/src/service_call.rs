//! What is noted of a request to an agent that is a service.

use std::time::Instant;

/// The last request of one trial.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ServiceCall {
    pub sent: Instant,
    /// For a request that a gateway gave up on, this is `sent`: it hung, and no later crash cut it off.
    pub ended: Instant,
    /// False if the service could not be reached, or a gateway answered that it was not there.
    pub was_available: bool,
    /// Whether a resume is trying the trial again.
    pub is_retry: bool,
}

impl ServiceCall {
    /// A request that has just ended.
    pub fn sent_at(sent: Instant, was_available: bool, timed_out: bool) -> Self {
        Self {
            sent,
            ended: if timed_out { sent } else { Instant::now() },
            was_available,
            is_retry: false,
        }
    }
}
