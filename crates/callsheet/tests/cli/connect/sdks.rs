//! The real SDKs, which `.ci/run` installs.

use std::process::Command;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::mcp::Serving;
use super::{SAYS_OK, project};
use crate::support::model::ScriptedModel;
use crate::support::{Project, Ran, repo};

/// Calls the tool that the user asks for once, and repeats its result. It never tries again.
fn shop(request: &Value) -> Response {
    assert_eq!(request["tools"].as_array().unwrap().len(), 2);
    super::sdks_python::shop(request)
}

fn run(project: &Project, model: &ScriptedModel, agent: &str, flags: &[&str]) -> Ran {
    let mut command = project.command(&[
        "run",
        &repo("examples/frameworks"),
        "--agent",
        agent,
        "--concurrency",
        "1",
    ]);
    let settings = [
        ("OPENAI_BASE_URL", model.url.as_str()),
        ("OPENAI_API_KEY", "none"),
    ];
    let quiet = [
        ("LANGSMITH_TRACING", "false"),
        ("OTEL_SDK_DISABLED", "true"),
        ("FASTMCP_CHECK_FOR_UPDATES", "off"),
    ];
    Ran::of(command.args(flags).envs(settings).envs(quiet))
}

fn example(name: &str, flags: &[&str]) -> Ran {
    run(
        &Project::new(&[]),
        &ScriptedModel::start(shop),
        &repo(&format!("examples/frameworks/{name}.yaml")),
        flags,
    )
}

#[test]
#[ignore = "needs the SDKs"]
fn each_frameworks_example_passes() {
    for name in ["openai-agents", "langgraph", "pydantic-ai"] {
        assert_eq!(
            example(name, &["--json"]).exits(0).json()["passed"],
            3,
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs the SDKs"]
fn an_sdks_automatic_retry_is_caught_writing_twice() {
    example("openai-agents-retrying", &["--case", "LOST-REPLY"])
        .exits(1)
        .says("refund_create made the same write twice")
        .says("timeout, after REF-1 was committed");
}

#[test]
#[ignore = "needs the SDKs"]
fn frameworks_take_the_plain_functions() {
    let code = "
from agents import Agent, Runner, function_tool, set_default_openai_api, set_tracing_disabled
from langchain.agents import create_agent
import pydantic_ai
set_tracing_disabled(True); set_default_openai_api('chat_completions')
async def respond(message, tools, repeat):
    if repeat == 0:
        agent = Agent(name='a', model='gpt-4o', tools=[function_tool(tool) for tool in tools])
        return (await Runner.run(agent, message)).final_output
    if repeat == 1:
        return create_agent('openai:gpt-4o', tools).invoke({'messages': message})['messages'][-1].text
    return (await pydantic_ai.Agent('openai-chat:gpt-4o', tools=tools).run(message)).output
";
    let project = Project::new(&[
        ("agent.yaml", "python: agent.py:respond"),
        ("agent.py", code),
    ]);
    let model = ScriptedModel::start(shop);
    run(
        &project,
        &model,
        "agent.yaml",
        &["--case", "REFUND", "--repeats", "3"],
    )
    .exits(0);
    assert_eq!(model.requests().len(), 6);
    for request in model.requests() {
        let tool = &request["tools"][0]["function"];
        assert!(
            tool["description"]
                .as_str()
                .unwrap()
                .starts_with("Read one order."),
            "{tool}"
        );
        assert_eq!(tool["parameters"]["required"], json!(["orderId"]));
        assert!(tool.to_string().contains("Such as ORD-1."), "{tool}");
    }
}

#[test]
#[ignore = "needs the SDKs"]
fn an_outage_of_the_agents_provider_is_an_error() {
    let model = ScriptedModel::start(|_| StatusCode::SERVICE_UNAVAILABLE.into_response());
    run(
        &Project::new(&[]),
        &model,
        &repo("examples/frameworks/pydantic-ai.yaml"),
        &["--case", "LOOKUP"],
    )
    .exits(3)
    .says("provider failed")
    .says("HTTP 503");
}

#[test]
#[ignore = "needs the SDKs"]
fn the_official_clients_list_and_call_tools_in_both_eras() {
    let project = project(SAYS_OK, "");
    let serving = Serving::start(&project, &[]);
    for (program, script) in [("python3", "client.py"), ("node", "client.cjs")] {
        let script = repo(&format!(
            "crates/callsheet/tests/cli/connect/clients/{script}"
        ));
        let args = [
            script.as_str(),
            &serving.mcp_url,
            env!("CARGO_BIN_EXE_callsheet"),
        ];
        let seen = Ran::of(
            Command::new(program)
                .args(args)
                .current_dir(project.path("")),
        )
        .exits(0)
        .json();
        let era = |version| json!({"version": version, "tools": ["ping", "note_add", "note_list"], "text": "pong", "error": true});
        let (old, new) = (era("2025-11-25"), era("2026-07-28"));
        assert_eq!(
            seen,
            json!({"http": [old, new], "stdio": [old, new]}),
            "{program}"
        );
    }
}
