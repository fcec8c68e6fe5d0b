//! A program that is given one line of JSON on stdin, prints its answer and exits.

use std::io;
use std::process::ExitStatus;

use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStdin, ChildStdout};

use super::early_end::{EarlyEnd, outage, too_long};
use super::external::MAX_REPLY_BYTES;
use crate::process::{DRAIN_TIMEOUT, Log, Pipes, Process};

/// The running program. Dropping it kills its process.
pub(super) struct OneShot {
    process: Process,
    stdin: Option<ChildStdin>,
    stdout: ChildStdout,
    log: Log,
    printed: Vec<u8>,
}

/// What is left of the program.
pub(super) struct Ended {
    pub status: Result<ExitStatus, EarlyEnd>,
    pub printed: String,
    pub log: Log,
}

impl OneShot {
    pub fn new((process, pipes): (Process, Pipes)) -> Self {
        Self {
            process,
            stdin: Some(pipes.stdin),
            stdout: pipes.stdout,
            log: pipes.log,
            printed: Vec::new(),
        }
    }

    /// Sends the input, and reads until the program exits. The caller sets the time limit.
    pub async fn exit(&mut self, input: &Value) -> Result<ExitStatus, EarlyEnd> {
        let stdin = self.stdin.take();
        let send_input = async move {
            if let Some(mut stdin) = stdin {
                // A program need not read its input.
                let _ = stdin.write_all(format!("{input}\n").as_bytes()).await;
            }
            Ok(())
        };
        let read = read_output(&mut self.stdout, &mut self.printed, &mut self.log);
        tokio::select! {
            biased;
            Err(early_end) = async { tokio::try_join!(send_input, read) } => Err(early_end),
            status = self.process.exit() => status.map_err(lost_track),
        }
    }

    /// Takes what came of [`Self::exit`], and reads the rest of the output.
    pub async fn finish(mut self, mut status: Result<ExitStatus, EarlyEnd>) -> Ended {
        // This kills what it left behind, but for a daemon, whose hold on the pipes is not waited out.
        drop(self.process);
        if status.is_ok() {
            let rest = read_output(&mut self.stdout, &mut self.printed, &mut self.log);
            if let Ok(Err(early_end)) = tokio::time::timeout(DRAIN_TIMEOUT, rest).await {
                status = Err(early_end);
            }
        }
        Ended {
            status,
            printed: String::from_utf8_lossy(&self.printed).into_owned(),
            log: self.log,
        }
    }
}

/// Reads stdout and stderr to their ends. It can be cancelled and called again without loss.
async fn read_output(
    stdout: &mut ChildStdout,
    reply: &mut Vec<u8>,
    log: &mut Log,
) -> Result<(), EarlyEnd> {
    let read_log = async {
        log.read_to_end().await;
        Ok(())
    };
    tokio::try_join!(read_reply(stdout, reply), read_log)?;
    Ok(())
}

async fn read_reply(stdout: &mut ChildStdout, reply: &mut Vec<u8>) -> Result<(), EarlyEnd> {
    while stdout.read_buf(reply).await.map_err(lost_track)? > 0 {
        if reply.len() > MAX_REPLY_BYTES {
            return Err(too_long(MAX_REPLY_BYTES));
        }
    }
    Ok(())
}

fn lost_track(error: io::Error) -> EarlyEnd {
    outage(format!("lost track of the command: {error}"))
}
