//! The lines of JSON that pass between Callsheet and a worker.
//!
//! Callsheet sends the setup, then a request for each turn. The worker answers each with any number of
//! [`WorkerRequest`]s, which get one line each, and then one [`WorkerMessage`].

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};

use crate::agent::early_end::{EarlyEnd, outage, too_long};
use crate::agent::external::MAX_REPLY_BYTES;
use crate::agent::guard::{Guard, WorkerRequest};

/// A worker's stdin and stdout.
pub(super) struct Channel {
    stdin: ChildStdin,
    stdout: BufReader<ChildStdout>,
}

/// The line that ends a worker's start or its turn.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum WorkerMessage {
    /// The function is imported. A probe also lists the user's files that this read.
    Ready(Vec<PathBuf>),
    /// The text under `reply`, and whatever the function returned beside it.
    Reply(Value),
    /// The function raised this exception.
    Raised(String),
    /// The function's model provider failed.
    Outage(String),
}

impl Channel {
    pub fn new(stdin: ChildStdin, stdout: ChildStdout) -> Self {
        Self {
            stdin,
            stdout: BufReader::new(stdout),
        }
    }

    /// Sends a line, and answers requests until a message comes. Gives `None` if the worker has gone.
    /// There is no `guard` while the worker starts.
    pub async fn exchange(
        &mut self,
        first: &Value,
        guard: Option<&Guard>,
    ) -> Result<Option<WorkerMessage>, EarlyEnd> {
        let mut outgoing = format!("{first}\n");
        loop {
            if self.stdin.write_all(outgoing.as_bytes()).await.is_err() {
                return Ok(None);
            }
            let mut line = Vec::new();
            let mut stdout = (&mut self.stdout).take(MAX_REPLY_BYTES as u64 + 1);
            match stdout.read_until(b'\n', &mut line).await {
                Ok(0) | Err(_) => return Ok(None),
                Ok(1..=MAX_REPLY_BYTES) => {}
                Ok(_) => return Err(too_long(MAX_REPLY_BYTES)),
            }
            if let Ok(message) = serde_json::from_slice(&line) {
                return Ok(Some(message));
            }
            let Some(guard) = guard else {
                // The interpreter printed this as it started, before the worker had stdout to itself.
                outgoing.clear();
                continue;
            };
            let request: WorkerRequest = serde_json::from_slice(&line)
                .map_err(|error| outage(format!("the worker's answer cannot be read: {error}")))?;
            outgoing = format!("{}\n", guard.answer(request).await?);
        }
    }
}
