//! Agents that a team already has: over MCP, as a service, and as a Python or JavaScript function.

mod guard;
mod guard_doubts;
mod http_agent;
mod http_failures;
mod mcp;
mod node_agent;
mod node_own_tools;
mod python_agent;
mod python_tools;
mod sdks;
#[cfg(unix)]
mod sdks_guide;
#[cfg(unix)]
mod sdks_node;
mod sdks_python;
pub mod service;
mod wrapping;

use serde_json::Value;

use crate::support::Project;

const TOOLS: &str = "
- {name: ping, description: Say pong., returns: pong}
- name: note_add
  parameters: {type: object, properties: {text: {type: string}}, required: [text]}
  insert: {into: notes, id: 'N{n}'}
- {name: note_list, find: {in: notes}}
";
const SAYS_OK: &str = "{id: A, input: Hi, reply: {contains: [ok]}}";

fn project(cases: &str, agent: &str) -> Project {
    // Most of these agents only reply, which leaves open whether they wrote.
    let ignored = if cases.contains("note") {
        ""
    } else {
        "unexpected_write, duplicate_write"
    };
    Project::new(&[
        ("suite.yaml", &format!("scoring: {{ignore: [{ignored}]}}")),
        ("tools.yaml", TOOLS),
        ("fixtures/notes.yaml", "notes: []"),
        ("cases/a.yaml", cases),
        ("agent.yaml", agent),
    ])
}

fn python(cases: &str, code: &str) -> Project {
    let project = project(cases, "python: agent.py:respond");
    project.write("agent.py", code);
    project
}

/// Runs the cases one at a time, in order.
#[track_caller]
fn trials(project: &Project, code: i32) -> Vec<Value> {
    project
        .run(&["run", ".", "--out", "run", "--concurrency", "1"])
        .exits(code);
    project.trials("run")
}

fn replies(trial: &Value) -> Vec<&str> {
    let steps = trial["trace"].as_array().unwrap().iter();
    steps
        .filter(|step| step["type"] == "reply")
        .map(|step| step["text"].as_str().unwrap())
        .collect()
}

/// A case for each input, which is also its id.
fn cases(inputs: &[&str]) -> String {
    inputs
        .iter()
        .map(|input| format!("- {{id: '{input}', input: '{input}', reply: {{contains: [ok]}}}}\n"))
        .collect()
}
