//! From each provider's counts to a run's dollars.

use std::convert::Infallible;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Json;
use axum::body::Body;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use futures::stream::{self, StreamExt};
use serde_json::{Value, json};

use super::{PRICE, agent_file, answer, cases, cost_of, project, settings, steady, tokens};
use crate::judge::verdict;
use crate::support::model::{ScriptedModel, calls, says};
use crate::support::outcomes::{ECHO, echo_cases};
use crate::support::{Project, Ran};

const FULL_PRICE: &str =
    "{input: 2, output: 10, cached_input: 0.5, cache_write: 3, cache_write_1h: 4}";

/// Each call has 400 plain tokens of input, 600 read from the cache, and 150 of output, of which 50 are
/// reasoning: 800 + 300 + 1,500 millionths of a dollar. Some also write 200, at 3 or at 4.
#[test]
fn every_providers_way_of_counting_gives_the_same_dollars() {
    let chat = |usage: Value| json!({"choices": [{"message": {"content": "ok"}, "finish_reason": "stop"}], "usage": usage});
    let anthropic = |usage: Value| json!({"content": [{"type": "text", "text": "ok"}], "stop_reason": "end_turn", "usage": usage});
    let cached = json!({"cached_tokens": 600});
    let providers = [
        (
            "openai",
            chat(
                json!({"prompt_tokens": 1000, "completion_tokens": 150, "prompt_tokens_details": cached,
                "completion_tokens_details": {"reasoning_tokens": 50}}),
            ),
            0.0026,
        ),
        (
            "openai",
            chat(
                json!({"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1150, "prompt_cache_hit_tokens": 600}),
            ),
            0.0026,
        ),
        (
            "openai",
            chat(
                json!({"prompt_tokens": 400, "completion_tokens": 150, "prompt_tokens_details": cached}),
            ),
            0.0026,
        ),
        (
            "openai, api: responses",
            json!({"status": "completed", "output": [{"type": "message", "content": [{"type": "output_text", "text": "ok"}]}],
                "usage": {"input_tokens": 1200, "output_tokens": 150, "input_tokens_details": {"cached_tokens": 600, "cache_write_tokens": 200}}}),
            0.0032,
        ),
        (
            "anthropic",
            anthropic(
                json!({"input_tokens": 400, "output_tokens": 150, "cache_read_input_tokens": 600, "cache_creation_input_tokens": 200}),
            ),
            0.0032,
        ),
        (
            "anthropic",
            anthropic(
                json!({"input_tokens": 400, "output_tokens": 150, "cache_read_input_tokens": 600,
                "cache_creation_input_tokens": 200, "cache_creation": {"ephemeral_1h_input_tokens": 150}}),
            ),
            0.00335,
        ),
        (
            "gemini",
            json!({"candidates": [{"content": {"parts": [{"text": "ok"}]}, "finishReason": "STOP"}], "usageMetadata":
                {"promptTokenCount": 1000, "cachedContentTokenCount": 600, "candidatesTokenCount": 100, "thoughtsTokenCount": 50}}),
            0.0026,
        ),
        (
            "bedrock",
            json!({"output": {"message": {"content": [{"text": "ok"}]}}, "stopReason": "end_turn", "usage":
                {"inputTokens": 400, "outputTokens": 150, "cacheReadInputTokens": 600, "cacheWriteInputTokens": 200}}),
            0.0032,
        ),
    ];
    for (provider, body, dollars) in providers {
        let shown = body.to_string();
        let server = ScriptedModel::start(move |_| Json(body.clone()).into_response());
        let agent = agent_file(&server, "m", FULL_PRICE).replace("openai", provider);
        let summary = project(&cases(1, ""), &agent).line("run . --json");
        assert_eq!(summary.exits(0).json()["cost"]["agent"], dollars, "{shown}");
    }
}

#[test]
fn an_agents_own_report_is_read_under_each_sdks_names() {
    let reports = [
        json!({"input_tokens": 1000, "output_tokens": 150, "input_token_details": {"cache_read": 600}}),
        json!({"input_tokens": 1000, "output_tokens": 150, "cache_read_tokens": 600}),
        json!({"prompt_tokens": 1000, "completion_tokens": 150, "cached_prompt_tokens": 600}),
        json!({"input_tokens": 1000, "output_tokens": 150, "cached_input_tokens": 600, "input_tokens_details": {}}),
        json!({"input_tokens": 400, "output_tokens": 150, "cache_read_input_tokens": 600}),
        json!({"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1150, "prompt_tokens_details": {"cached_tokens": 600}}),
    ];
    // Each is returned as a dict, and then as an object, whose fields the worker must ask for by name.
    let code = format!(
        "import json, types
REPORTS = {}
REPORTS += json.loads(json.dumps(REPORTS), object_hook=lambda fields: types.SimpleNamespace(**fields))
def respond(repeat): return {{'reply': 'ok', 'usage': REPORTS[repeat]}}",
        json!(reports)
    );
    let agent = format!("python: a.py:respond\nversions: {{model: m}}\nprices: {{m: {PRICE}}}");
    let project = project(&cases(1, "max_cost: 0.0026"), &agent);
    project.write("a.py", code);
    project.line("run . --repeats 12 --out run").exits(0);
    assert_eq!(cost_of(&project, "run")["agent"], 0.0312);
}

#[test]
fn what_is_not_known_is_never_nothing() {
    let saying = |usage: Value| json!({"reply": "ok", "usage": usage});
    let limit = || json!({"max_cost": 0.002});
    let used = |model: &str, input: u64| {
        saying(json!({"model": model, "input_tokens": input, "output_tokens": 0}))
    };
    let listed = echo_cases(&[
        ("exact", used("m", 1000), limit()),
        ("free", saying(tokens(0, 0)), limit()),
        ("over", used("m", 1001), limit()),
        ("silent", json!({"reply": "ok"}), limit()),
        ("unnamed", saying(tokens(1, 1)), limit()),
        ("unpriced", used("other", 1), limit()),
        ("zeros", used("m", 0), limit()),
    ]);
    let project = Project::new(&[
        ("cases/all.jsonl", &listed),
        ("agent.yaml", &format!("{ECHO}\noutput: json")),
        ("suite.yaml", &format!("prices: {{m: {PRICE}}}")),
    ]);
    project
        .line("run . --out run")
        .exits(1)
        .says("it cost $0.002002, and the limit is $0.002")
        .says("at least $0.004002 (agent unknown)")
        .says("`other` has no price");
    let statuses = [
        "passed", "passed", "failed", "error", "error", "error", "error",
    ];
    let trials = project.sorted_trials("run");
    assert_eq!(
        trials
            .iter()
            .map(|trial| &trial["status"])
            .collect::<Vec<_>>(),
        statuses
    );
    let cost = cost_of(&project, "run");
    assert!(cost["agent"].is_null() && cost["total"].is_null() && cost["paid"].is_null());
    assert_eq!(cost["unknown"].as_array().unwrap().len(), 4);

    let table = project.line("report run --format csv").exits(0).stdout;
    let row = |id: &str| table.lines().find(|row| row.starts_with(id)).unwrap();
    assert!(row("case,").ends_with(",dollars") && row("exact,").ends_with(",0.002"));
    assert!(row("silent,").ends_with(','));

    project.write(
        "suite.yaml",
        format!("prices: {{m: {PRICE}, other: {PRICE}}}"),
    );
    project.line("rescore run --suite . --out again").exits(1);
    assert_eq!(project.trial("again", "unpriced")["status"], "passed");
}

#[test]
fn one_call_with_no_count_makes_the_trial_unknown() {
    let asked = AtomicUsize::new(0);
    let server = ScriptedModel::start(move |_| match asked.fetch_add(1, Ordering::Relaxed) {
        0 => calls(&[("ping", "{}")]),
        _ => answer("scripted", "ok", &Value::Null),
    });
    let project = project(&cases(1, "max_cost: 1"), &agent_file(&server, "m", PRICE));
    project.write("tools.yaml", "- {name: ping, returns: pong}");
    let ran = project.line("run . --out run").exits(3);
    ran.says("came with no count of its tokens");
    let cost = cost_of(&project, "run");
    assert_eq!(
        (&cost["agent"], &cost["at_least"]),
        (&Value::Null, &json!(0.00007))
    );
}

#[test]
fn a_turn_has_a_limit_of_its_own() {
    let server = steady(tokens(1000, 100));
    let case = "{id: A, turns: [{say: Hi, max_cost: 0.003}, {say: More, max_cost: 0.002}], max_cost: 0.006}";
    let project = project(case, &agent_file(&server, "m", PRICE));
    let ran = project.line("run . --out run").exits(1);
    ran.says("in turn 2, it cost $0.003, and the limit is $0.002");
    assert_eq!(
        project.trials("run")[0]["violations"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

/// The judge's and the simulator's calls have 10 tokens in and 5 out.
#[test]
fn each_role_has_its_own_price_and_a_rescore_pays_only_for_new_questions() {
    let agent = steady(tokens(1000, 100));
    let user = ScriptedModel::start(|_| says("[DONE]"));
    let judge = ScriptedModel::start(|_| verdict(true));
    let case =
        "{id: A, simulate: {goal: Greet, opening: Hi}, rubric: [Is polite], max_cost: 0.003}";
    let project = project(case, &agent_file(&agent, "m", PRICE));
    let suite = format!(
        "{{simulator: {}, scoring: {{judge: {}}}, prices: {{m: {{input: 100, output: 200}}}}}}",
        settings(&user, "m", ""),
        settings(&judge, "m", "{input: 1000, output: 2000}")
    );
    project.write("suite.yaml", suite);
    let ran = project.line("run . --out run").exits(0);
    ran.says("$0.025 (agent $0.003, judge $0.02, simulator $0.002)");
    let mut expected = json!({"agent": 0.003, "judge": 0.02, "simulator": 0.002, "total": 0.025,
        "at_least": 0.025, "paid": 0.025, "unknown": []});
    assert_eq!(cost_of(&project, "run"), expected);

    project.line("rescore run --suite . --out same").exits(0);
    expected["paid"] = json!(0.0);
    assert_eq!(cost_of(&project, "same"), expected);

    project.write("cases/all.yaml", case.replace("polite", "polite, Is brief"));
    let ran = project.line("rescore same --suite . --out more").exits(0);
    ran.says("$0.045 (agent $0.003, judge $0.04, simulator $0.002). This run paid $0.02,");
}

/// An agent with a client of its own, which asks a small model and then a large one.
const TWO_MODELS: &str = "
import json, os, urllib.request
for name in ['small', 'large']:
    body = json.dumps({'model': name, 'messages': [{'role': 'user', 'content': 'Hi'}]}).encode()
    request = urllib.request.Request(os.environ['OPENAI_BASE_URL'] + '/chat/completions', body, {'content-type': 'application/json'})
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).read()
print('ok')
";

#[test]
fn an_agent_behind_the_proxy_pays_each_models_price_and_nothing_for_the_cache() {
    let server = steady(tokens(1000, 100));
    let project = project(&cases(1, ""), "command: [python3, agent.py]");
    project.write("agent.py", TWO_MODELS);
    let run = |out: &str| {
        let mut command = project.command(&["run", ".", "--cache", "--out", out]);
        Ran::of(command.env("OPENAI_BASE_URL", &server.url)).exits(0);
        let cost = cost_of(&project, out);
        json!([cost["agent"], cost["at_least"], cost["paid"]])
    };
    let small = "small: {input: 0.1, output: 1}";
    project.write("suite.yaml", format!("prices: {{{small}, large: {PRICE}}}"));
    assert_eq!(run("first"), json!([0.0032, 0.0032, 0.0032]));
    assert_eq!(run("second"), json!([0.0032, 0.0032, 0.0]));
    project.write("suite.yaml", format!("prices: {{{small}}}"));
    assert_eq!(run("third"), json!([null, 0.0002, 0.0]));
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_stream_that_the_agent_walks_away_from_is_not_free() {
    let server = ScriptedModel::start(|request| {
        if request["model"] == "large" {
            return answer("large", "ok", &tokens(1000, 100));
        }
        let event = json!({"choices": [{"index": 0, "delta": {"content": "o"}}]});
        let first = stream::iter([Ok::<_, Infallible>(format!("data: {event}\n\n"))]);
        let endless = Body::from_stream(first.chain(stream::pending()));
        ([("content-type", "text/event-stream")], endless).into_response()
    });
    let project = project(&cases(1, "max_cost: 1"), "command: [python3, agent.py]");
    project.write("agent.py", TWO_MODELS.replace(".read()", ".readline()"));
    project.write(
        "suite.yaml",
        format!("prices: {{small: {PRICE}, large: {PRICE}}}"),
    );
    let mut command = project.command(&["run", "."]);
    let ran = Ran::of(command.env("OPENAI_BASE_URL", &server.url)).exits(3);
    ran.says("a call of `small` came with no count");
}

#[test]
fn a_replaced_attempt_counts_in_the_run_but_not_against_the_agent() {
    let asked = AtomicUsize::new(0);
    let server = ScriptedModel::start(move |_| match asked.fetch_add(1, Ordering::Relaxed) {
        0 => calls(&[("ping", "{}")]),
        1 => StatusCode::SERVICE_UNAVAILABLE.into_response(),
        _ => answer("m", "ok", &tokens(1000, 100)),
    });
    let project = project(
        &cases(1, "max_cost: 0.003"),
        &agent_file(&server, "m", PRICE),
    );
    project.write("tools.yaml", "- {name: ping, returns: pong}");
    let resume = "run . --partition 1/1 --max-cost 1 --resume --out part";
    project.line(resume).exits(3);
    project.line(resume).exits(0);
    project.line("merge part --out whole").exits(0);
    assert_eq!(cost_of(&project, "whole")["agent"], 0.00307);
}
