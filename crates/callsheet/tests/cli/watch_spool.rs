//! `watch --listen` loses no trace that it has acknowledged, and lets in only whom it should.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::support::traffic::{otlp, span};
use crate::support::{Project, Ran};
use crate::watch::{Running, judge, watched_project};

/// The response's status, or `None` if there was none.
fn post(url: &str, headers: &str, export: &Value) -> Option<u16> {
    let body = export.to_string();
    let mut stream = TcpStream::connect(url.split('/').nth(2)?).ok()?;
    let request = format!(
        "POST /v1/traces HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n{headers}\
         Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    stream.write_all(request.as_bytes()).ok()?;
    let mut response = String::new();
    let _ = stream.read_to_string(&mut response);
    response.get(9..12)?.parse().ok()
}

fn exchange(trace: usize, span_id: &str, asked: &str, reply: Option<&str>) -> Value {
    let mut attributes = json!({"gen_ai.prompt.0.role": "user", "gen_ai.prompt.0.content": asked});
    if let Some(reply) = reply {
        attributes["gen_ai.completion.0.content"] = reply.into();
    }
    otlp(&[span(&format!("{trace:032x}"), span_id, "", 1, attributes)])
}

fn listening(project: &Project, idle: &str) -> (Running, String) {
    let running = Running::start(project, &["--listen", "0", "--idle", idle]);
    let url = running.next("listening")["url"]
        .as_str()
        .unwrap()
        .to_owned();
    (running, url)
}

/// Judges what is left in the spool.
fn finish(project: &Project) -> Value {
    project.write("empty.jsonl", "");
    project
        .run(&["watch", "suite", "empty.jsonl", "--once", "--json"])
        .exits(0)
        .json()
}

fn spooled(project: &Project) -> String {
    let files = project.path("watch/suite/spool").read_dir().unwrap();
    let paths = files.map(|file| file.unwrap().path());
    let requests = paths.filter(|path| path.extension().is_some_and(|ending| ending == "json"));
    requests
        .map(|path| std::fs::read_to_string(path).unwrap())
        .collect()
}

#[test]
fn a_trace_waits_on_disk_sanitised_and_is_joined_across_a_restart() {
    let model = judge();
    let project = watched_project(&model);
    let (running, url) = listening(&project, "300");
    let private = exchange(1, "1", "Write to kim@example.org", Some("Yes"));
    assert_eq!(post(&url, "", &private), Some(200));
    assert_eq!(
        post(&url, "", &exchange(2, "1", "when do you open", None)),
        Some(200)
    );
    drop(running);
    let text = spooled(&project);
    assert!(
        text.contains("when do you open") && !text.contains("kim@example"),
        "{text}"
    );

    let (running, url) = listening(&project, "300");
    let rest = exchange(2, "2", "when do you open", Some("At nine"));
    assert_eq!(post(&url, "", &rest), Some(200));
    drop(running);
    assert_eq!(finish(&project)["judged"], 2);
    assert!(json!(model.requests()).to_string().contains("At nine"));
    assert_eq!(spooled(&project), "");
}

#[test]
fn what_one_span_gives_away_is_not_spooled_in_another() {
    let model = judge();
    let project = watched_project(&model);
    let (running, url) = listening(&project, "300");
    let asked = json!({"gen_ai.prompt.0.role": "user", "gen_ai.prompt.0.content": "try sunshine"});
    let tool = json!({
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "log_in",
        "gen_ai.tool.call.arguments": r#"{"password": "sunshine"}"#,
    });
    let export = otlp(&[span("a", "1", "", 1, asked), span("a", "2", "", 2, tool)]);
    assert_eq!(post(&url, "", &export), Some(200));
    drop(running);
    let text = spooled(&project);
    assert!(
        text.contains("try ") && !text.contains("sunshine"),
        "{text}"
    );
}

/// Like an exporter, it sends a request again until that is acknowledged.
#[test]
fn killed_at_random_it_counts_each_trace_once() {
    let model = judge();
    let project = watched_project(&model);
    let mut random = ChaCha8Rng::seed_from_u64(17);
    let export = |trace: usize| exchange(trace, "1", &format!("question {trace}"), Some("Yes"));
    let mut acknowledged = 0;
    for _ in 0..8 {
        let (running, url) = listening(&project, "0");
        let sender = std::thread::spawn(move || {
            let mut next = acknowledged;
            while next < acknowledged + 60 && post(&url, "", &export(next)) == Some(200) {
                next += 1;
            }
            next
        });
        std::thread::sleep(Duration::from_millis(random.random_range(0..250)));
        drop(running);
        acknowledged = sender.join().unwrap();
    }
    let (running, url) = listening(&project, "0");
    assert_eq!(post(&url, "", &export(acknowledged)), Some(200));
    drop(running);
    let status = finish(&project);
    let sent = json!(acknowledged + 1);
    assert_eq!(
        (&status["judged"], &status["conversations"]),
        (&sent, &sent)
    );
}

#[test]
fn another_address_needs_a_token_and_so_does_each_request() {
    const VARIABLE: &str = "CALLSHEET_WATCH_TOKEN";
    const TOKEN: &str = "0123456789abcdef0123";
    let model = judge();
    let project = watched_project(&model);
    let command = |address| project.command(&["watch", "suite", "--listen", address]);
    Ran::of(command("0.0.0.0:0").env_remove(VARIABLE))
        .exits(2)
        .says(VARIABLE);
    Ran::of(command("0.0.0.0:0").env(VARIABLE, "short"))
        .exits(2)
        .says("at least 16");

    let running = Running::of(command("127.0.0.1:0").env(VARIABLE, TOKEN));
    let url = running.next("listening")["url"]
        .as_str()
        .unwrap()
        .to_owned();
    let status = |headers: &str| post(&url, headers, &json!({}));
    assert_eq!(status(""), Some(401));
    assert_eq!(status("Authorization: Bearer another\r\n"), Some(401));
    assert_eq!(
        status(&format!("Authorization: Bearer {TOKEN}\r\n")),
        Some(200)
    );
}
