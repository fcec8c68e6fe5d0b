//! Keeps to the user's `requests_per_minute`.

use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

/// Spaces requests evenly, as providers enforce a minute's limit over shorter spans too.
pub(crate) struct Pace {
    gap: Duration,
    /// When the next request may go. The lock makes callers take turns, so that none waits for ever.
    next_turn: Mutex<Instant>,
}

impl Pace {
    pub fn per_minute(requests: u32) -> Self {
        Self {
            gap: Duration::from_secs(60) / requests.max(1),
            next_turn: Mutex::new(Instant::now()),
        }
    }

    /// Waits until a request may go, and returns how long that took.
    pub async fn wait(&self) -> Duration {
        let arrived = Instant::now();
        let mut next_turn = self.next_turn.lock().await;
        if *next_turn > Instant::now() {
            sleep_until(*next_turn).await;
        }
        *next_turn = Instant::now() + self.gap;
        arrived.elapsed()
    }
}
