use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Project;

const PREAMBLE: &str = "
import json, os, subprocess, sys, time, urllib.request
request = json.load(sys.stdin)
def call(name, url=request['tools_url']):
    return json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f'{url}/{name}', b'{}'))
";

fn project(program: &str, settings: &str) -> Project {
    Project::new(&[
        ("tools.yaml", "- {name: ping, returns: pong}"),
        (
            "cases/a.yaml",
            "{id: A, user: {id: U1}, history: [{role: user, content: Old}], turns: [One, Two], reply: {contains: [pong]}}",
        ),
        (
            "agent.yaml",
            &format!("command: [python3, agent.py]\n{settings}"),
        ),
        ("agent.py", &format!("{PREAMBLE}{program}")),
    ])
}

fn only_trial(project: &Project, code: i32) -> Value {
    project.run(&["run", ".", "--out", "run"]).exits(code);
    project.trials("run").remove(0)
}

#[test]
fn it_gets_the_conversation_and_never_the_expectations() {
    let project = project(
        "json.dump(request, open('seen.json', 'w')); print('note', file=sys.stderr); print(call('ping')['result'].upper())",
        "",
    );
    assert_eq!(only_trial(&project, 0)["log"], "note\nnote\n");
    let seen: Value = serde_json::from_str(&project.read("seen.json")).unwrap();
    let said: Vec<&Value> = seen["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|message| &message["content"])
        .collect();
    assert_eq!(said, ["Old", "One", "PONG", "Two"]);
    assert_eq!(
        (&seen["user"], &seen["tools"][0]["name"]),
        (&json!({"id": "U1"}), &json!("ping"))
    );
    assert!(!project.read("seen.json").contains("pong"));
}

#[test]
fn a_crash_a_flood_and_a_loop_are_the_agents_failures() {
    for (program, kind, message) in [
        ("raise ValueError('oops')", "crashed", "ValueError: oops"),
        ("while True: print('x' * 9999)", "cut_off", "more than 4 MB"),
        (
            "while True: call('ping')",
            "out_of_steps",
            "within 5 tool calls",
        ),
    ] {
        let trial = only_trial(&project(program, "max_steps: 5"), 1);
        assert_eq!(
            (&trial["breakdown"]["kind"], &trial["score"]),
            (&json!(kind), &json!(0.0))
        );
        assert!(
            trial["violations"][0]["message"]
                .as_str()
                .unwrap()
                .contains(message),
            "{trial}"
        );
    }
}

/// A child that holds the agent's pipes, and a lock for as long as it lives.
#[cfg(unix)]
const CHILD: &str = "
import fcntl
lock = open('lock', 'w')
fcntl.flock(lock, fcntl.LOCK_EX)
subprocess.Popen(['sleep', '600'], pass_fds=[lock.fileno()])
open('started', 'w')
";

#[cfg(unix)]
fn eventually(holds: impl Fn() -> bool) {
    assert!((0..600).any(|_| holds() || {
        std::thread::sleep(Duration::from_millis(50));
        false
    }));
}

#[cfg(unix)]
fn assert_no_child_is_left(project: &Project) {
    assert!(project.path("started").exists());
    eventually(|| {
        std::fs::File::open(project.path("lock"))
            .unwrap()
            .try_lock()
            .is_ok()
    });
}

#[test]
#[cfg(unix)]
fn a_hung_command_is_killed_with_its_children() {
    let project = project(&format!("{CHILD}time.sleep(600)"), "timeout_seconds: 5");
    assert_eq!(only_trial(&project, 1)["breakdown"]["kind"], "hung");
    assert_no_child_is_left(&project);
}

#[test]
#[cfg(unix)]
fn a_child_left_behind_does_not_hold_up_the_reply() {
    let project = project(&format!("{CHILD}print('pong')"), "");
    only_trial(&project, 0);
    assert_no_child_is_left(&project);
}

#[test]
#[cfg(unix)]
fn ctrl_c_ends_the_run_and_the_agent() {
    let project = project(&format!("{CHILD}time.sleep(600)"), "");
    let mut running = project
        .command(&["run", ".", "--out", "run"])
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    eventually(|| project.path("started").exists());
    std::process::Command::new("sh")
        .args(["-c", &format!("kill -INT {}", running.id())])
        .status()
        .unwrap();
    assert_eq!(running.wait().unwrap().code(), Some(130));
    assert_no_child_is_left(&project);
    assert_eq!(project.run(&["show", "run", "--json"]).json()["not_run"], 1);
}

#[test]
fn a_command_that_cannot_start_stops_the_run() {
    let project = project("", "");
    project.write("agent.yaml", "command: [no-such-program]");
    project
        .run(&[
            "run",
            ".",
            "--repeats",
            "50",
            "--concurrency",
            "1",
            "--out",
            "run",
        ])
        .exits(3)
        .says("`no-such-program`");
    assert_eq!(project.trials("run").len(), 1);
}
