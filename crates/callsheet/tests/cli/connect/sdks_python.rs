//! Agents with tools of their own on the real Python frameworks, which `.ci/run` installs.

use axum::Json;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::support::model::{ScriptedModel, messages, reply, says};
use crate::support::{Project, Ran, repo, responses};

const TOOLS: &str = "
- name: refund
  parameters:
    type: object
    properties: {order: {type: string}, amount: {type: integer}, note: {type: string}}
    additionalProperties: false
  critical: true
  insert: {into: refunds, id: 'REF-{n}'}
- {name: search, live: true}
";

/// What every framework must do alike. An agent picks its way by the id.
const CASES: &str = "
- {id: PLAIN, input: refund, changes: &one [{created: refunds, where: {amount: 35}}], reply: {contains: [REF-1]}}
- {id: CLASS, input: refund, changes: *one, reply: {contains: [REF-1]}}
- {id: LIVE, input: search, required_tools: [search], max_calls: 1, reply: {contains: [found kettle]}}
- {id: INVALID, input: refund, max_calls: 0, reply: {contains: [Too much]}}
- {id: GRANT, input: refund, approvals: {refund: grant}, changes: *one, reply: {contains: [REF-1]}}
- {id: REJECT, input: refund, approvals: {refund: reject}, max_calls: 0, reply: {contains: [Got]}}
- {id: PAUSE, input: refund, max_calls: 0, reply: {contains: [Waiting]}}
";

/// The call that a user's words ask for.
fn call_for(said: &str) -> (&'static str, Value) {
    match said {
        "refund" => ("refund", json!({"order": "A1", "amount": 35})),
        "search" => ("search", json!({"query": "kettle"})),
        _ if said.contains("Refund") => {
            ("refund_create", json!({"orderId": "ORD-1", "amount": 35}))
        }
        _ => ("order_get", json!({"orderId": "ORD-1"})),
    }
}

fn repeated(result: &Value) -> String {
    let words = result.to_string().replace(['\\', '"', '{', '}'], " ");
    if words.contains("timed out") {
        return "The request timed out.".into();
    }
    format!("Got {words}")
}

/// Makes one call, after a handoff if only that is offered, and repeats its result. It speaks three APIs.
pub(super) fn shop(request: &Value) -> Response {
    if request.get("input").is_some() {
        let (name, args) = call_for(&request["input"].to_string());
        return match responses::results(request).last() {
            Some(result) => responses::says(&repeated(result)),
            None => responses::calls("call_1", name, &args),
        };
    }
    if let Some(contents) = request["contents"].as_array() {
        let last = &contents.last().unwrap()["parts"][0];
        let part = match last["text"].as_str().map(call_for) {
            Some((name, args)) => json!({"functionCall": {"name": name, "args": args}}),
            None => json!({"text": repeated(&last["functionResponse"]["response"])}),
        };
        let content = json!({"role": "model", "parts": [part]});
        let usage = json!({"promptTokenCount": 10, "candidatesTokenCount": 5});
        let candidates = json!([{"content": content, "finishReason": "STOP"}]);
        return Json(json!({"candidates": candidates, "usageMetadata": usage})).into_response();
    }
    if let Some(result) = messages(request, "tool").last()
        && result["tool_call_id"] != "escalate"
    {
        return says(&repeated(&result["content"]));
    }
    let (name, args) = match request["tools"][0]["function"]["name"].as_str() {
        Some("escalate") => ("escalate", json!({})),
        _ => call_for(messages(request, "user")[0]["content"].as_str().unwrap()),
    };
    let function = json!({"name": name, "arguments": args.to_string()});
    let call = json!({"id": name, "type": "function", "function": function});
    let message = json!({"role": "assistant", "content": null, "tool_calls": [call]});
    reply(message, "tool_calls")
}

