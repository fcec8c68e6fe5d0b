//! `watch` says when it could not see, and no one conversation stops it.

use serde_json::{Value, json};

use crate::support::traffic::{chat, lines, otlp, span};
use crate::watch::{Running, append, judge, once, record_run, traffic, watched_project};

const AS_IT_IS: &str = "--no-sanitise";

#[test]
fn a_chat_that_the_judge_refuses_is_passed_over() {
    let model = judge();
    let project = watched_project(&model);
    record_run(&project, "gold", 9);
    append(
        &project,
        "log.jsonl",
        &(lines([chat("one", "REFUSED")]) + &traffic(60, 0)),
    );
    let status = once(&project, &["--gold", "gold", AS_IT_IS])
        .exits(1)
        .json();
    assert_eq!(
        (&status["no_verdict"], &status["judged"]),
        (&json!(1), &json!(60))
    );
}

#[test]
fn a_chat_that_looks_like_a_bad_key_stops_only_one_watch() {
    let model = judge();
    let project = watched_project(&model);
    append(
        &project,
        "log.jsonl",
        &(lines([chat("one", "OUTAGE")]) + &traffic(3, 10)),
    );
    once(&project, &[AS_IT_IS])
        .exits(3)
        .says("the judge failed");
    assert_eq!(once(&project, &[AS_IT_IS]).exits(0).json()["judged"], 3);
}

#[test]
fn it_exits_with_3_until_it_sees_again() {
    let unclear = lines((0..9).map(|_| chat("one", "MUMBLE")));
    let no_user = lines([json!({"messages": [{"role": "assistant", "content": "Hi"}]})]);
    for (blindness, log) in [
        ("no_verdict", unclear + &traffic(2, 10)),
        ("unreadable", "{\"q\": 1}\n".repeat(9) + &traffic(2, 10)),
        ("no_user_message", no_user),
    ] {
        let model = judge();
        let project = watched_project(&model);
        append(&project, "log.jsonl", &traffic(20, 10));
        once(&project, &[AS_IT_IS]).exits(0);
        append(&project, "log.jsonl", &log);
        for _ in 0..2 {
            assert_eq!(
                once(&project, &[AS_IT_IS]).exits(3).json()["blind"],
                blindness
            );
        }
        append(&project, "log.jsonl", &traffic(1, 10));
        once(&project, &[AS_IT_IS]).exits(0);
    }
}

#[test]
fn traces_that_never_get_a_reply_are_judged_though_the_log_stays_fresh() {
    let model = judge();
    let project = watched_project(&model);
    let unanswered = |trace: &str| {
        let asked = json!({"gen_ai.prompt.0.role": "user", "gen_ai.prompt.0.content": "WRONG"});
        lines([otlp(&[span(trace, "1", "", 1, asked)])])
    };
    append(&project, "log.jsonl", &(traffic(5, 10) + &unanswered("a")));
    assert_eq!(once(&project, &[AS_IT_IS]).json()["judged"], 5);

    // An hour passes.
    let mut state: Value = serde_json::from_str(&project.read("watch/suite/state.json")).unwrap();
    let since = &mut state["unanswered"][0][1];
    *since = json!(since.as_i64().unwrap() - 3600);
    project.write("watch/suite/state.json", state.to_string());
    append(&project, "log.jsonl", &unanswered("b"));
    let status = once(&project, &[AS_IT_IS]).json();
    assert_eq!(
        (&status["judged"], &status["passed"]),
        (&json!(6), &json!(5))
    );
}

#[test]
fn the_budget_reaches_failures_at_the_end_of_a_long_log() {
    let model = judge();
    let project = watched_project(&model);
    record_run(&project, "gold", 9);
    append(
        &project,
        "log.jsonl",
        &(traffic(300, 10) + &traffic(300, 0)),
    );
    let status = once(&project, &["--gold", "gold", "--budget", "100"])
        .exits(1)
        .json();
    assert_eq!(
        (&status["judged"], &status["over_budget"]),
        (&json!(100), &json!(500))
    );
}

#[test]
fn a_watch_that_runs_on_reports_blindness_as_an_event() {
    let model = judge();
    let project = watched_project(&model);
    append(&project, "log.jsonl", &"{\"q\": 1}\n".repeat(30));
    let running = Running::start(&project, &["log.jsonl"]);
    assert_eq!(running.next("blind")["blind"], "unreadable");
}
