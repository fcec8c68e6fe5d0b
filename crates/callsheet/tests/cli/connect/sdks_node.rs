//! The real JavaScript frameworks, which `.ci/install-node-sdks` installs. The agents are in `node_agents`.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::node_own_tools::calls_of;
use super::replies;
use crate::support::model::{ScriptedModel, messages};
use crate::support::{Project, Ran, repo};

const TOOLS: &str = "
- name: refund
  parameters: {type: object, properties: {orderId: {type: string}, amount: {type: number}}}
  critical: true
  insert: {into: refunds, id: 'REF-{n}'}
- {name: search, live: true}
";
const REFUND: &str = r#"{"orderId": "ORD-1", "amount": 35}"#;
const ONE_REFUND: &str =
    "changes: [{created: refunds, where: {amount: 35}}], reply: {contains: [REF-1]}";
/// The sets of packages with versions 5, 6 and 7 of the Vercel AI SDK.
const VERCEL: [&str; 3] = ["ai5", "ai6", "example"];

/// Calls `refund`, and `search` if it is offered. Then it repeats their results.
fn shop(request: &Value) -> Response {
    let mut message = json!({"role": "assistant", "content": null});
    let results = messages(request, "tool");
    let mut ending = "stop";
    if results.is_empty() {
        let mut calls = Vec::new();
        for (name, arguments) in [("refund", REFUND), ("search", r#"{"query": "kettle"}"#)] {
            if request["tools"].to_string().contains(name) {
                let function = json!({"name": name, "arguments": arguments});
                calls.push(json!({"index": calls.len(), "id": name, "type": "function", "function": function}));
            }
        }
        message["tool_calls"] = calls.into();
        ending = "tool_calls";
    } else {
        let texts: Vec<String> = results
            .iter()
            .map(|result| words(&result["content"]))
            .collect();
        message["content"] = texts.join(" ").into();
    }
    // LangGraph takes two messages with one id for the same.
    let id = format!("answer-{}", results.len());
    if request["stream"] != true {
        let choice = json!({"index": 0, "message": message, "finish_reason": ending});
        return Json(json!({"id": id, "choices": [choice]})).into_response();
    }
    let chunk =
        json!({"id": id, "choices": [{"index": 0, "delta": message, "finish_reason": ending}]});
    let events = format!("data: {chunk}\n\ndata: [DONE]\n\n");
    ([("content-type", "text/event-stream")], events).into_response()
}

fn words(result: &Value) -> String {
    result.to_string().replace(['\\', '"', '{', '}'], " ")
}

fn link_packages(project: &Project, packages: &str) {
    let installed = repo(&format!("target/ci/node-sdks/{packages}/node_modules"));
    std::os::unix::fs::symlink(installed, project.path("node_modules")).unwrap();
}

/// A suite with a case for each id, which expects what is beside it.
fn project(packages: &str, file: &str, cases: &[(&str, &str)]) -> Project {
    let case =
        |(id, expected): &(&str, &str)| format!("- {{id: {id}, input: Refund it., {expected}}}\n");
    let project = Project::new(&[
        ("tools.yaml", TOOLS),
        ("fixtures/shop.yaml", "refunds: []"),
        ("cases/a.yaml", &cases.iter().map(case).collect::<String>()),
        ("agent.yaml", &format!("node: {file}:respond")),
        ("real.log", ""),
    ]);
    copy_files(
        &project,
        "crates/callsheet/tests/cli/connect/node_agents",
        "",
    );
    link_packages(&project, packages);
    project
}

fn copy_files(project: &Project, from: &str, to: &str) {
    for entry in std::fs::read_dir(repo(from)).unwrap().flatten() {
        if let Ok(content) = std::fs::read(entry.path()) {
            project.write(&format!("{to}{}", entry.file_name().display()), content);
        }
    }
}

fn run_with(project: &Project, model: &ScriptedModel, flags: &[&str]) -> Ran {
    let mut command = project.command(&["run", ".", "--out", "run", "--concurrency", "1"]);
    command
        .env("OPENAI_BASE_URL", &model.url)
        .env("OPENAI_API_KEY", "made-up-key");
    Ran::of(command.env("LANGSMITH_TRACING", "false").args(flags))
}

/// Runs the suite, in which the real `refund` must never run.
#[track_caller]
fn run(project: &Project) -> Ran {
    let ran = run_with(project, &ScriptedModel::start(shop), &[]);
    assert!(!project.read("real.log").contains("refund"), "{ran:?}");
    ran
}

/// Each of these agents gets the world's refund, and the result of its own live search.
#[track_caller]
fn assert_swapped(packages: &str, file: &str, agents: &[&str]) {
    let cases: Vec<_> = agents.iter().map(|agent| (*agent, ONE_REFUND)).collect();
    let project = project(packages, file, &cases);
    run(&project).exits(0);
    assert_eq!(project.read("real.log"), "search\n".repeat(agents.len()));
    for trial in project.trials("run") {
        let calls = calls_of(&trial);
        let search = calls.iter().find(|call| call["tool"] == "search").unwrap();
        assert_eq!(
            (calls.len(), &search["response"]["result"]),
            (2, &json!("really ran search"))
        );
        assert!(replies(&trial)[0].contains("really ran search"), "{trial}");
    }
}

#[test]
#[ignore = "needs the SDKs"]
fn vercels_tools_are_swapped_in_each_version_and_kind_of_module() {
    let agents = [
        "generate",
        "stream",
        "route",
        "agent",
        "agentStream",
        "cents",
        "unusedWorld",
        "world",
    ];
    for packages in VERCEL {
        for file in ["vercel.mjs", "vercel.cjs"] {
            assert_swapped(packages, file, &agents);
        }
    }
}

#[test]
#[ignore = "needs the SDKs"]
fn other_frameworks_tools_are_swapped_and_a_loops_are_wrapped() {
    let agents = ["agentsSdk", "langchain", "wrapped"];
    assert_swapped("others", "others.mjs", &agents);
}

#[test]
#[ignore = "needs the SDKs"]
fn a_mocked_tool_that_is_not_swapped_is_an_error_before_the_agent_gets_the_call() {
    for (packages, file, agent) in [
        ("ai6", "vercel.mjs", "noExecute"),
        ("others", "others.mjs", "unwrapped"),
        ("others", "others.mjs", "detour"),
        ("others", "others.mjs", "pausing"),
    ] {
        let project = project(packages, file, &[(agent, ONE_REFUND)]);
        assert!(run(&project).says("tools.wrap(").code > 1);
    }
}

#[test]
#[ignore = "needs the SDKs"]
fn a_call_that_a_guardrail_refuses_is_no_call() {
    let expected = "forbidden_tools: [refund], reply: {contains: [Over the limit]}";
    let project = project("others", "others.mjs", &[("guardrail", expected)]);
    let ran = run(&project);
    let trial = project.trials("run").remove(0);
    assert!(replies(&trial)[0].contains("Over the limit"), "{ran:?}");
    assert_eq!(calls_of(&trial).len(), 1);
}

#[test]
#[ignore = "needs the SDKs"]
fn a_body_that_calls_the_world_is_left_to_do_so() {
    let expected = format!("{ONE_REFUND}, faults: [{{tool: refund, kind: timeout_after_commit}}]");
    let project = project("ai6", "vercel.mjs", &[("worldRetrying", &expected)]);
    run(&project).exits(1).says("made the same write twice");
}

#[test]
#[ignore = "needs the SDKs"]
fn the_case_answers_a_request_for_approval() {
    let granted = format!("approvals: {{refund: grant}}, {ONE_REFUND}");
    let cases = [
        ("approval-granted", granted.as_str()),
        (
            "approval-rejected",
            "approvals: {refund: reject}, forbidden_tools: [refund]",
        ),
        ("approval-unanswered", "forbidden_tools: [refund]"),
    ];
    for (packages, file) in [
        ("ai6", "vercel.mjs"),
        ("example", "vercel.mjs"),
        ("others", "others.mjs"),
    ] {
        let project = project(packages, file, &cases);
        let ran = run(&project);
        let trials = project.trials("run");
        assert_eq!(trials[0]["status"], "passed", "{ran:?}");
        assert!(replies(&trials[1])[0].contains("execution"), "{ran:?}");
        // With no answer the framework pauses, and this agent then says nothing.
        assert_eq!(replies(&trials[2]), [""], "{ran:?}");
        for trial in &trials[1..] {
            assert!(calls_of(trial).iter().all(|call| call["tool"] != "refund"));
        }
    }
}

#[test]
#[ignore = "needs the SDKs"]
fn an_outage_is_an_error_even_where_a_stream_hides_it_and_no_proxy_sees_it() {
    let model = ScriptedModel::start(|_| StatusCode::SERVICE_UNAVAILABLE.into_response());
    for (packages, file, agent) in [
        ("ai6", "vercel.mjs", "generate"),
        ("ai6", "vercel.mjs", "stream"),
        ("example", "vercel.mjs", "route"),
        ("others", "others.mjs", "wrapped"),
    ] {
        let project = project(packages, file, &[(agent, ONE_REFUND)]);
        project.write(
            "agent.yaml",
            format!("node: {file}:respond\nmodel_proxy: {{enabled: false}}"),
        );
        run_with(&project, &model, &[])
            .exits(3)
            .says("provider failed");
    }
}

#[test]
#[ignore = "needs the SDKs"]
fn the_typescript_example_passes() {
    let project = Project::new(&[]);
    for folder in ["", "cases/", "fixtures/"] {
        copy_files(&project, &format!("examples/frameworks/{folder}"), folder);
    }
    link_packages(&project, "example");
    let model = ScriptedModel::start(super::sdks_python::shop);
    let ran = run_with(&project, &model, &["--agent", "own-vercel.yaml", "--json"]);
    assert_eq!(ran.exits(0).json()["passed"], 3);
}

#[test]
#[ignore = "needs the SDKs"]
fn typescript_with_aliases_and_enums_is_loaded_by_the_projects_tsx() {
    let code = "
import * as provider from '@ai-sdk/openai';
import * as ai from 'ai';
import { agentOn } from '@/vercel.cjs';
import { Case } from './kinds';
export function respond(given: {case: string}) {
  if (given.case === Case.Broken) throw new Error('oops');
  return agentOn(ai, provider)(given);
}";
    for package in ["{}", r#"{"type": "module"}"#] {
        let project = project(
            "example",
            "agent.ts",
            &[("stream", ONE_REFUND), ("broken", ONE_REFUND)],
        );
        project.write("package.json", package);
        project.write(
            "tsconfig.json",
            r#"{"compilerOptions": {"paths": {"@/*": ["./*"]}}}"#,
        );
        project.write("kinds.ts", "export enum Case { Broken = 'broken' }");
        project.write("agent.ts", code);
        let ran = run(&project).exits(1);
        let trials = project.trials("run");
        assert_eq!(trials[0]["status"], "passed", "{ran:?}");
        assert!(
            trials[1]["log"].as_str().unwrap().contains("agent.ts:7:"),
            "{ran:?}"
        );
    }
}
