//! One worker: how it is started, and how it is asked something.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use callsheet_core::trace::BreakdownKind;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::channel::{Channel, WorkerMessage};
use super::language::Language;
use crate::agent::early_end::{EarlyEnd, breakdown};
use crate::agent::guard::Guard;
use crate::process::{DRAIN_TIMEOUT, Log, Pipes, Process};

/// Printed on stderr after a turn's last output, so that none of it is left for the next trial.
const END_OF_LOG: &str = "\0end of turn\0";

/// How to start a worker.
pub(super) struct WorkerProgram {
    pub language: &'static Language,
    /// `agent` or `check`. It picks the worker's main module.
    pub role: &'static str,
    pub interpreter: String,
    /// The function to import, such as `agent.py:respond`.
    pub target: String,
    pub import_timeout: Duration,
    /// What the main module needs to know. It is sent in the setup, the worker's first line of input.
    pub settings: Value,
}

/// A running worker. Dropping it kills its process.
pub(super) struct Worker {
    pub language: &'static str,
    role: &'static str,
    process: Process,
    channel: Channel,
    log: Log,
    in_turn: bool,
}

impl WorkerProgram {
    /// Starts a worker with `spawn`. A probe also gives the files that its function is made of.
    pub async fn launch(
        &self,
        spawn: impl FnOnce(&str, &[String]) -> io::Result<(Process, Pipes)>,
        is_probe: bool,
    ) -> Result<(Worker, Vec<PathBuf>), String> {
        let language = self.language;
        let arguments: Vec<String> = language.arguments.iter().map(ToString::to_string).collect();
        let (process, pipes) = spawn(&self.interpreter, &arguments).map_err(|error| {
            format!(
                "cannot run `{}`: {error}; {}",
                self.interpreter, language.interpreter_help
            )
        })?;
        let mut worker = Worker {
            language: language.name,
            role: self.role,
            process,
            channel: Channel::new(pipes.stdin, pipes.stdout),
            log: pipes.log,
            in_turn: false,
        };
        let mut setup = self.settings.clone();
        setup["role"] = json!(self.role);
        setup["target"] = json!(self.target);
        setup["end_of_log"] = json!(END_OF_LOG);
        setup["probe"] = json!(is_probe);
        for (name, source) in language.sources {
            setup[*name] = json!(source);
        }
        let cause = match timeout(self.import_timeout, worker.ask(&setup, None)).await {
            Ok(Ok(WorkerMessage::Ready(files))) => {
                worker.log.take();
                return Ok((worker, files));
            }
            Ok(Ok(WorkerMessage::Raised(cause))) => cause,
            Ok(Err(EarlyEnd::Breakdown(breakdown))) => breakdown.message,
            _ => format!(
                "its import did not end within {} s",
                self.import_timeout.as_secs()
            ),
        };
        Err(format!("cannot load `{}`: {cause}", self.target))
    }
}

impl Worker {
    /// Whether it can take another trial.
    pub fn is_ready(&mut self) -> bool {
        !self.in_turn && self.process.is_running()
    }

    pub fn take_log(&mut self) -> String {
        self.log.take()
    }

    /// Sends a line, and waits for the worker's answer and its log, or for its death.
    pub async fn ask(
        &mut self,
        line: &Value,
        guard: Option<&Guard>,
    ) -> Result<WorkerMessage, EarlyEnd> {
        self.in_turn = true;
        let read_log = async {
            self.log.read_to(END_OF_LOG.as_bytes()).await;
            Ok(())
        };
        let exchange = self.channel.exchange(line, guard);
        let message = tokio::select! {
            biased;
            both = async { tokio::try_join!(exchange, read_log) } => both?.0,
            _ = self.process.exit() => None,
        };
        if let Some(message) = message {
            self.in_turn = false;
            return Ok(message);
        }
        let status = match self.process.exit().await {
            Ok(status) => status.to_string(),
            Err(error) => error.to_string(),
        };
        let _ = timeout(DRAIN_TIMEOUT, self.log.read_to_end()).await;
        let message = format!(
            "the {}'s {} died ({status}){}",
            self.role,
            self.language,
            self.log.last_words()
        );
        Err(breakdown(BreakdownKind::Crashed, message))
    }
}
