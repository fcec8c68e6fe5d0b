//! A program that is started once a turn: one JSON object on stdin, the reply on stdout.

use std::io::ErrorKind;
use std::path::Path;

use callsheet_core::trace::BreakdownKind;
use callsheet_files::input::{Item, Key, Shape};
use callsheet_runs::RunError;
use futures::future::BoxFuture;
use serde_json::{Value, json};

use super::dialogue::Dialogue;
use super::early_end::{EarlyEnd, breakdown, outage, permanent, unusable};
use super::external::{ExternalTrial, Harness};
use super::interface::{Agent, Played};
use super::kind::{AgentFile, AgentKind};
use super::launcher::Launcher;
use super::one_shot::OneShot;
use super::reply::AgentReply;
use super::sources;
use crate::attempt::Attempt;
use crate::process::{Pipes, Process};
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
    let harness = Harness::read(file);
    let launcher = Launcher::read(file);
    let words = item.command_words()?;
    let (program, arguments) = words.split_first()?;
    let named_files: Vec<_> = words
        .iter()
        .filter(|word| Path::new(word).is_relative())
        .map(|word| file.folder.join(word))
        .filter(|path| path.is_file())
        .collect();
    file.digest.value(&json!(words));
    sources::add(&mut file.digest, file.suite, named_files);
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
        let mut running = OneShot::new(self.start(route)?);
        let exited = trial.within_limits(dialogue, running.exit(request)).await;
        let mut ended = running.finish(exited).await;
        let last_words = ended.log.last_words();
        dialogue.log.push_str(&ended.log.take());
        let status = ended.status?;
        if status.code() == Some(OUTAGE_STATUS) {
            return Err(outage(format!(
                "the agent reported an outage (exit status {OUTAGE_STATUS}){last_words}"
            )));
        }
        if !status.success() {
            let message = format!("the agent crashed ({status}){last_words}");
            return Err(breakdown(BreakdownKind::Crashed, message));
        }
        Ok(ended.printed)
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
        Err(error) => Err(unusable(format!(
            "the agent's output is not JSON ({error}): with `output: json`, print one object, and all else on stderr"
        ))),
    }
}
