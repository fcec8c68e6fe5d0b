//! A program that is started once a turn: one JSON object on stdin, the reply on stdout.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use callsheet_core::trace::BreakdownKind;
use callsheet_files::digest::Digest;
use callsheet_files::input::Item;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStdin, ChildStdout};

use super::external::{Answer, MAX_REPLY_BYTES, outage, too_long};
use super::{Stop, Trouble, sources};
use crate::process::{Log, Pipes, Process};

pub(super) struct CommandAgent {
    program: String,
    arguments: Vec<String>,
    folder: PathBuf,
}

/// The program, running for one turn.
pub(super) struct Exchange {
    process: Process,
    stdin: ChildStdin,
    stdout: ChildStdout,
}

impl CommandAgent {
    pub fn read(item: Item, folder: &Path, digest: &mut Digest) -> Option<Self> {
        let words = item.each(|word| {
            word.scalar()
                .map(str::to_owned)
                .or_else(|| word.expected("text"))
        });
        let (program, arguments) = match words.split_first() {
            Some((program, _)) if !item.is_list() && program.contains(' ') => None,
            split => split,
        }
        .or_else(|| {
            item.expected("a list of a program and its arguments, such as [python3, agent.py]")
        })?;
        let named = words
            .iter()
            .filter(|word| Path::new(word).is_relative())
            .map(|word| folder.join(word));
        sources::add(
            digest.value(&json!(words)),
            named.filter(|file| file.is_file()),
        );
        Some(Self {
            program: program.clone(),
            arguments: arguments.to_vec(),
            folder: folder.to_owned(),
        })
    }

    pub fn start(&self) -> Result<(Exchange, Log), Stop> {
        let (process, Pipes { stdin, stdout, log }) =
            Process::spawn(&self.program, &self.arguments, &self.folder).map_err(|error| {
                let cause = format!("cannot run the agent's command `{}`: {error}", self.program);
                let lasting = matches!(
                    error.kind(),
                    ErrorKind::NotFound | ErrorKind::PermissionDenied
                );
                Stop::Trouble(if lasting {
                    Trouble::Permanent(cause)
                } else {
                    Trouble::Outage(cause)
                })
            })?;
        Ok((
            Exchange {
                process,
                stdin,
                stdout,
            },
            log,
        ))
    }
}

impl Exchange {
    pub async fn finish(self, request: &Value, log: &mut Log) -> Result<Answer, Stop> {
        let Self {
            process,
            mut stdin,
            stdout,
        } = self;
        let lost = |error: io::Error| outage(format!("lost track of the agent's command: {error}"));
        let write = async move {
            // An agent need not read its input.
            let _ = stdin.write_all(format!("{request}\n").as_bytes()).await;
            Ok(())
        };
        let read = async {
            let mut reply = Vec::new();
            match stdout
                .take(MAX_REPLY_BYTES as u64 + 1)
                .read_to_end(&mut reply)
                .await
                .map_err(lost)?
            {
                0..=MAX_REPLY_BYTES => Ok(reply),
                _ => Err(too_long(MAX_REPLY_BYTES)),
            }
        };
        let keep_log = async {
            log.read_to_end().await;
            Ok(())
        };
        let exit = async { process.finish().await.map_err(lost) };
        let ((), reply, (), status) = tokio::try_join!(write, read, keep_log, exit)?;
        if status.success() {
            return Ok(Answer {
                text: String::from_utf8_lossy(&reply).into_owned(),
                usage: None,
            });
        }
        Err(Stop::Broke(
            BreakdownKind::Crashed,
            format!("the agent crashed ({status}){}", log.last_words()),
        ))
    }
}
