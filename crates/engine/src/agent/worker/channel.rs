//! The lines of JSON that pass between Callsheet and a worker.
//!
//! Callsheet sends the setup, then a request for each turn. The worker answers each with any number of
//! calls, which get their results, and then one other message.

use std::path::PathBuf;

use callsheet_core::chat::arguments;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};

use crate::agent::early_end::{EarlyEnd, outage, too_long};
use crate::agent::external::MAX_REPLY_BYTES;
use crate::tool_server::ServedWorld;

/// A worker's stdin and stdout.
pub(super) struct Channel {
    stdin: ChildStdin,
    stdout: BufReader<ChildStdout>,
}

/// One line from a worker.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum WorkerMessage {
    /// The function is imported. A probe also lists the user's files that this read.
    Ready(Vec<PathBuf>),
    Call {
        tool: String,
        args: String,
    },
    Reply {
        text: String,
        usage: Value,
    },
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

    /// Sends a line, and answers tool calls until another message comes. Gives `None` if the worker has
    /// gone. There is no `world` while the worker starts.
    pub async fn exchange(
        &mut self,
        first: &Value,
        world: Option<&ServedWorld>,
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
            outgoing = match (serde_json::from_slice(&line), world) {
                (Ok(WorkerMessage::Call { tool, args }), Some(world)) => {
                    let answered = world.call(&tool, arguments(args.into())).await;
                    format!("{}\n", json!(answered.response))
                }
                (Ok(message), _) => return Ok(Some(message)),
                // The interpreter printed this as it started, before the worker had stdout to itself.
                (Err(_), None) => String::new(),
                (Err(error), Some(_)) => {
                    return Err(outage(format!(
                        "the worker's answer cannot be read: {error}"
                    )));
                }
            };
        }
    }
}
