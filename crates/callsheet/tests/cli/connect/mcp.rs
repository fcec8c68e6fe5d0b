use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::{Barrier, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

use super::service::{Message, Service, json_response, post};
use super::{SAYS_OK, project, python, replies, trials};
use crate::support::Project;

const PATIENCE: Duration = Duration::from_secs(60);

/// `callsheet serve`, running.
pub struct Serving {
    child: Child,
    pub mcp_url: String,
    tools_url: String,
}

impl Serving {
    pub fn start(project: &Project, flags: &[&str]) -> Self {
        let mut command = project.command(&["serve", ".", "--case", "A", "--json"]);
        let mut child = command
            .args(flags)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let line = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        let url = |key: &str| {
            serde_json::from_str::<Value>(&line).unwrap()[key]
                .as_str()
                .unwrap()
                .to_owned()
        };
        Self {
            child,
            mcp_url: url("mcp_url"),
            tools_url: url("tools_url"),
        }
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

/// Calls a tool as a client of 2026-07-28 does, or as an earlier one.
fn call(url: &str, modern: bool, name: &str, arguments: Value, wait: Duration) -> Option<Message> {
    let mut params = json!({"name": name, "arguments": arguments});
    let mut headers = "MCP-Protocol-Version: 2025-11-25\r\n".to_owned();
    if modern {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        headers = format!(
            "MCP-Protocol-Version: 2026-07-28\r\nMcp-Method: tools/call\r\nMcp-Name: {name}\r\n"
        );
    }
    post(
        url,
        &headers,
        &json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}),
        wait,
    )
}

fn text(url: &str, modern: bool, name: &str, arguments: Value) -> String {
    let answer = call(url, modern, name, arguments, PATIENCE).unwrap().json();
    answer["result"]["content"][0]["text"]
        .as_str()
        .unwrap_or_else(|| panic!("{answer}"))
        .to_owned()
}

#[test]
fn trials_at_once_never_see_each_others_world() {
    const TRIALS: usize = 256;
    // Every trial has written before any reads, so all are open at once.
    let all_written = Barrier::new(TRIALS);
    let service = Service::start(move |request| {
        let told = request.json();
        let (url, repeat) = (
            told["mcp_url"].as_str().unwrap(),
            told["repeat"].as_u64().unwrap(),
        );
        text(
            url,
            repeat % 2 == 0,
            "note_add",
            json!({"text": format!("from {repeat}")}),
        );
        all_written.wait();
        json_response(json!(text(url, repeat % 2 == 0, "note_list", json!({}))))
    });
    let project = project(
        "{id: A, input: Hi, changes: [{created: notes}]}",
        &format!("http: {{url: '{}'}}", service.url),
    );
    let count = TRIALS.to_string();
    project
        .run(&[
            "run",
            ".",
            "--out",
            "run",
            "--repeats",
            &count,
            "--concurrency",
            &count,
        ])
        .exits(0);
    let trials = project.trials("run");
    for trial in &trials {
        let seen: Value = serde_json::from_str(replies(trial)[0]).unwrap();
        assert_eq!(
            seen,
            json!([{"id": "N1", "text": format!("from {}", trial["repeat"])}])
        );
    }
    let urls: BTreeSet<String> = service
        .requests()
        .iter()
        .map(|request| request.json()["mcp_url"].to_string())
        .collect();
    assert_eq!((trials.len(), urls.len()), (TRIALS, TRIALS));
}

#[test]
fn a_finished_trials_url_is_dead() {
    let earlier = Mutex::new(None::<String>);
    let service = Service::start(move |request| {
        let url = request.json()["mcp_url"].as_str().unwrap().to_owned();
        let status = |url: &str| {
            call(url, true, "ping", json!({}), PATIENCE)
                .unwrap()
                .status()
        };
        let before = earlier.lock().unwrap().replace(url.clone());
        json_response(json!(format!(
            "ok {} {:?}",
            status(&url),
            before.as_deref().map(status)
        )))
    });
    let project = project(
        &super::cases(&["A", "B"]),
        &format!("http: {{url: '{}'}}", service.url),
    );
    assert_eq!(replies(&trials(&project, 0)[1]), ["ok 200 Some(404)"]);
}

#[test]
fn transport_faults_are_real_on_every_route() {
    let kinds = [
        "server_error",
        "rate_limited",
        "denied",
        "malformed",
        "timeout",
        "timeout_after_commit",
    ];
    let fault = |kind| json!({"tool": "note_add", "kind": kind, "when": {"text": kind}, "calls": "all", "transport": true});
    let mut faults = kinds.map(fault).to_vec();
    faults.push(json!({"tool": "ping", "kind": "server_error"}));
    let project = project(
        &json!({"id": "A", "input": "Hi", "faults": faults, "changes": []}).to_string(),
        "",
    );
    let serving = Serving::start(&project, &[]);
    for route in ["http", "legacy", "modern"] {
        let add = |kind: &str, wait| match route {
            "http" => post(
                &format!("{}/note_add", serving.tools_url),
                "",
                &json!({"text": kind}),
                wait,
            ),
            _ => call(
                &serving.mcp_url,
                route == "modern",
                "note_add",
                json!({"text": kind}),
                wait,
            ),
        };
        let answers: Vec<Message> = kinds[..4]
            .iter()
            .map(|kind| add(kind, PATIENCE).unwrap())
            .collect();
        assert_eq!(
            answers.iter().map(Message::status).collect::<Vec<_>>(),
            [500, 429, 403, 200]
        );
        assert!(answers[1].head.contains("retry-after: 1"));
        assert!(serde_json::from_str::<Value>(&answers[3].body).is_err());
        assert!(
            kinds[4..]
                .iter()
                .all(|kind| add(kind, Duration::from_millis(400)).is_none())
        );
    }
    let notes = text(&serving.mcp_url, true, "note_list", json!({}));
    assert_eq!(
        (
            notes.matches("timeout_after_commit").count(),
            notes.matches("text").count()
        ),
        (3, 3)
    );
    let plain = call(&serving.mcp_url, false, "ping", json!({}), PATIENCE).unwrap();
    assert_eq!(
        (plain.status(), &plain.json()["result"]["isError"]),
        (200, &json!(true))
    );
}

#[test]
fn a_request_past_the_limit_is_refused_on_every_route() {
    let project = project(SAYS_OK, "");
    let serving = Serving::start(&project, &[]);
    let arguments = json!({"text": "x".repeat(4 << 20)});
    let plain = post(
        &format!("{}/note_add", serving.tools_url),
        "",
        &arguments,
        PATIENCE,
    );
    let mcp = call(&serving.mcp_url, true, "note_add", arguments, PATIENCE);
    assert_eq!(
        [plain, mcp].map(|answer| answer.unwrap().status()),
        [413, 413]
    );
    assert_eq!(text(&serving.mcp_url, true, "note_list", json!({})), "[]");
}

#[test]
fn other_hosts_and_origins_are_kept_out_unless_named() {
    let project = project(SAYS_OK, "");
    let statuses = |flags: &[&str], header: &str| {
        let serving = Serving::start(&project, flags);
        let ping = json!({"jsonrpc": "2.0", "id": 1, "method": "ping"});
        [
            serving.mcp_url.clone(),
            format!("{}/ping", serving.tools_url),
        ]
        .map(|url| {
            post(
                &url.replace("box.test", "127.0.0.1"),
                &format!("{header}\r\n"),
                &ping,
                PATIENCE,
            )
            .unwrap()
            .status()
        })
    };
    for header in ["Host: box.test", "Origin: https://box.test", "Origin: null"] {
        assert_eq!(statuses(&[], header), [403, 403], "{header}");
    }
    assert_eq!(statuses(&[], "Origin: http://localhost:6274"), [200, 200]);
    assert_eq!(
        statuses(&["--host", "box.test"], "Host: box.test:80"),
        [200, 200]
    );
    assert_eq!(
        statuses(&["--host", "box.test"], "Host: other.test"),
        [403, 403]
    );
}

#[test]
fn an_agent_in_a_container_is_given_the_name_that_it_can_reach() {
    let project = python(SAYS_OK, "def respond(mcp_url): return 'ok ' + mcp_url");
    project.write(
        "agent.yaml",
        "python: agent.py:respond\ntool_server: {host: box.test}",
    );
    assert!(replies(&trials(&project, 0)[0])[0].starts_with("ok http://box.test:"));
    project.write(
        "agent.yaml",
        "python: agent.py:respond\ntool_server: {listen: 0.0.0.0}",
    );
    project.run(&["run", "."]).exits(2).says("also give `host`");
}

#[test]
fn serve_speaks_over_stdio_and_shows_each_call() {
    let project = project(SAYS_OK, "");
    let mut command = project.command(&["serve", ".", "--case", "A", "--stdio"]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdin, mut lines) = (
        child.stdin.take().unwrap(),
        BufReader::new(child.stdout.take().unwrap()).lines(),
    );
    let mut ask = |id: u8, method: &str, params: Value| {
        writeln!(
            stdin,
            "{}",
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
        )
        .unwrap();
        serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()["result"].take()
    };
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    assert_eq!(
        ask(1, "initialize", hello)["serverInfo"]["name"],
        "callsheet"
    );
    assert_eq!(
        ask(2, "tools/list", json!({}))["tools"][0]["inputSchema"]["type"],
        "object"
    );
    assert_eq!(
        ask(3, "tools/call", json!({"name": "ping"}))["content"][0]["text"],
        "pong"
    );
    drop(stdin);
    let ended = child.wait_with_output().unwrap();
    assert_eq!(
        (
            ended.status.code(),
            String::from_utf8(ended.stderr).unwrap().as_str()
        ),
        (Some(0), "ping {} → pong\n")
    );
    project
        .run(&["serve", ".", "--case", "B"])
        .exits(2)
        .says("there is no case `B`");
}
