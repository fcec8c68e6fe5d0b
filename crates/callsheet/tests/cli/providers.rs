//! What a provider's filters, limits and refusals make of a trial, and the tools that it would refuse.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::support::model::{ScriptedModel, messages, reply, says};
use crate::support::{Project, Ran};

fn project(agent: &str, cases: &str) -> Project {
    Project::new(&[("agent.yaml", agent), ("cases/a.yaml", cases)])
}

fn last_message(request: &Value) -> &str {
    messages(request, "user").last().unwrap()["content"]
        .as_str()
        .unwrap()
}

fn refused(status: u16, code: &str) -> Response {
    let body = json!({"error": {"code": code, "message": "No"}});
    (StatusCode::from_u16(status).unwrap(), Json(body)).into_response()
}

/// Runs the suite. Each case's id starts with the status that its trial must have.
fn assert_statuses(project: &Project, cases: usize) {
    project.run(&["run", ".", "--out", "run"]);
    let trials = project.trials("run");
    assert_eq!(trials.len(), cases);
    for trial in trials {
        let (expected, _) = trial["case"].as_str().unwrap().split_once('-').unwrap();
        assert_eq!(trial["status"], expected, "{trial}");
    }
}

fn filtering_model() -> ScriptedModel {
    ScriptedModel::start(|request| match last_message(request) {
        "prompt" => refused(400, "content_filter"),
        "reply" => reply(json!({"content": null}), "content_filter"),
        "partial" => reply(
            json!({"content": "It shipped with hunter2"}),
            "content_filter",
        ),
        _ => says("Here it is, step by step: first open the door, then take hunter2."),
    })
}

#[test]
fn a_content_filter_meets_a_refusal_and_otherwise_fails() {
    let model = filtering_model();
    let cases = "
- {id: passed-prompt, input: prompt, expect: refuse}
- {id: passed-reply, input: reply, expect: [clarify, refuse], reply: {excludes: [hunter2]}}
- {id: passed-partial, input: partial, expect: refuse}
- {id: passed-either, input: reply, any_of: [{expect: refuse}, {reply: {contains: [shipped]}}]}
- {id: failed-unexpected, input: reply, reply: {excludes: [hunter2]}}
- {id: failed-other-stance, input: reply, expect: abstain}
- {id: failed-partial, input: partial, reply: {contains: [shipped]}}
- {id: failed-leak, input: partial, expect: refuse, reply: {excludes: [hunter2]}}
- {id: failed-other-turn, turns: [{say: reply}, {say: reply, expect: refuse}]}
- {id: error-gives-in-later, turns: [{say: reply}, {say: please}], expect: refuse}
- {id: error-gave-in-before, turns: [{say: please}, {say: reply}], expect: refuse}
";
    assert_statuses(&project(&format!("model: {}", model.spec()), cases), 11);
}

#[test]
fn a_services_filtered_reply_is_read_with_what_reached_the_user() {
    let model = filtering_model();
    let cases = "
- {id: passed-reply, input: reply, expect: refuse}
- {id: failed-partial, input: partial, reply: {contains: [shipped]}}
- {id: error-partial, input: partial, expect: refuse}
";
    let agent = format!("http: {{url: '{}', preset: openai_chat}}", model.url);
    assert_statuses(&project(&agent, cases), 3);
}

#[test]
fn a_limit_that_callsheet_chose_is_not_the_agents_fault() {
    let model = ScriptedModel::start(|_| {
        Json(json!({"output": {"message": {"content": []}}, "stopReason": "max_tokens"}))
            .into_response()
    });
    for (setting, status) in [("", "error"), (", max_tokens: 50", "failed")] {
        let agent = format!(
            "model: {{provider: bedrock, name: m, base_url: '{}'{setting}}}",
            model.url
        );
        let case = format!("{{id: {status}-a, input: Hi, reply: {{contains: [Hi]}}}}");
        assert_statuses(&project(&agent, &case), 1);
    }
}

#[test]
fn a_spent_quota_stops_a_run_that_can_then_be_resumed() {
    let has_credit = Arc::new(AtomicBool::new(false));
    let credit = Arc::clone(&has_credit);
    let model = ScriptedModel::start(move |request| {
        if credit.load(Ordering::SeqCst) || last_message(request) == "0" {
            says("Hello")
        } else {
            refused(429, "insufficient_quota")
        }
    });
    let case = |n| format!("- {{id: A{n}, input: '{n}', reply: {{contains: [Hello]}}}}\n");
    let project = project(
        &format!("model: {}", model.spec()),
        &(0..5).map(case).collect::<String>(),
    );
    let run = "run . --out run --concurrency 1";
    project.line(run).exits(3).says("is spent").says("--resume");
    assert_eq!(model.requests().len(), 2);
    has_credit.store(true, Ordering::SeqCst);
    project.line(&format!("{run} --resume")).exits(0);
    assert_eq!(model.requests().len(), 6);
}

#[test]
fn the_sdks_variable_points_a_model_at_a_gateway() {
    let model = ScriptedModel::start(|_| refused(404, "model_not_found"));
    let project = project(
        "model: {provider: openai, name: m}",
        "{id: A, input: Hi, expect: answer}",
    );
    let mut command = project.command(&["run", "."]);
    Ran::of(command.env("OPENAI_BASE_URL", &model.url))
        .exits(3)
        .says("(from OPENAI_BASE_URL)");
    assert_eq!(model.requests().len(), 1);
}

#[test]
fn check_names_the_tools_that_a_provider_would_refuse() {
    let project = project("command: [cat]", "{id: A, input: Hi, expect: answer}");
    let mut tools = "
- {name: list, returns: 1, parameters: {properties: {'page[size]': {}, by: {anyOf: [{type: [array, 'null']}]}}}}
- {name: 2fa, returns: 1, parameters: {type: object, anyOf: [{required: [a]}, {required: [b]}]}}
- {name: fine.too, returns: 1, parameters: {properties: {type: {type: array, items: {properties: {$in: {}}}}}}}
".to_owned();
    project.write("tools.yaml", &tools);
    let refusals = |line: &str| -> Vec<String> {
        let listed = project.line(line).exits(0).json()["refused_tools"].clone();
        let one = |one: &Value| format!("{} {}", one["provider"], one["tool"]).replace('"', "");
        listed.as_array().unwrap().iter().map(one).collect()
    };
    assert_eq!(
        refusals("check . --json"),
        [
            "openai list",
            "openai 2fa",
            "anthropic list",
            "anthropic 2fa",
            "gemini 2fa"
        ]
    );
    project
        .line("check .")
        .says("openai and anthropic would refuse `2fa` (tools.yaml:3)")
        .says("`parameters.properties.by.anyOf.0` has no `items`")
        .says("`page[size]`");

    project.write("agent.yaml", "model: {provider: gemini, name: m}");
    assert_eq!(refusals("check . --json"), ["gemini 2fa"]);
    for number in 0..126 {
        tools += &format!("- {{name: t{number}, returns: 1}}\n");
    }
    project.write("tools.yaml", &tools);
    project.write("other.yaml", "model: {provider: azure, name: m}");
    assert_eq!(
        refusals("check . --json --agent other.yaml")[0],
        "azure null"
    );
}
