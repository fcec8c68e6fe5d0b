//! `watch`: alerts, limits, resuming, and OTLP from the official exporter.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::{Value, json};

use crate::support::model::{ScriptedModel, says};
use crate::support::traffic::{chat, lines, otlp, span};
use crate::support::{Project, Ran, repo};

/// Fails a conversation that has the word WRONG.
pub fn judge() -> ScriptedModel {
    ScriptedModel::start(|request| {
        match request.to_string() {
        text if text.contains("OUTAGE") => StatusCode::UNAUTHORIZED.into_response(),
        text if text.contains("REFUSED") => (StatusCode::BAD_REQUEST, "Not this one").into_response(),
        text if text.contains("MUMBLE") => says("Hmm."),
        text => says(
            &json!({"reason": "As seen.", "verdict": if text.contains("WRONG") { "no" } else { "yes" }})
                .to_string(),
        ),
    }
    })
}

pub fn watched_project(judge: &ScriptedModel) -> Project {
    let case = |number| json!({"id": format!("C{number}"), "feature": "help", "input": format!("known question {number}"), "rubric": ["It is right."]});
    Project::new(&[
        (
            "suite/suite.yaml",
            &format!("scoring: {{judge: {}}}", judge.spec()),
        ),
        ("suite/cases/all.jsonl", &lines((0..40).map(case))),
        ("suite/docs/help/hours.md", "We open at nine."),
    ])
}

pub fn append(project: &Project, name: &str, text: &str) {
    std::fs::File::options()
        .create(true)
        .append(true)
        .open(project.path(name))
        .unwrap()
        .write_all(text.as_bytes())
        .unwrap();
}

pub fn once(project: &Project, more: &[&str]) -> Ran {
    project.run(&[&["watch", "suite", "log.jsonl", "--once", "--json"], more].concat())
}

/// Of each ten conversations, this many pass.
pub fn traffic(conversations: usize, passing: usize) -> String {
    lines((0..conversations).map(|number| {
        chat(
            "when do you open",
            if number % 10 < passing {
                "At nine"
            } else {
                "WRONG"
            },
        )
    }))
}

pub fn record_run(project: &Project, name: &str, passing: usize) {
    let line = |number: usize| json!({"case": format!("C{number}"), "messages": [{"role": "assistant", "content": if number % 10 < passing { "Right" } else { "WRONG" }}]});
    project.write("t.jsonl", lines((0..40).map(line)));
    project.write("agent.yaml", "transcripts: t.jsonl");
    project
        .run(&["run", "suite", "--agent", "agent.yaml", "--out", name])
        .exits(1);
}

#[test]
fn it_alerts_only_below_both_runs_and_recovers() {
    let model = judge();
    let project = watched_project(&model);
    record_run(&project, "high", 9);
    record_run(&project, "low", 3);
    let high = ["--gold", "high", "--silver", "high", "--feature", "help"];
    append(&project, "log.jsonl", &traffic(100, 9));
    let steady = once(&project, &high).exits(0).json();
    assert_eq!(
        (&steady["pass_rate"], &steady["alert"]),
        (&json!(0.9), &json!(false))
    );
    // Wilson's interval for 90 of 100.
    assert!(
        (steady["interval"][0].as_f64().unwrap() - 0.82563).abs() < 1e-4
            && (steady["interval"][1].as_f64().unwrap() - 0.94477).abs() < 1e-4
    );
    assert!(
        model
            .requests()
            .last()
            .unwrap()
            .to_string()
            .contains("We open at nine.")
    );

    append(&project, "log.jsonl", &traffic(80, 3));
    assert_eq!(once(&project, &high).exits(1).json()["judged"], 180);
    once(
        &project,
        &["--gold", "high", "--silver", "low", "--state", "other"],
    )
    .exits(0);
    append(&project, "log.jsonl", &traffic(300, 10));
    assert_eq!(once(&project, &high).exits(0).json()["alerts"], 1);
}

#[test]
fn a_run_of_only_failures_sets_no_bar() {
    let model = judge();
    let project = watched_project(&model);
    record_run(&project, "whole", 9);
    project
        .line("run suite --agent agent.yaml --failed-in whole --out again")
        .exits(1);
    once(&project, &["--gold", "again"])
        .exits(2)
        .says("again has only cases that had failed");
}

