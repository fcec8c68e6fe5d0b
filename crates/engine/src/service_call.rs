//! What is noted of a request to an agent that is a service.

use std::time::Instant;

/// The last request of one trial.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ServiceCall {
    pub sent: Instant,
    pub ended: Instant,
    /// False if the service could not be reached, or a gateway answered that it was not there.
    pub was_available: bool,
}

impl ServiceCall {
    /// A request that has just ended.
    pub fn sent_at(sent: Instant, was_available: bool) -> Self {
        Self {
            sent,
            ended: Instant::now(),
            was_available,
        }
    }
}
