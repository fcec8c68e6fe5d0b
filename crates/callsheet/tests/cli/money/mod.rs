//! Dollars, and the choice among agents. Every amount here is worked out by hand.

mod counting;
mod gating;
mod limits;
mod ranking;
mod several;
mod table;

use axum::Json;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::support::Project;
use crate::support::model::ScriptedModel;

/// A call with [`tokens`]`(1000, 100)` costs $0.003 at this price.
const PRICE: &str = "{input: 2, output: 10, cached_input: 0.5}";

fn tokens(input: u64, output: u64) -> Value {
    json!({"prompt_tokens": input, "completion_tokens": output})
}

/// A chat completion from the model of this name.
fn answer(model: &str, text: &str, usage: &Value) -> Response {
    let message = json!({"role": "assistant", "content": text});
    let choices = json!([{"message": message, "finish_reason": "stop"}]);
    Json(json!({"model": model, "choices": choices, "usage": usage})).into_response()
}

/// A model that always says "ok", under a dated form of the name that it is asked by.
fn steady(usage: Value) -> ScriptedModel {
    ScriptedModel::start(move |request| {
        let name = format!("{}-2026-01-01", request["model"].as_str().unwrap());
        answer(&name, "ok", &usage)
    })
}

/// A model's settings. `price` may be empty.
fn settings(server: &ScriptedModel, name: &str, price: &str) -> String {
    let (url, price) = (&server.url, if price.is_empty() { "null" } else { price });
    format!("{{provider: openai, name: {name}, base_url: '{url}', max_retries: 0, price: {price}}}")
}

fn agent_file(server: &ScriptedModel, name: &str, price: &str) -> String {
    format!("model: {}", settings(server, name, price))
}

/// Cases `C0`, `C1`… whose input is their id, and which want "ok". `more` are further keys.
fn cases(count: usize, more: &str) -> String {
    let case = |n| format!("- {{id: C{n}, input: C{n}, reply: {{contains: [ok]}}, {more}}}\n");
    (0..count).map(case).collect()
}

fn project(cases: &str, agent: &str) -> Project {
    Project::new(&[("cases/all.yaml", cases), ("agent.yaml", agent)])
}

fn cost_of(project: &Project, run: &str) -> Value {
    let shown = project.line(&format!("show {run} --json"));
    shown.exits(0).json()["cost"].take()
}
