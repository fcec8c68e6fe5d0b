//! What a language supplies so that its functions can be agents, and how such an agent is read.

use callsheet_core::suite::{Behaviour, Suite, Tool};
use callsheet_files::input::{Item, Key, Shape};
use serde_json::{Map, Value, json};

use super::pool::WorkerPool;
use super::process::WorkerProgram;
use crate::agent::external::Harness;
use crate::agent::interface::Agent;
use crate::agent::kind::AgentFile;
use crate::agent::launcher::Launcher;
use crate::agent::sources;

pub(crate) const INTERPRETER_KEY: Key =
    Key::new("interpreter", Shape::Text).about("The Python or Node to run it with.");

/// A language whose functions run in workers.
pub(crate) struct Language {
    /// For messages.
    pub name: &'static str,
    /// How a function is named, such as `agent.py:respond`.
    pub example_target: &'static str,
    pub default_interpreter: &'static str,
    /// What to tell a user whose interpreter cannot be run.
    pub interpreter_help: &'static str,
    pub arguments: &'static [&'static str],
    /// The worker's own source files by name.
    pub sources: &'static [(&'static str, &'static str)],
}

impl Language {
    /// Imports the function once, so that a mistake in it is found before anything runs.
    pub fn read_agent(&self, item: Item, file: &mut AgentFile) -> Option<Box<dyn Agent>> {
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
            language: self.name,
            interpreter,
            interpreter_help: self.interpreter_help,
            arguments: self.arguments.iter().map(ToString::to_string).collect(),
            sources: self.sources,
            target,
            launcher,
            own_tools: own_tools(file.suite),
            tool_details: tool_details(file.suite),
            swaps: !harness.takes_world,
        };
        let imported = program.probe().map_err(|cause| item.problem(cause)).ok()?;
        file.digest.text(&program.target);
        sources::add(&mut file.digest, imported);
        Some(Box::new(WorkerPool::new(program, harness)))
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
