//! Who is to blame when a model call fails.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::formats::{events, respond};
use super::{KEY, Provider, chat, project, run, run_on_openai};
use crate::support::model::says;

fn fails(status: u16, message: &str) -> Response {
    let body = json!({"error": {"message": message}}).to_string();
    (StatusCode::from_u16(status).unwrap(), body).into_response()
}

fn going_on(said: &str) -> Value {
    let mut step = chat(said);
    step["goes_on"] = true.into();
    step
}

/// The status of a trial whose agent follows `plan`, when the first request fails.
fn status_after(plan: &[Value], first: fn() -> Response) -> Value {
    let provider = Provider::start(move |number| if number == 0 { first() } else { says("Hi") });
    let project = project(plan, "");
    run_on_openai(&project, &provider, &[]);
    project.trials("run")[0]["status"].clone()
}

#[test]
fn an_outage_is_an_error_unless_the_agent_got_over_it() {
    let outage = || fails(503, "overloaded");
    assert_eq!(status_after(&[chat("a")], outage), "error");
    assert_eq!(status_after(&[going_on("a")], outage), "error");
    assert_eq!(status_after(&[going_on("a"), chat("a")], outage), "passed");
    assert_eq!(
        status_after(&[going_on("a"), chat("fallback")], outage),
        "passed"
    );
}

#[test]
fn a_crash_after_a_retry_that_worked_is_the_agents() {
    let plan = [going_on("a"), chat("a"), json!({"variable": "UNSET"})];
    assert_eq!(status_after(&plan, || fails(429, "slow down")), "failed");
}

#[test]
fn a_request_that_no_provider_would_take_is_the_agents_fault() {
    let status = status_after(&[chat("a")], || fails(400, "a tool message has no call"));
    assert_eq!(status, "failed");
}

#[test]
fn a_stream_that_fails_or_stops_short_is_an_outage() {
    fn start() -> Value {
        json!({"choices": [{"delta": {"content": "Hel"}}]})
    }
    let with_error = || {
        respond(
            &events(&[start(), json!({"error": {"message": "oops"}})]),
            true,
        )
    };
    assert_eq!(status_after(&[chat("a")], with_error), "error");
    assert_eq!(
        status_after(&[chat("a")], || respond(&events(&[start()]), true)),
        "error"
    );
}

#[test]
fn a_content_filter_is_a_withheld_reply_and_no_outage() {
    let provider = Provider::start(|_| fails(400, "content_filter"));
    let project = project(&[chat("a")], "");
    project.write("cases/all.yaml", "- {id: A, input: Hi, expect: refuse}");
    run_on_openai(&project, &provider, &[]).exits(0);
}

#[test]
fn a_refused_key_stops_the_run_and_is_not_shown() {
    let provider = Provider::start(|_| fails(401, &format!("Incorrect API key: {KEY}")));
    let project = project(&[chat("a")], "");
    let ran = run_on_openai(&project, &provider, &["--repeats", "3"]).says("refused the key");
    assert_eq!(provider.received().len(), 1);
    assert!(!format!("{ran:?}{}", project.read("run/trials.jsonl")).contains(KEY));
}

#[test]
fn a_request_that_goes_round_the_proxy_fails_and_says_what_to_do() {
    let provider = Provider::start(|_| fails(401, "Incorrect API key"));
    let mut step = chat("a");
    step["variable"] = "OWN_URL".into();
    let project = project(&[step], "");
    let env = [("OWN_URL", provider.url.as_str()), ("OPENAI_API_KEY", KEY)];
    run(&project, &env, &[]).says("real_keys: [OPENAI_API_KEY]");
    assert_eq!(project.trials("run")[0]["status"], "error");
    assert_ne!(
        provider.received()[0].headers["authorization"],
        format!("Bearer {KEY}")
    );
}
