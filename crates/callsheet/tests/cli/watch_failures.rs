//! `watch` when its drafts or its events cannot be written.
#![cfg(unix)]

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::traffic::{chat, lines};
use crate::support::{Project, Ran};
use crate::watch::{judge, watched_project};

fn write_failures(project: &Project, count: usize) {
    let failure = |n| chat(&format!("q{n} w{n}{}", "w".repeat(400)), "WRONG");
    project.write("log.jsonl", lines((0..count).map(failure)));
}

/// Waits until `is_done`, or the watch has ended, and then ends it. Gives its own exit code, if any.
fn exit_code(mut watch: Child, is_done: impl Fn() -> bool) -> Option<i32> {
    let deadline = Instant::now() + Duration::from_secs(60);
    while watch.try_wait().unwrap().is_none() && !is_done() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(10));
    }
    watch.kill().unwrap();
    watch.wait().unwrap().code()
}

#[test]
fn a_draft_that_does_not_fit_is_not_left_torn() {
    let model = judge();
    let project = watched_project(&model);
    write_failures(&project, 40);
    let args = [
        "watch",
        "suite",
        "log.jsonl",
        "--once",
        "--state",
        "state",
        "--json",
        "--no-sanitise",
    ];
    // A limit on the size of files cuts a write short, as a full disk does.
    let mut limited = Command::new("sh");
    limited
        .args(["-c", r#"trap '' XFSZ; ulimit -f 16; exec "$0" "$@""#])
        .arg(env!("CARGO_BIN_EXE_callsheet"))
        .args(args)
        .current_dir(project.path(""));
    Ran::of(&mut limited).exits(2).says("drafts.yaml");
    let drafts = project.read("state/drafts.yaml");
    assert!(drafts.ends_with("rubric: [It is right.]\n"), "{drafts}");

    assert_eq!(project.run(&args).exits(0).json()["drafts"], 40);
    let drafts = project.read("state/drafts.yaml");
    assert_eq!(drafts.matches("rubric: [It is right.]\n").count(), 40);
}

#[cfg(target_os = "linux")]
#[test]
fn an_event_that_cannot_be_written_ends_the_watch() {
    let model = judge();
    let project = watched_project(&model);
    write_failures(&project, 1);
    let full = std::fs::File::create("/dev/full").unwrap();
    let mut command = project.command(&["watch", "suite", "log.jsonl"]);
    let watch = command.stdout(full).stderr(Stdio::null()).spawn().unwrap();
    assert_eq!(exit_code(watch, || false), Some(2));
}

#[test]
fn a_closed_pipe_does_not_end_the_watch() {
    let model = judge();
    let project = watched_project(&model);
    write_failures(&project, 1);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = project.command(&["watch", "suite", "log.jsonl", "--state", "state"]);
    let watch = command
        .stdout(writer)
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    // The state is saved after the draft's event.
    let is_saved = || project.path("state/state.json").exists();
    assert_eq!(exit_code(watch, is_saved), None);
    assert!(is_saved());
}