#[test]
fn failures_like_no_case_become_drafts_once() {
    let model = judge();
    let project = watched_project(&model);
    let log = lines([
        chat("Known question 3?", "WRONG"),
        chat("a new thing", "WRONG"),
        chat("A new thing!", "WRONG"),
        chat("fine", "Yes"),
    ]);
    append(&project, "log.jsonl", &log);
    assert_eq!(
        once(&project, &[]).exits(0).json()["new_drafts"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    append(&project, "log.jsonl", &log);
    assert_eq!(once(&project, &[]).exits(0).json()["new_drafts"], json!([]));
    project.write(
        "suite/cases/drafts.yaml",
        project.read("watch/suite/drafts.yaml"),
    );
    project
        .run(&["freeze", "suite", "--version", "1", "--message", "m"])
        .exits(2)
        .says("still drafts");
}

#[test]
fn of_many_documents_the_judge_sees_those_that_bear_on_the_conversation() {
    let model = judge();
    let project = watched_project(&model);
    (0..30).for_each(|number| {
        project.write(
            &format!("suite/docs/help/{number}.md"),
            "Parcels are heavy.",
        )
    });
    append(&project, "log.jsonl", &traffic(1, 10));
    once(&project, &["--feature", "help"]).exits(0);
    let request = model.requests()[0].to_string();
    assert!(request.contains("We open at nine.") && !request.contains("Parcels"));
}

#[test]
fn a_value_from_the_documents_reaches_the_judge_as_it_is() {
    let model = judge();
    let project = watched_project(&model);
    project.write("suite/docs/help/contact.md", "Ask for Kim on 415-555-0100.");
    append(
        &project,
        "log.jsonl",
        &lines([chat(
            "My name is Kim, on 415-555-0177",
            "Ring (415) 555-0100",
        )]),
    );
    once(&project, &[]).exits(0);
    let request = model.requests()[0].to_string();
    assert!(
        request.contains("Ring (415) 555-0100")
            && !request.contains("0177")
            && !request.contains("is Kim")
    );
}

#[test]
fn it_keeps_to_the_sample_and_the_budget() {
    let model = judge();
    let project = watched_project(&model);
    append(&project, "log.jsonl", &traffic(400, 10));
    let sampled = once(&project, &["--sample", "0.25", "--state", "a"])
        .exits(0)
        .json()["judged"]
        .as_u64()
        .unwrap();
    assert!((50..150).contains(&sampled) && model.requests().len() as u64 == sampled);
    once(&project, &["--budget", "5"]).exits(0);
    append(&project, "log.jsonl", &traffic(10, 10));
    let status = once(&project, &["--budget", "5"]).exits(3).json();
    assert_eq!(
        (&status["judged"], &status["over_budget"]),
        (&json!(5), &json!(405))
    );
}

#[test]
fn it_resumes_through_half_lines_half_traces_and_rotation() {
    let model = judge();
    let project = watched_project(&model);
    let judged = || once(&project, &[]).exits(0).json()["judged"].clone();
    let agent = |trace, id, more: Value| span(trace, id, "", 1, more);
    let asked = json!({"gen_ai.prompt.0.role": "user", "gen_ai.prompt.0.content": "slow question"});
    let mut answered = asked.clone();
    answered["gen_ai.completion.0.content"] = "slow answer".into();
    let line = lines([chat("one", "Yes")]);

    append(
        &project,
        "log.jsonl",
        &lines([otlp(&[
            agent("a", "1", answered.clone()),
            agent("b", "1", asked),
        ])]),
    );
    append(
        &project,
        "log.jsonl",
        &format!("not json\n{line}{}", &line[..20]),
    );
    assert_eq!(judged(), 2);
    assert!(!project.read("watch/suite/state.json").contains("slow"));
    append(
        &project,
        "log.jsonl",
        &format!(
            "{}{}",
            &line[20..],
            lines([otlp(&[agent("b", "2", answered)])])
        ),
    );
    assert_eq!((judged(), judged()), (json!(4), json!(4)));

    append(&project, "log.jsonl", &line);
    std::fs::rename(project.path("log.jsonl"), project.path("log.jsonl.1")).unwrap();
    append(&project, "log.jsonl", &line.repeat(2));
    assert_eq!(judged(), 7);
    project.write("log.jsonl", &line);
    assert_eq!((judged(), model.requests().len()), (json!(8), 8));
    assert_eq!(once(&project, &[]).json()["invalid_records"], 1);
}

#[test]
fn a_judge_in_trouble_gives_no_verdict_and_loses_nothing() {
    let model = judge();
    let project = watched_project(&model);
    append(&project, "log.jsonl", &lines([chat("one", "OUTAGE")]));
    once(&project, &[]).exits(3).says("the judge failed");
    project.write("log.jsonl", lines([chat("one", "MUMBLE")]));
    assert_eq!(once(&project, &[]).exits(3).json()["no_verdict"], 1);
    append(&project, "log.jsonl", &traffic(1, 10));
    once(&project, &[]).exits(0);
    once(&project, &["--rubric", "Another."])
        .exits(2)
        .says("cannot be mixed");
}

pub struct Running(Child, mpsc::Receiver<Value>);

impl Running {
    pub fn start(project: &Project, args: &[&str]) -> Self {
        Self::of(&mut project.command(&[&["watch", "suite"], args].concat()))
    }

    pub fn of(command: &mut Command) -> Self {
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (stdout, (sender, events)) = (
            BufReader::new(child.stdout.take().unwrap()),
            mpsc::channel(),
        );
        std::thread::spawn(move || {
            stdout
                .lines()
                .try_for_each(|line| sender.send(serde_json::from_str(&line.unwrap()).unwrap()))
        });
        Self(child, events)
    }

    pub fn next(&self, kind: &str) -> Value {
        let mut events =
            std::iter::repeat_with(|| self.1.recv_timeout(Duration::from_secs(60)).expect(kind));
        events.find(|event| event["event"] == kind).unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn it_follows_a_folder_and_alerts_with_an_event() {
    let model = judge();
    let project = watched_project(&model);
    record_run(&project, "gold", 9);
    project.write("logs/a.jsonl", traffic(3, 10));
    let running = Running::start(
        &project,
        &["logs", "--gold", "gold", "--state", "logs/state"],
    );
    assert_eq!(running.next("status")["judged"], 3);
    project
        .run(&["watch", "suite", "logs", "--once", "--state", "logs/state"])
        .exits(2)
        .says("another `watch`");
    project.write("logs/b.jsonl", traffic(40, 0));
    assert_eq!(running.next("alert")["invalid_records"], 0);
}

#[test]
fn it_receives_json_and_refuses_what_is_not_an_export() {
    let model = judge();
    let project = watched_project(&model);
    let running = Running::start(&project, &["--listen", "0", "--idle", "0"]);
    let url = running.next("listening")["url"]
        .as_str()
        .unwrap()
        .to_owned();
    let post = |headers: &str, body: &str| {
        let mut stream = std::net::TcpStream::connect(url.split('/').nth(2).unwrap()).unwrap();
        write!(stream, "POST /v1/traces HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        let mut response = Vec::new();
        stream.read_to_end(&mut response).unwrap();
        String::from_utf8_lossy(&response[9..]).into_owned()
    };
    let export = otlp(&[span(
        "t",
        "1",
        "",
        1,
        json!({"openinference.span.kind": "AGENT", "input.value": "new", "output.value": "WRONG"}),
    )])
    .to_string();
    let refusal = post(
        "Content-Type: application/json",
        &" ".repeat((64 << 20) + 1),
    );
    assert!(
        refusal.starts_with("413")
            && refusal.ends_with(r#"{"message":"a request may have 64 MB"}"#)
    );
    let post = |headers, body| post(headers, body)[..3].to_owned();
    assert_eq!(post("Content-Type: text/plain", &export), "415");
    assert_eq!(post("Content-Type: application/x-protobuf", &export), "400");
    assert_eq!(
        post(
            "Content-Type: application/json\r\nOrigin: http://page.test",
            &export
        ),
        "403"
    );
    assert_eq!(post("Content-Type: application/json", &export), "200");
    assert_eq!(running.next("draft")["criterion"], "It is right.");
}

#[test]
#[ignore = "needs the packages in .ci/requirements.txt"]
fn the_official_python_exporter_delivers() {
    let model = judge();
    let project = watched_project(&model);
    let running = Running::start(&project, &["--listen", "0", "--idle", "1"]);
    let url = running.next("listening")["url"]
        .as_str()
        .unwrap()
        .to_owned();
    for (compression, question) in [
        ("none", "Where is my parcel? I am kim@example.org"),
        ("gzip", "Cancel the order of kim@example.org"),
    ] {
        let mut python = Command::new("python3");
        python.args([
            &repo("examples/production/send_trace.py"),
            question,
            "WRONG",
        ]);
        Ran::of(
            python
                .env("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", &url)
                .env("OTEL_EXPORTER_OTLP_COMPRESSION", compression),
        )
        .exits(0);
        running.next("draft");
    }
    let requests = json!(model.requests()).to_string();
    assert!(
        model.requests().len() == 2
            && requests.contains("order_lookup")
            && requests.contains("shipped")
            && !requests.contains("kim@")
    );
}
