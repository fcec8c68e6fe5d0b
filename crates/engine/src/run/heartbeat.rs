//! A file that says when a run was last alive. It outlasts the run only if the run is killed.

use std::convert::Infallible;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// It holds two times in milliseconds since 1970: the run's start and its last beat.
const FILE: &str = ".running";
const INTERVAL: Duration = Duration::from_millis(250);
/// How long after its last beat a run, or its agent, may still have been alive.
const SLACK: Duration = Duration::from_secs(1);

/// Keeps the file in a run's folder up to date, until the future is dropped.
pub(super) async fn beat(run: &Path) -> Infallible {
    if let Err(error) = keep_writing(run).await {
        tracing::debug!(%error, "the run has no heartbeat");
    }
    std::future::pending().await
}

/// Marks the run as having ended in good order.
pub(super) fn clear(run: &Path) {
    // If it stays, the run is only taken for one that was killed.
    let _ = std::fs::remove_file(run.join(FILE));
}

/// When the run in this folder was alive, if it was killed.
pub(super) fn lifetime_of_killed(run: &Path) -> Option<RangeInclusive<SystemTime>> {
    let text = std::fs::read_to_string(run.join(FILE)).ok()?;
    let (start, last_beat) = text.split_once(' ')?;
    let time = |text: &str| UNIX_EPOCH.checked_add(Duration::from_millis(text.parse().ok()?));
    Some(time(start)?.checked_sub(SLACK)?..=time(last_beat)?.checked_add(SLACK)?)
}

async fn keep_writing(run: &Path) -> io::Result<()> {
    let now = || UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
    let start = now();
    let mut file = File::create(run.join(FILE))?;
    loop {
        // One write in place, so that a kill never finds the file empty.
        file.rewind()?;
        file.write_all(format!("{start} {}", now()).as_bytes())?;
        tokio::time::sleep(INTERVAL).await;
    }
}
