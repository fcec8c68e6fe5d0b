//! A program that is started once a turn: one JSON object on stdin, the reply on stdout.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use callsheet_core::json::shortened;
use callsheet_core::suite::Tool;
use callsheet_core::trace::{BreakdownKind, Step};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::conversation::Turn;
use super::{Stop, Trouble};
use crate::SharedWorld;
use crate::process::{Pipes, Process, read_tail};
use crate::tool_server::{Endpoint, ToolServer};

const DEFAULT_TIMEOUT_SECONDS: f64 = 120.0;
const DEFAULT_MAX_CALLS: u32 = 200;
const MAX_REPLY_BYTES: usize = 4 << 20;
const LOG_BYTES: usize = 16 << 10;

pub(super) struct CommandAgent {
    program: String,
    arguments: Vec<String>,
    folder: PathBuf,
    max_calls: u32,
    timeout_seconds: f64,
    /// Started by the first trial.
    server: OnceLock<std::io::Result<ToolServer>>,
}

pub(super) struct CommandSession<'a> {
    agent: &'a CommandAgent,
    endpoint: Endpoint,
}

impl CommandAgent {
    pub fn new(
        program: String,
        arguments: Vec<String>,
        folder: PathBuf,
        max_steps: Option<u32>,
        timeout: Option<f64>,
    ) -> Self {
        let (max_calls, timeout_seconds) =
            (max_steps.unwrap_or(DEFAULT_MAX_CALLS), timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS));
        Self { program, arguments, folder, max_calls, timeout_seconds, server: OnceLock::new() }
    }

    pub fn start(&self, world: &SharedWorld) -> Result<CommandSession<'_>, Stop> {
        match self.server.get_or_init(ToolServer::start) {
            Ok(server) => {
                Ok(CommandSession { agent: self, endpoint: server.open(world, self.max_calls as usize) })
            }
            Err(error) => {
                Err(Stop::Trouble(Trouble::Permanent(format!("cannot serve the tools on loopback: {error}"))))
            }
        }
    }
}

impl CommandSession<'_> {
    pub async fn respond(&self, turn: Turn<'_>) -> Result<String, Stop> {
        let CommandAgent { max_calls, timeout_seconds, .. } = *self.agent;
        let request = request(&turn, &self.endpoint).to_string();
        let (started, mut stderr) = (Instant::now(), Vec::new());
        let reply = tokio::select! {
            biased;
            () = self.endpoint.out_of_calls() => {
                Err(Stop::Broke(BreakdownKind::OutOfSteps, format!("the agent gave no reply within {max_calls} tool calls")))
            }
            reply = self.exchange(&request, &mut stderr) => reply,
            () = tokio::time::sleep(Duration::from_secs_f64(timeout_seconds)) => {
                Err(Stop::Broke(BreakdownKind::Hung, format!("the agent gave no reply within {timeout_seconds} s, and was killed")))
            }
        };
        turn.cost.seconds = Some(started.elapsed().as_secs_f64());
        turn.log.push_str(&String::from_utf8_lossy(&stderr));
        reply
    }

    async fn exchange(&self, request: &str, log: &mut Vec<u8>) -> Result<String, Stop> {
        let CommandAgent { program, arguments, folder, .. } = self.agent;
        let trouble = |error: std::io::Error| {
            let cause = format!("cannot run the agent's command `{program}`: {error}");
            let lasting =
                matches!(error.kind(), std::io::ErrorKind::NotFound | std::io::ErrorKind::PermissionDenied);
            Stop::Trouble(if lasting { Trouble::Permanent(cause) } else { Trouble::Outage(cause) })
        };
        let (process, Pipes { mut stdin, stdout, stderr }) =
            Process::spawn(program, arguments, folder).map_err(trouble)?;
        let write = async move {
            // An agent need not read its input.
            let _ = stdin.write_all(format!("{request}\n").as_bytes()).await;
            Ok(())
        };
        let read = async {
            let mut reply = Vec::new();
            match stdout.take(MAX_REPLY_BYTES as u64 + 1).read_to_end(&mut reply).await.map_err(trouble)? {
                0..=MAX_REPLY_BYTES => Ok(reply),
                _ => Err(Stop::Broke(
                    BreakdownKind::CutOff,
                    format!("the agent printed more than {} MB", MAX_REPLY_BYTES >> 20),
                )),
            }
        };
        let keep_log = async {
            read_tail(stderr, LOG_BYTES, log).await;
            Ok(())
        };
        let exit = async { process.finish().await.map_err(trouble) };
        let ((), reply, (), status) = tokio::try_join!(write, read, keep_log, exit)?;
        if status.success() {
            return Ok(String::from_utf8_lossy(&reply).into_owned());
        }
        let log = String::from_utf8_lossy(log);
        let last_words = log
            .lines()
            .rfind(|line| !line.trim().is_empty())
            .map(|line| format!(": {}", shortened(line.trim(), 200)));
        Err(Stop::Broke(
            BreakdownKind::Crashed,
            format!("the agent crashed ({status}){}", last_words.unwrap_or_default()),
        ))
    }
}

/// All that an agent is told. It holds none of the case's expectations.
fn request(turn: &Turn, endpoint: &Endpoint) -> Value {
    let (suite, case) = (turn.attempt.suite, turn.attempt.case);
    let message = |step: &Step| match step {
        Step::History(message) => Some(json!(message)),
        Step::User { text } => Some(json!({"role": "user", "content": text})),
        Step::Reply { text } => Some(json!({"role": "assistant", "content": text})),
        Step::Aside { .. } | Step::Call(_) => None,
    };
    json!({
        "case": case.id,
        "repeat": turn.attempt.repeat,
        "messages": turn.world.lock().trace().steps.iter().filter_map(message).collect::<Value>(),
        "user": case.user,
        "now": suite.stage.now,
        "instructions": suite.instructions(),
        "tools": suite.stage.tools.values().map(Tool::contract).collect::<Vec<_>>(),
        "tools_url": endpoint.tools_url,
    })
}
