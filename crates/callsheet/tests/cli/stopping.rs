//! However Callsheet or an agent ends, no process is left behind and none is waited for in vain.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::Project;

pub fn wait_until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(
            started.elapsed() < Duration::from_secs(30),
            "it never happened"
        );
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn send(signal: &str, process: u32) {
    let kill = format!("kill -s {signal} {process}");
    assert!(
        Command::new("sh")
            .args(["-c", &kill])
            .status()
            .unwrap()
            .success()
    );
}

fn project(script: &str) -> Project {
    Project::new(&[
        (
            "cases/c.yaml",
            "- {id: A, input: hi, reply: {contains: [ok]}}",
        ),
        (
            "agent.yaml",
            "{command: [sh, agent.sh], timeout_seconds: 20}",
        ),
        ("agent.sh", script),
    ])
}

/// Starts a run with `SIG_DFL` or `SIG_IGN` for a hangup, and waits until its agent has written `started`.
/// Python sets that, since a shell cannot undo it if the tests themselves run under `nohup`.
fn start(project: &Project, on_hangup: &str) -> Child {
    let launcher = format!(
        "import os, signal, sys; signal.signal(signal.SIGHUP, signal.{on_hangup}); os.execv(sys.argv[1], sys.argv[1:])"
    );
    let child = Command::new("python3")
        .args(["-c", &launcher, env!("CARGO_BIN_EXE_callsheet")])
        .args(["run", ".", "--out", "run"])
        .current_dir(project.path(""))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(|| project.path("started").exists());
    child
}

/// Sends a run a signal, checks that the agent and its child end, and gives the exit code. Both hold the
/// named pipe `alive` open, so reading it ends only when both are gone.
fn stop_with(signal: &str) -> Option<i32> {
    let project = project("exec 3> alive; sleep 60 & sleep 0.2; touch started; wait");
    assert!(
        Command::new("mkfifo")
            .arg(project.path("alive"))
            .status()
            .unwrap()
            .success()
    );
    let pipe = project.path("alive");
    let reader = std::thread::spawn(|| std::fs::read(pipe));
    let mut child = start(&project, "SIG_DFL");
    send(signal, child.id());
    let code = child.wait().unwrap().code();
    wait_until(|| reader.is_finished());
    code
}

#[test]
fn a_hangup_stops_a_run_in_good_order() {
    assert_eq!(stop_with("HUP"), Some(130));
}

#[test]
fn a_killed_run_leaves_no_agent_and_none_of_its_children() {
    assert_eq!(stop_with("KILL"), None);
}

#[test]
fn a_hangup_that_is_ignored_stays_ignored() {
    let project = project("touch started; until [ -e go ]; do sleep 0.05; done; echo ok");
    let mut child = start(&project, "SIG_IGN");
    send("HUP", child.id());
    project.write("go", "");
    assert_eq!(child.wait().unwrap().code(), Some(0));
}

#[test]
fn a_daemon_that_holds_the_pipes_is_not_a_hang() {
    let project = project(
        r#"python3 -c 'import subprocess; print(subprocess.Popen(["sleep", "40"], start_new_session=True).pid, file=open("daemon", "w"))'; echo ok"#,
    );
    let ran = project.run(&["run", ".", "--out", "run"]);
    send("KILL", project.read("daemon").trim().parse().unwrap());
    ran.exits(0);
}
