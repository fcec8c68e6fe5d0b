//! One worker: how it is started, and how it plays a turn.

use std::path::PathBuf;
use std::time::Duration;

use callsheet_core::trace::BreakdownKind;
use callsheet_files::json::shortened;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::channel::{Channel, WorkerMessage};
use crate::agent::early_end::{EarlyEnd, breakdown, outage};
use crate::agent::external::{MAX_REPLY_BYTES, REQUEST_KEYS};
use crate::agent::guard::Guard;
use crate::agent::launcher::Launcher;
use crate::agent::reply::AgentReply;
use crate::process::{DRAIN_TIMEOUT, Log, Process};
use crate::proxy::Route;

/// Printed on stderr after a turn's last output, so that none of it is left for the next trial.
const END_OF_LOG: &str = "\0end of turn\0";
const IMPORT_TIMEOUT: Duration = Duration::from_secs(120);

/// How to start a worker that holds one function.
pub(crate) struct WorkerProgram {
    /// The language's name, for messages.
    pub language: &'static str,
    pub interpreter: String,
    /// What to tell a user whose interpreter cannot be run.
    pub interpreter_help: &'static str,
    pub arguments: Vec<String>,
    /// The worker's own source files by name. They are sent in the setup, its first line of input.
    pub sources: &'static [(&'static str, &'static str)],
    /// The function, such as `agent.py:respond`.
    pub target: String,
    pub launcher: Launcher,
    /// `"mocked"` or `"live"`, by the name of each of the suite's tools.
    pub own_tools: Value,
    /// What a wrapped function needs to know of each of them.
    pub tool_details: Value,
    /// Whether it is to swap the bodies of the frameworks' tools.
    pub swaps: bool,
}

/// A running worker. Dropping it kills its process.
pub(super) struct Worker {
    language: &'static str,
    process: Process,
    channel: Channel,
    log: Log,
    in_turn: bool,
    pub route: Route,
}

impl WorkerProgram {
    pub(super) async fn start(&self) -> Result<Worker, String> {
        let (worker, _) = self.launch(false).await?;
        Ok(worker)
    }

    /// Imports the function once, and gives the files that it is made of.
    pub fn probe(&self) -> Result<Vec<PathBuf>, String> {
        let probe = || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()
                .map_err(|error| error.to_string())?;
            runtime.block_on(async { self.launch(true).await.map(|(_, files)| files) })
        };
        // On a thread of its own, as the caller may be inside a runtime.
        std::thread::scope(|scope| scope.spawn(probe).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    async fn launch(&self, is_probe: bool) -> Result<(Worker, Vec<PathBuf>), String> {
        let route = self.launcher.open_route()?;
        let (process, pipes) = self
            .launcher
            .spawn(&self.interpreter, &self.arguments, &route)
            .map_err(|error| {
                format!(
                    "cannot run `{}`: {error}; {}",
                    self.interpreter, self.interpreter_help
                )
            })?;
        let mut worker = Worker {
            language: self.language,
            process,
            channel: Channel::new(pipes.stdin, pipes.stdout),
            log: pipes.log,
            in_turn: false,
            route,
        };
        let mut setup = json!({
            "target": self.target,
            "keys": REQUEST_KEYS,
            "max_reply": MAX_REPLY_BYTES,
            "end_of_log": END_OF_LOG,
            "probe": is_probe,
            "own_tools": self.own_tools,
            "tool_details": self.tool_details,
            "swap": self.swaps,
        });
        for (name, source) in self.sources {
            setup[*name] = json!(source);
        }
        let cause = match timeout(IMPORT_TIMEOUT, worker.ask(&setup, None)).await {
            Ok(Ok(WorkerMessage::Ready(files))) => {
                worker.log.take();
                return Ok((worker, files));
            }
            Ok(Ok(WorkerMessage::Raised(cause))) => cause,
            Ok(Err(EarlyEnd::Breakdown(breakdown))) => breakdown.message,
            _ => format!(
                "its import did not end within {} s",
                IMPORT_TIMEOUT.as_secs()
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

    /// Has the function play one turn.
    pub async fn respond(
        &mut self,
        request: &Value,
        guard: &Guard,
    ) -> Result<AgentReply, EarlyEnd> {
        match self.ask(request, Some(guard)).await? {
            WorkerMessage::Reply(returned) => AgentReply::read(returned),
            WorkerMessage::Raised(cause) => {
                let message = format!("the agent raised {}", shortened(&cause, 300));
                Err(breakdown(BreakdownKind::Crashed, message))
            }
            WorkerMessage::Outage(cause) => Err(outage(format!(
                "the agent's model provider failed: {cause}"
            ))),
            WorkerMessage::Ready(_) => Err(outage(format!(
                "the {} worker is out of step",
                self.language
            ))),
        }
    }

    /// Sends a line, and waits for the worker's answer and its log, or for its death.
    async fn ask(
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
            "the agent's {} died ({status}){}",
            self.language,
            self.log.last_words()
        );
        Err(breakdown(BreakdownKind::Crashed, message))
    }
}
