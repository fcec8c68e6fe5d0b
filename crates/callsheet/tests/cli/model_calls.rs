//! What the user sees of a model's untidy replies and of the waits between calls.

use std::sync::atomic::{AtomicUsize, Ordering};

use axum::http::StatusCode;
use axum::response::IntoResponse;

use crate::support::Project;
use crate::support::model::{ScriptedModel, says};

const VERDICT: &str = r#"{"reason": "It greets.", "verdict": "yes"}"#;

/// Makes a suite of one case, whose agent is this model.
fn with_agent(model: &ScriptedModel) -> Project {
    Project::new(&[
        (
            "cases/a.yaml",
            "- {id: A, input: hi, expected_answer: hello}",
        ),
        ("agent.yaml", &format!("model: {}", model.spec())),
    ])
}

/// Runs a case that only this judge can decide, and returns its trial.
fn judged_by(judge: &ScriptedModel, exit_code: i32) -> serde_json::Value {
    let agent = ScriptedModel::start(|_| says("hello"));
    let project = with_agent(&agent);
    project.write(
        "cases/a.yaml",
        "- {id: A, input: hi, rubric: [It greets the user]}",
    );
    project.write("judge.yaml", judge.spec());
    project
        .run(&["run", ".", "--judge", "judge.yaml", "--out", "run"])
        .exits(exit_code);
    project.trials("run")[0].clone()
}

#[test]
fn an_agent_whose_reply_is_too_large_is_cut_off() {
    let model = ScriptedModel::start(|_| says(&format!("hello {}", "a".repeat(4 << 20))));
    let project = with_agent(&model);
    project
        .run(&["run", ".", "--out", "run"])
        .exits(1)
        .says("more than 4 MB");
    let stored = project.read("run/trials.jsonl");
    assert!(stored.len() < 10_000);
    assert!(stored.contains(r#""cut_off""#), "{stored}");
}

#[test]
fn a_judge_whose_reply_is_too_large_gives_no_answer() {
    let judge = ScriptedModel::start(|_| says(&format!("{VERDICT}{}", " ".repeat(4 << 20))));
    let trial = judged_by(&judge, 3);
    assert_eq!(trial["status"], "error");
    assert!(trial.to_string().contains("more than 4 MB"), "{trial}");
}

#[test]
fn a_judge_may_open_its_reply_with_reasoning() {
    let judge = ScriptedModel::start(|_| says(&format!("\n<think>Perhaps no.</think>\n{VERDICT}")));
    assert_eq!(judged_by(&judge, 0)["status"], "passed");
}

/// Starts a model that asks its first `refusals` callers to wait this many seconds.
fn busy_model(refusals: usize, seconds: &'static str) -> ScriptedModel {
    let calls = AtomicUsize::new(0);
    ScriptedModel::start(move |_| {
        if calls.fetch_add(1, Ordering::SeqCst) >= refusals {
            return says("hello");
        }
        let body = r#"{"error": {"message": "the server's words"}}"#;
        (
            StatusCode::TOO_MANY_REQUESTS,
            [("retry-after", seconds)],
            body,
        )
            .into_response()
    })
}

#[test]
fn a_long_wait_is_announced_once_for_all_who_share_it() {
    let model = busy_model(3, "5");
    let args = ["run", ".", "--repeats", "3", "--concurrency", "3"];
    let ran = with_agent(&model).run(&args).exits(0);
    let notices: Vec<&str> = ran
        .stderr
        .lines()
        .filter(|line| line.starts_with("Waiting"))
        .collect();
    let host = model
        .url
        .trim_start_matches("http://")
        .trim_end_matches("/v1");
    assert_eq!(
        notices,
        [format!(
            "Waiting 5 s to call openai/scripted again: {host} is limiting requests (HTTP 429) and asked for a wait"
        )]
    );
    assert_eq!(model.requests().len(), 6);
}

#[test]
fn verbose_shows_each_attempt_and_wait_but_no_body() {
    let model = busy_model(1, "0");
    let stderr = with_agent(&model)
        .run(&["run", ".", "--verbose"])
        .exits(0)
        .stderr;
    for shown in [
        "attempt=1",
        "status=429",
        "waiting to try again",
        "attempt=2",
        "got a reply",
    ] {
        assert!(stderr.contains(shown), "no `{shown}` in:\n{stderr}");
    }
    for left_out in ["Waiting", "the server's words", "hello"] {
        assert!(!stderr.contains(left_out), "`{left_out}` in:\n{stderr}");
    }
}
