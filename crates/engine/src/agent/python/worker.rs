//! One Python process, and the lines of JSON that pass between it and Callsheet. `worker.py` is the other end.

use std::path::PathBuf;
use std::time::Duration;

use callsheet_core::trace::BreakdownKind;
use callsheet_core::transcript::arguments;
use callsheet_files::json::shortened;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::time::timeout;

use crate::agent::Stop;
use crate::agent::external::{Answer, MAX_REPLY_BYTES, REQUEST_KEYS, outage, too_long, usage};
use crate::process::{Log, Pipes, Process};
use crate::tool_server::Served;

/// Takes the code from the first line of stdin, as a command line is no place for it.
/// The agent's folder is off the path until the worker has its own imports, which a `token.py` there would hide.
const BOOTSTRAP: &str = "import sys; sys.path[:] = filter(None, sys.path); import json; \
    s = json.loads(sys.stdin.buffer.readline()); exec(s['worker'], {'SETUP': s})";
/// Printed on stderr after a turn's last output, so that none of it is left for the next trial.
const END_OF_LOG: &str = "\0end of turn\0";
const IMPORT_TIMEOUT: Duration = Duration::from_secs(120);
/// How long a dead worker's children may keep its stderr open.
const LAST_WORDS_TIMEOUT: Duration = Duration::from_millis(200);

pub(super) struct Function {
    pub interpreter: String,
    /// `agent.py:respond` or `package.module:respond`
    pub target: String,
    pub folder: PathBuf,
}

pub(super) struct Worker {
    process: Process,
    channel: Channel,
    log: Log,
    in_turn: bool,
}

struct Channel {
    stdin: ChildStdin,
    stdout: BufReader<ChildStdout>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Message {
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
    Raised(String),
    /// The function's model provider failed.
    Outage(String),
}

impl Function {
    pub async fn start(&self) -> Result<Worker, String> {
        Ok(self.launch(false).await?.0)
    }

    /// Imports the function, and gives the files that it is made of.
    pub fn probe(&self) -> Result<Vec<PathBuf>, String> {
        let probe = || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build();
            runtime
                .map_err(|error| error.to_string())?
                .block_on(async { Ok(self.launch(true).await?.1) })
        };
        // On a thread of its own, as the caller may be inside a runtime.
        std::thread::scope(|scope| scope.spawn(probe).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    async fn launch(&self, probe: bool) -> Result<(Worker, Vec<PathBuf>), String> {
        let Self {
            interpreter,
            target,
            folder,
        } = self;
        let (process, Pipes { stdin, stdout, log }) =
            Process::spawn(interpreter, &["-u", "-c", BOOTSTRAP].map(String::from), folder).map_err(|error| {
                format!("cannot run `{interpreter}`: {error}; `interpreter` picks the Python, such as .venv/bin/python")
            })?;
        let channel = Channel {
            stdin,
            stdout: BufReader::new(stdout),
        };
        let mut worker = Worker {
            process,
            channel,
            log,
            in_turn: false,
        };
        let setup = json!({
            "worker": include_str!("worker.py"),
            "callables": include_str!("callables.py"),
            "target": target,
            "keys": REQUEST_KEYS,
            "max_reply": MAX_REPLY_BYTES,
            "end_of_log": END_OF_LOG,
            "probe": probe,
        });
        let cause = match timeout(IMPORT_TIMEOUT, worker.ask(&setup, None)).await {
            Ok(Ok(Message::Ready(files))) => {
                worker.log.take();
                return Ok((worker, files));
            }
            Ok(Ok(Message::Raised(cause)) | Err(Stop::Broke(_, cause))) => cause,
            _ => format!(
                "its import did not end within {} s",
                IMPORT_TIMEOUT.as_secs()
            ),
        };
        Err(format!("cannot load `{target}`: {cause}"))
    }
}

impl Worker {
    pub fn is_ready(&mut self) -> bool {
        !self.in_turn && self.process.is_running()
    }

    pub fn take_log(&mut self) -> String {
        self.log.take()
    }

    pub async fn exchange(&mut self, request: &Value, served: &Served) -> Result<Answer, Stop> {
        match self.ask(request, Some(served)).await? {
            Message::Reply {
                text,
                usage: reported,
            } => Ok(Answer {
                text,
                usage: usage(&reported),
            }),
            Message::Raised(cause) => Err(Stop::Broke(
                BreakdownKind::Crashed,
                format!("the agent raised {}", shortened(&cause, 300)),
            )),
            Message::Outage(cause) => Err(outage(format!(
                "the agent's model provider failed: {cause}"
            ))),
            Message::Ready(_) | Message::Call { .. } => {
                Err(outage("the Python worker is out of step"))
            }
        }
    }

    /// Sends a line, and answers tool calls until another message comes.
    async fn ask(&mut self, line: &Value, served: Option<&Served>) -> Result<Message, Stop> {
        self.in_turn = true;
        let Self {
            process,
            channel,
            log,
            ..
        } = self;
        let keep_log = async {
            log.read_to(END_OF_LOG.as_bytes()).await;
            Ok(())
        };
        let ended = tokio::select! {
            biased;
            ended = async { tokio::try_join!(channel.converse(line, served), keep_log) } => ended?.0,
            _ = process.exit() => None,
        };
        if let Some(message) = ended {
            self.in_turn = false;
            return Ok(message);
        }
        let status = process
            .exit()
            .await
            .map_or_else(|error| error.to_string(), |status| status.to_string());
        let _ = timeout(LAST_WORDS_TIMEOUT, log.read_to_end()).await;
        Err(Stop::Broke(
            BreakdownKind::Crashed,
            format!("the agent's Python died ({status}){}", log.last_words()),
        ))
    }
}

impl Channel {
    /// `None` if the worker has gone.
    async fn converse(
        &mut self,
        first: &Value,
        served: Option<&Served>,
    ) -> Result<Option<Message>, Stop> {
        let mut outgoing = format!("{first}\n");
        loop {
            let mut line = Vec::new();
            let mut stdout = (&mut self.stdout).take(MAX_REPLY_BYTES as u64 + 1);
            if self.stdin.write_all(outgoing.as_bytes()).await.is_err() {
                return Ok(None);
            }
            match stdout.read_until(b'\n', &mut line).await {
                Ok(0) | Err(_) => return Ok(None),
                Ok(1..=MAX_REPLY_BYTES) => {}
                Ok(_) => return Err(too_long(MAX_REPLY_BYTES)),
            }
            outgoing = match (serde_json::from_slice(&line), served) {
                (Ok(Message::Call { tool, args }), Some(served)) => {
                    format!(
                        "{}\n",
                        json!(served.call(&tool, arguments(args.into())).response)
                    )
                }
                (Ok(message), _) => return Ok(Some(message)),
                // What the interpreter printed as it started, before the worker had stdout to itself.
                (Err(_), None) => String::new(),
                (Err(error), Some(_)) => {
                    return Err(outage(format!(
                        "the Python worker's answer cannot be read: {error}"
                    )));
                }
            };
        }
    }
}
