//! A program that is started once a turn: one JSON object on stdin, the reply on stdout.

use std::io::{self, ErrorKind};
use std::path::Path;

use callsheet_core::trace::BreakdownKind;
use callsheet_files::input::{Item, Key, Shape};
use callsheet_runs::RunError;
use futures::future::BoxFuture;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::ChildStdout;

use super::dialogue::Dialogue;
use super::early_end::{EarlyEnd, breakdown, outage, permanent, too_long};
use super::external::{ExternalTrial, Harness, MAX_REPLY_BYTES};
use super::interface::{Agent, Played};
use super::kind::{AgentFile, AgentKind};
use super::launcher::Launcher;
use super::reply::AgentReply;
use super::sources;
use crate::attempt::Attempt;
use crate::process::{DRAIN_TIMEOUT, Log, Pipes, Process};
use crate::proxy::Route;

pub(super) const KIND: AgentKind = AgentKind {
    key: Key::new("command", Shape::Texts).about("A program and its arguments."),
    own_keys: &[Key::new("output", Shape::Choice(&["text", "json"])).about(
        "`json`: it prints an object with `reply`, and perhaps `steps`, `contexts` and `usage`.",
    )],
    is_external: true,
    runs_in_folder: true,
    read,
};

/// The status by which a program says that something it needs is down. It is `EX_TEMPFAIL` in `sysexits.h`.
const OUTAGE_STATUS: i32 = 75;

struct CommandAgent {
    program: String,
    arguments: Vec<String>,
    launcher: Launcher,
    prints_json: bool,
    harness: Harness,
}

fn read(item: Item, file: &mut AgentFile) -> Option<Box<dyn Agent>> {
    const EXPECTED: &str = "a list of a program and its arguments, such as [python3, agent.py]";
    let harness = Harness::read(file);
    let launcher = Launcher::read(file);
    let words = item.each(|word| match word.scalar() {
        Some(text) => Some(text.to_owned()),
        None => word.expected("text"),
    });
    let Some((program, arguments)) = words.split_first() else {
        return item.expected(EXPECTED);
    };
    if !item.is_list() && program.contains(' ') {
        return item.expected(EXPECTED);
    }
    let named_files = words
        .iter()
        .filter(|word| Path::new(word).is_relative())
        .map(|word| file.folder.join(word))
        .filter(|path| path.is_file());
    file.digest.value(&json!(words));
    sources::add(&mut file.digest, named_files);
    let output = file.fields.get("output");
    let prints_json =
        output.and_then(|item| item.choice(&["text", "json"], |name| name)) == Some("json");
    if prints_json {
        file.digest.text("output: json");
    }
    Some(Box::new(CommandAgent {
        prints_json,
        program: program.clone(),
        arguments: arguments.to_vec(),
        launcher,
        harness: harness?,
    }))
}

impl Agent for CommandAgent {
    fn play<'a>(&'a self, attempt: Attempt<'a>) -> BoxFuture<'a, Result<Played, RunError>> {
        Box::pin(async move {
            let mut dialogue = Dialogue::new(attempt);
            let ended = self.take_turns(&mut dialogue).await;
            Ok(dialogue.finish(ended))
        })
    }
}

impl CommandAgent {
    async fn take_turns(&self, dialogue: &mut Dialogue<'_>) -> Result<(), EarlyEnd> {
        let mut trial = self.harness.open(dialogue).await?;
        let route = self.launcher.open_route().map_err(permanent)?;
        trial.guard(&route, dialogue).gives_urls();
        while let Some(request) = trial.next_request(dialogue).await? {
            let reply = match self.run_once(&request, &trial, &route, dialogue).await {
                Ok(printed) if self.prints_json => read_json(&printed),
                printed => printed.map(AgentReply::of_text),
            };
            trial.end_turn(dialogue, reply)?;
        }
        Ok(())
    }

    /// Runs the program for one turn, and gives what it printed.
    async fn run_once(
        &self,
        request: &Value,
        trial: &ExternalTrial<'_>,
        route: &Route,
        dialogue: &mut Dialogue<'_>,
    ) -> Result<String, EarlyEnd> {
        let (mut process, pipes) = self.start(route)?;
        let Pipes {
            mut stdin,
            mut stdout,
            mut log,
        } = pipes;
        let mut reply = Vec::new();
        let send_request = async move {
            // An agent need not read its input.
            let _ = stdin.write_all(format!("{request}\n").as_bytes()).await;
            Ok(())
        };
        let work = async {
            let talk = async {
                tokio::try_join!(send_request, read_output(&mut stdout, &mut reply, &mut log))
            };
            tokio::select! {
                biased;
                Err(early_end) = talk => Err(early_end),
                status = process.exit() => status.map_err(lost_track),
            }
        };
        let mut exited = trial.within_limits(dialogue, work).await;
        // This kills what it left behind, but for a daemon, whose hold on the pipes is not waited out.
        drop(process);
        if exited.is_ok() {
            let rest = read_output(&mut stdout, &mut reply, &mut log);
            if let Ok(Err(early_end)) = tokio::time::timeout(DRAIN_TIMEOUT, rest).await {
                exited = Err(early_end);
            }
        }
        let last_words = log.last_words();
        dialogue.log.push_str(&log.take());
        let status = exited?;
        if status.code() == Some(OUTAGE_STATUS) {
            return Err(outage(format!(
                "the agent reported an outage (exit status {OUTAGE_STATUS}){last_words}"
            )));
        }
        if !status.success() {
            let message = format!("the agent crashed ({status}){last_words}");
            return Err(breakdown(BreakdownKind::Crashed, message));
        }
        Ok(String::from_utf8_lossy(&reply).into_owned())
    }

    fn start(&self, route: &Route) -> Result<(Process, Pipes), EarlyEnd> {
        self.launcher
            .spawn(&self.program, &self.arguments, route)
            .map_err(|error| {
                let cause = format!("cannot run the agent's command `{}`: {error}", self.program);
                match error.kind() {
                    ErrorKind::NotFound | ErrorKind::PermissionDenied => permanent(cause),
                    _ => outage(cause),
                }
            })
    }
}

fn read_json(printed: &str) -> Result<AgentReply, EarlyEnd> {
    match serde_json::from_str(printed.trim_start_matches('\u{feff}')) {
        Ok(output) => AgentReply::read(output),
        Err(error) => Err(outage(format!(
            "the agent's output is not JSON ({error}): with `output: json`, print one object, and all else on stderr"
        ))),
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
    outage(format!("lost track of the agent's command: {error}"))
}
