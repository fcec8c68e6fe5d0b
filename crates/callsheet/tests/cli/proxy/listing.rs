//! `init --from` an agent's file.

use callsheet_files::input::{self, Problems};
use serde_json::{Value, json};

use super::{Provider, formats, project};
use crate::support::model::{ScriptedModel, calls, messages, says};
use crate::support::{Project, Ran};

/// The entries of a `tools.yaml`, as their names and whether they write.
fn listed(project: &Project, file: &str) -> Value {
    let mut problems = Problems::default();
    let tools = input::read_document(&project.path(file), file, &mut problems, |item| {
        item.value()
    });
    let tools = tools.unwrap();
    let tools = tools.as_array().unwrap().iter();
    tools
        .map(|tool| (tool["name"].as_str().unwrap(), tool["writes"] == true))
        .collect()
}

#[test]
fn the_tools_behind_every_handoff_are_listed_with_no_key_and_no_call() {
    let provider = Provider::start(|_| says("Hi"));
    let project = Project::new(&[
        ("agent.yaml", "command: [python3, handoffs.py]"),
        ("handoffs.py", include_str!("handoffs.py")),
    ]);
    let mut command = project.command(&["init", "--from", "agent.yaml"]);
    Ran::of(command.env("OPENAI_BASE_URL", &provider.url)).exits(0);
    let expected = json!({
        "faq_lookup": false, "transfer_to_human": true, "refund": true, "get_dispute": false, "update_seat": true,
    });
    assert_eq!(listed(&project, "tools.yaml"), expected);
    assert!(provider.received().is_empty() && !project.path("ran.log").exists());
    assert_eq!(
        project.read("agent.yaml"),
        "command: [python3, handoffs.py]"
    );
}

#[test]
fn a_renamed_handoff_is_taken_and_only_tools_with_a_todo_are_counted() {
    let described = r#"{"name": name, "description": "Handoff to the Seats agent to handle the request. " * (name == "seats")}"#;
    let code = include_str!("handoffs.py")
        .replace("transfer_to_seats", "seats")
        .replace(r#"{"name": name}"#, described);
    let project = Project::new(&[
        ("agent.yaml", "command: [python3, handoffs.py]"),
        ("handoffs.py", &code),
    ]);
    let ran = project.run(&["init", "--from", "agent.yaml"]).exits(0);
    ran.says("(2 tools)");
    let tools = listed(&project, "tools.yaml");
    assert!(tools["seats"].is_null() && tools["update_seat"] == true);
}

#[test]
fn tools_are_read_in_every_format() {
    for format in formats::all("lookup").iter().step_by(2) {
        let project = project(&[format.step(&format.request)], "");
        project
            .run(&["init", "evals", "--from", "agent.yaml"])
            .exits(0)
            .says("--agent agent.yaml");
        assert_eq!(
            listed(&project, "evals/tools.yaml"),
            json!({"lookup": false, "refund": true})
        );
    }
}

#[test]
fn an_agent_that_shows_no_tools_is_an_error_with_the_cause() {
    let project = Project::new(&[
        (
            "crash.yaml",
            "command: [python3, -c, 'raise SystemExit(\"no database\")']",
        ),
        ("model.yaml", "model: {provider: ollama, name: m}"),
    ]);
    let init = |file| project.run(&["init", "evals", "--from", file]).exits(2);
    init("crash.yaml")
        .says("no model request")
        .says("no database");
    init("model.yaml").says("a `command`, `python` or `node` agent");
    assert!(!project.path("evals").exists());
}

const SDK_AGENT: &str = r#"
from agents import Agent, Runner, function_tool, set_default_openai_api, set_tracing_disabled

set_tracing_disabled(True)
set_default_openai_api("chat_completions")

@function_tool
def refund(order: str) -> str:
    """Refunds an order."""
    raise SystemExit("the real refund ran")

billing = Agent(name="billing", model="m", tools=[refund])
triage = Agent(name="triage", model="m", handoffs=[billing])

async def respond(messages):
    return (await Runner.run(triage, messages)).final_output
"#;

#[test]
#[ignore = "needs the SDKs"]
fn the_case_that_init_writes_catches_a_double_write() {
    let project = Project::new(&[
        ("agent.yaml", "python: app.py:respond"),
        ("app.py", SDK_AGENT),
    ]);
    project.run(&["init", "--from", "agent.yaml"]).exits(0);
    let commented = project.read("cases/first.yaml");
    let (_, case) = commented.split_once("#\n").unwrap();
    let lines: Vec<&str> = case.lines().map(|line| &line[2..]).collect();
    project.write("cases/first.yaml", lines.join("\n"));

    let model = ScriptedModel::start(|request| match messages(request, "tool").len() {
        0 => calls(&[("transfer_to_billing", "{}")]),
        1 | 2 => {
            let id = format!("call_{}", messages(request, "tool").len());
            let function = json!({"name": "refund", "arguments": r#"{"order": "A1"}"#});
            let call = json!({"id": id, "type": "function", "function": function});
            crate::support::model::reply(
                json!({"role": "assistant", "tool_calls": [call]}),
                "tool_calls",
            )
        }
        _ => says("Refunded."),
    });
    let env = [
        ("OPENAI_BASE_URL", model.url.as_str()),
        ("OPENAI_API_KEY", "none"),
    ];
    let ran = Ran::of(project.command(&["run", "."]).envs(env));
    ran.exits(1).says("refund made the same write twice");
}