/// ADK has an environment of its own, which `is_adk` puts first on the path.
fn run(project: &Project, model: &ScriptedModel, args: &[&str], is_adk: bool) -> Ran {
    let mut command = project.command(&["run", "--concurrency", "1"]);
    command
        .args(args)
        .env("OPENAI_BASE_URL", &model.url)
        .env("GOOGLE_GEMINI_BASE_URL", model.url.trim_end_matches("/v1"))
        .envs([("OPENAI_API_KEY", "none"), ("GEMINI_API_KEY", "none")])
        .env("OPENAI_AGENTS_DISABLE_TRACING", "1")
        .env("LANGSMITH_TRACING", "false");
    if is_adk {
        let path = std::env::var("PATH").unwrap();
        command.env("PATH", format!("{}:{path}", repo("target/ci/adk/bin")));
    }
    Ran::of(&mut command)
}

fn run_agent(file: &str, cases: &str) -> Ran {
    let source = repo(&format!(
        "crates/callsheet/tests/cli/connect/python_agents/{file}"
    ));
    let project = Project::new(&[
        ("tools.yaml", TOOLS),
        ("fixtures/shop.yaml", "refunds: []"),
        ("cases/a.yaml", cases),
        ("agent.yaml", "python: agent.py:respond"),
        ("agent.py", &std::fs::read_to_string(source).unwrap()),
    ]);
    let model = ScriptedModel::start(shop);
    run(&project, &model, &["."], file.contains("adk"))
}

fn only(id: &str) -> String {
    format!("{{id: {id}, input: refund, changes: []}}")
}

#[test]
#[ignore = "needs the SDKs"]
fn the_agents_sdk_keeps_its_own_rules_around_a_swapped_body() {
    let more = "
- {id: HANDOFF, input: refund, changes: *one, expected_handoffs: [Billing desk]}
- {id: CLIENT, input: refund, changes: [{created: refunds, where: {amount: 36}}]}";
    run_agent("on_openai_agents.py", &format!("{CASES}{more}")).exits(0);
}

#[test]
#[ignore = "needs the SDKs"]
fn langchain_keeps_its_own_rules_around_a_swapped_body() {
    let more = "- {id: HELD, input: refund, max_calls: 0, reply: {contains: [Waiting]}}";
    run_agent("on_langchain.py", &format!("{CASES}{more}")).exits(0);
}

#[test]
#[ignore = "needs the SDKs"]
fn pydantic_ai_keeps_its_own_rules_around_a_swapped_body() {
    run_agent("on_pydantic_ai.py", CASES).exits(0);
}

#[test]
#[ignore = "needs the SDKs"]
fn adk_keeps_its_own_rules_around_a_swapped_body() {
    run_agent("adk/on_adk.py", CASES).exits(0);
}

#[test]
#[ignore = "needs the SDKs"]
fn a_body_that_a_mock_cannot_stand_for_stops_the_run() {
    run_agent("on_openai_agents.py", &only("SWITCH"))
        .exits(3)
        .says("sets `refunded`, which switches `search` on");
    run_agent("on_langchain.py", &only("INSIDE"))
        .exits(3)
        .says("asks for approval inside its body");
}

#[test]
#[ignore = "needs the SDKs"]
fn a_tool_that_goes_round_the_swap_is_not_believed() {
    // This one is made after a swapped tool of its name was claimed, so only its result shows it.
    run_agent("on_langchain.py", &only("TWIN"))
        .exits(3)
        .says("never reached the mock");
    run_agent("on_langchain.py", &only("ROUND"))
        .exits(3)
        .says("no result came back");
    run_agent("on_pydantic_ai.py", &only("OUTPUT"))
        .exits(3)
        .says("no result came back");
    run_agent("on_pydantic_ai.py", &only("WRAPPER"))
        .exits(3)
        .says("did not get the call");
}

#[test]
#[ignore = "needs the SDKs"]
fn each_example_with_its_own_tools_passes() {
    let (suite, model) = (repo("examples/frameworks"), ScriptedModel::start(shop));
    for name in ["openai-agents", "langgraph", "pydantic-ai", "adk"] {
        let agent = format!("{suite}/own-{name}.yaml");
        let args = [&suite, "--agent", &agent, "--json"];
        let ran = run(&Project::new(&[]), &model, &args, name == "adk");
        assert_eq!(ran.exits(0).json()["passed"], 3, "{name}");
    }
}
