//! The agent whose function runs in workers. Each trial is lent one.

use std::path::PathBuf;
use std::time::Duration;

use callsheet_core::suite::{Behaviour, Suite, Tool};
use callsheet_core::trace::BreakdownKind;
use callsheet_files::input::Item;
use callsheet_files::json::shortened;
use callsheet_runs::RunError;
use futures::future::BoxFuture;
use serde_json::{Map, Value, json};

use super::channel::WorkerMessage;
use super::language::{INTERPRETER_KEY, Language};
use super::pool::Pool;
use super::process::{Worker, WorkerProgram};
use crate::agent::dialogue::Dialogue;
use crate::agent::early_end::{EarlyEnd, breakdown, outage};
use crate::agent::external::{ExternalTrial, Harness, MAX_REPLY_BYTES, REQUEST_KEYS};
use crate::agent::guard::Guard;
use crate::agent::interface::{Agent, Played};
use crate::agent::kind::AgentFile;
use crate::agent::launcher::Launcher;
use crate::agent::reply::AgentReply;
use crate::agent::sources;
use crate::attempt::Attempt;
use crate::proxy::Route;

const IMPORT_TIMEOUT: Duration = Duration::from_secs(120);

struct FunctionAgent {
    program: WorkerProgram,
    launcher: Launcher,
    harness: Harness,
    /// Each worker has its own addresses at the model proxy.
    workers: Pool<Route>,
}

impl Language {
    /// Imports the function once, so that a mistake in it is found before anything runs.
    pub fn read_agent(&'static self, item: Item, file: &mut AgentFile) -> Option<Box<dyn Agent>> {
        let harness = Harness::read(file);
        let launcher = Launcher::read(file);
        let target = item.name()?;
        let (module, function) = target.rsplit_once(':').unwrap_or_default();
        if module.is_empty() || function.is_empty() {
            let example = self.example_target;
            return item.expected(&format!("a file and a function in it, such as {example}"));
        }
        let interpreter = match file.fields.get(INTERPRETER_KEY.name) {
            Some(item) => item.name()?,
            None => self.default_interpreter.to_owned(),
        };
        let harness = harness?;
        let program = WorkerProgram {
            language: self,
            role: "agent",
            interpreter,
            target,
            import_timeout: IMPORT_TIMEOUT,
            settings: json!({
                "keys": REQUEST_KEYS,
                "max_reply": MAX_REPLY_BYTES,
                "own_tools": own_tools(file.suite),
                "tool_details": tool_details(file.suite),
                "swap": !harness.takes_world,
            }),
        };
        let agent = FunctionAgent {
            program,
            launcher,
            harness,
            workers: Pool::new(),
        };
        let imported = agent.probe().map_err(|cause| item.problem(cause)).ok()?;
        file.digest.text(&agent.program.target);
        sources::add(&mut file.digest, file.suite, imported);
        Some(Box::new(agent))
    }
}

impl Agent for FunctionAgent {
    fn play<'a>(&'a self, attempt: Attempt<'a>) -> BoxFuture<'a, Result<Played, RunError>> {
        Box::pin(async move {
            let mut dialogue = Dialogue::new(attempt);
            let ended = self.with_a_worker(&mut dialogue).await;
            Ok(dialogue.finish(ended))
        })
    }
}

impl FunctionAgent {
    /// Imports the function once, and gives the files that it is made of.
    fn probe(&self) -> Result<Vec<PathBuf>, String> {
        let probe = || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()
                .map_err(|error| error.to_string())?;
            runtime.block_on(async { self.launch(true).await.map(|(_, _, files)| files) })
        };
        // On a thread of its own, as the caller may be inside a runtime.
        std::thread::scope(|scope| scope.spawn(probe).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    async fn launch(&self, is_probe: bool) -> Result<(Worker, Route, Vec<PathBuf>), String> {
        let route = self.launcher.open_route()?;
        let spawn =
            |program: &str, arguments: &[String]| self.launcher.spawn(program, arguments, &route);
        let (worker, files) = self.program.launch(spawn, is_probe).await?;
        Ok((worker, route, files))
    }

    /// Plays all of a trial's turns in one worker.
    async fn with_a_worker(&self, dialogue: &mut Dialogue<'_>) -> Result<(), EarlyEnd> {
        let mut trial = self.harness.open(dialogue).await?;
        let start = async {
            let (worker, route, _) = self.launch(false).await?;
            Ok((worker, route))
        };
        let (mut worker, route) = self.workers.take(start).await.map_err(outage)?;
        let ended = take_turns(&mut worker, &route, &mut trial, dialogue).await;
        self.workers.give_back(worker, route);
        ended
    }
}

async fn take_turns(
    worker: &mut Worker,
    route: &Route,
    trial: &mut ExternalTrial<'_>,
    dialogue: &mut Dialogue<'_>,
) -> Result<(), EarlyEnd> {
    let guard = trial.guard(route, dialogue);
    while let Some(request) = trial.next_request(dialogue).await? {
        let work = respond(worker, &request, &guard);
        let reply = trial.within_limits(dialogue, work).await;
        dialogue.log.push_str(&worker.take_log());
        trial.end_turn(dialogue, reply)?;
    }
    Ok(())
}

/// Has the function play one turn.
async fn respond(
    worker: &mut Worker,
    request: &Value,
    guard: &Guard,
) -> Result<AgentReply, EarlyEnd> {
    match worker.ask(request, Some(guard)).await? {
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
            worker.language
        ))),
    }
}

fn own_tools(suite: &Suite) -> Value {
    let tools = suite.setup.tools.values();
    tools
        .map(|tool| (&tool.name, if tool.is_live() { "live" } else { "mocked" }))
        .collect()
}

fn tool_details(suite: &Suite) -> Value {
    let tools = suite.setup.tools.values();
    tools.map(|tool| (&tool.name, details_of(tool))).collect()
}

fn details_of(tool: &Tool) -> Value {
    let schema = tool.parameters.value();
    let mut properties = Map::new();
    add_properties(schema, &mut properties);
    let takes_others = schema.get("patternProperties").is_some()
        || schema
            .get("additionalProperties")
            .is_some_and(|others| others != false);
    json!({
        "properties": properties,
        "required": schema.get("required").unwrap_or(&json!([])),
        "takes_others": takes_others,
        "is_recorded": matches!(tool.behaviour, Behaviour::Recorded(_)),
    })
}

/// Adds the arguments that a schema names, also in its branches.
fn add_properties(schema: &Value, found: &mut Map<String, Value>) {
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        found.entry(name).or_insert_with(|| property.clone());
    }
    for key in ["allOf", "anyOf", "oneOf"] {
        for branch in schema[key].as_array().into_iter().flatten() {
            add_properties(branch, found);
        }
    }
}
