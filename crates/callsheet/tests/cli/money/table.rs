//! `--prices`, with entries in the form of LiteLLM's.

use axum::Json;
use axum::response::IntoResponse;
use serde_json::{Value, json};

use super::{PRICE, agent_file, cases, cost_of, project, steady, tokens};
use crate::support::model::ScriptedModel;

fn table() -> String {
    json!({
        "sample_spec": {"input_cost_per_token": 0.0, "output_cost_per_token": 0.0, "mode": "one of: chat"},
        "m": {
            "input_cost_per_token": 2e-6, "output_cost_per_token": 1e-5, "cache_read_input_token_cost": 5e-7,
            "input_cost_per_token_above_200k_tokens": 4e-6, "output_cost_per_token_above_200k_tokens": 2e-5,
            "input_cost_per_token_priority": 6e-6, "output_cost_per_token_priority": 3e-5,
        },
        "m-latest": {"alias_of": "m"},
        "old": {"input_cost_per_token": 1e-6, "output_cost_per_token": 1e-6},
        "old-2026-01-01": {"input_cost_per_token": 5e-6, "output_cost_per_token": 0.0},
        "ranged": {"input_cost_per_token": 0.0, "output_cost_per_token": 0.0, "tiered_pricing": [
            {"range": [0, 32000.0], "input_cost_per_token": 1e-6, "output_cost_per_token": 1e-6},
            {"range": [32000.0, 128000.0], "input_cost_per_token": 3e-6, "output_cost_per_token": 3e-6},
        ]},
        "by-request": {"input_cost_per_token": 0.0, "output_cost_per_token": 1e-6, "input_cost_per_request": 0.005},
        "painter": {"input_cost_per_pixel": 1e-8},
        "fallback_generalizations": {"rules": []},
    })
    .to_string()
}

#[test]
fn a_call_is_priced_by_its_model_its_length_and_its_tier() {
    for (name, input, tier, dollars) in [
        ("m", 1000, "default", json!(0.003)),
        ("m-latest", 1000, "default", json!(0.003)),
        ("m", 200_000, "default", json!(0.401)),
        ("m", 250_000, "default", json!(1.002)),
        ("m", 1000, "priority", json!(0.009)),
        ("m", 1000, "flex", Value::Null),
        ("m", 250_000, "priority", Value::Null),
        ("old", 1000, "default", json!(0.005)),
        ("ranged", 40_000, "default", json!(0.1203)),
        ("by-request", 1000, "default", Value::Null),
        ("painter", 1000, "default", Value::Null),
        ("sample_spec", 1000, "default", Value::Null),
    ] {
        let server = ScriptedModel::start(move |_| {
            let choices = json!([{"message": {"content": "ok"}, "finish_reason": "stop"}]);
            let body = json!({"model": format!("{name}-2026-01-01"), "choices": choices,
                "service_tier": tier, "usage": tokens(input, 100)});
            Json(body).into_response()
        });
        let project = project(&cases(1, ""), &agent_file(&server, name, ""));
        project.write("table.json", table());
        project.line("run . --prices table.json --out run").exits(0);
        assert_eq!(
            cost_of(&project, "run")["agent"],
            dollars,
            "{name} {input} {tier}"
        );
    }
}

#[test]
fn many_short_calls_are_not_one_long_one() {
    let server = steady(tokens(150_000, 0));
    let case = "{id: A, turns: [{say: Hi}, {say: More}], max_cost: 0.6}";
    let project = project(case, &agent_file(&server, "m", ""));
    project.write("table.json", table());
    project.line("run . --prices table.json --out run").exits(0);
    assert_eq!(cost_of(&project, "run")["agent"], 0.6);

    // A report does not say how long each call was.
    let messages = json!([{"role": "assistant", "content": "ok"}]);
    let usage = json!({"model": "m", "input_tokens": 300_000, "output_tokens": 0});
    let transcript = json!({"case": "C0", "messages": messages, "usage": usage});
    project.write("t.jsonl", transcript.to_string());
    project.write("agent.yaml", "transcripts: t.jsonl");
    project.write("cases/all.yaml", cases(1, "max_cost: 5"));
    let ran = project.line("run . --prices table.json").exits(3);
    ran.says("turns on their length");
}

#[test]
fn a_run_keeps_the_entries_that_it_used_and_a_price_of_ones_own_comes_first() {
    let server = steady(tokens(1000, 100));
    let project = project(&cases(1, ""), &agent_file(&server, "m", ""));
    project.write("table.json", table());
    project.line("run . --out bare").exits(0);
    assert!(project.json("bare/run.json")["prices"].is_null());
    project
        .line("rescore bare --suite . --prices table.json --out priced")
        .exits(0);
    project
        .line("rescore priced --suite . --out again")
        .exits(0);
    assert_eq!(cost_of(&project, "again")["agent"], 0.003);
    let kept = project.json("again/run.json")["prices"]["table"].take();
    assert_eq!(kept.as_object().unwrap().keys().collect::<Vec<_>>(), ["m"]);

    project.write("agent.yaml", agent_file(&server, "old", PRICE));
    project.line("run . --out own").exits(0);
    project
        .line("rescore own --suite . --prices table.json --out listed")
        .exits(0);
    assert_eq!(cost_of(&project, "listed")["agent"], 0.003);
}

#[test]
fn a_bad_price_is_refused_before_any_call() {
    let server = steady(tokens(1, 1));
    let project = project(&cases(1, ""), &agent_file(&server, "m", ""));
    for (text, message) in [
        ("{\n\"m\": ", "table.json:2"),
        ("[]", "this is no table of prices"),
        (r#"{"m": {"input": 2, "output": 10}}"#, "no model here has"),
        (
            r#"{"m": {"input_cost_per_token": -1, "output_cost_per_token": 1}}"#,
            "`input_cost_per_token` of `m` must be a number from 0",
        ),
    ] {
        project.write("table.json", text);
        project
            .line("run . --prices table.json")
            .exits(2)
            .says(message);
    }
    project.write("agent.yaml", agent_file(&server, "m", "{input: 2}"));
    project.line("run .").exits(2).says("`output` is missing");
    assert!(server.requests().is_empty());
}
