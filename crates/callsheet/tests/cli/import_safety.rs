//! `import` when another import races it, and when it is stopped.
#![cfg(unix)]

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::Project;
use crate::support::traffic::{chat, lines};

fn project() -> Project {
    let long = lines((0..9000).map(|n| chat(&format!("slow q{n} a{n} b{n}"), "Yes")));
    let short = lines([chat("quick question", "Yes")]);
    Project::new(&[
        ("long.jsonl", &long),
        ("short.jsonl", &short),
        ("out/kept", ""),
    ])
}

/// The names in the folder `out`, sorted.
fn written(project: &Project) -> Vec<String> {
    let entries = project.path("out").read_dir().unwrap();
    let mut names: Vec<String> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

/// Starts a long import, and waits until it has begun to write.
fn start_import(project: &Project, flags: &[&str]) -> Child {
    let mut command = project.command(&[&["import", "long.jsonl"], flags].concat());
    let child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let deadline = Instant::now() + Duration::from_secs(60);
    let is_begun = |name: &String| project.path(&format!("out/{name}/out")).exists();
    while !written(project).iter().any(is_begun) {
        assert!(Instant::now() < deadline, "the import never began");
        std::thread::sleep(Duration::from_millis(2));
    }
    child
}

fn signal(child: &Child, name: &str) {
    let script = format!("kill -{name} {}", child.id());
    assert!(
        Command::new("sh")
            .args(["-c", &script])
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn of_two_imports_to_one_place_the_later_is_refused() {
    for (kind, name, cases) in [
        ("cases", "drafts.yaml", "out/drafts.yaml"),
        ("suite", "drafts", "out/drafts/cases/production.yaml"),
    ] {
        let project = project();
        let out = format!("out/{name}");
        let slow = start_import(&project, &["--as", kind, "--out", &out, "--limit", "50"]);
        signal(&slow, "STOP");
        let quick = project.run(&["import", "short.jsonl", "--as", kind, "--out", &out]);
        let while_both_ran = written(&project);
        signal(&slow, "CONT");
        let slow = slow.wait_with_output().unwrap();

        quick.exits(0);
        assert_eq!(while_both_ran.len(), 3, "a live import's folder stays");
        assert_eq!(slow.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&slow.stderr).contains("it is already there"));
        assert!(project.read(cases).contains("quick question"));
        assert_eq!(written(&project), [name, "kept"]);
    }
}

#[test]
fn an_interrupted_import_leaves_nothing() {
    for name in ["INT", "TERM"] {
        let project = project();
        let mut import = start_import(&project, &["--out", "out/new/drafts.yaml"]);
        signal(&import, name);
        assert_eq!(import.wait().unwrap().code(), Some(130));
        assert_eq!(written(&project), ["kept"]);
    }
}

#[test]
fn the_next_import_removes_what_a_killed_one_left() {
    let project = project();
    let mut import = start_import(&project, &["--out", "out/drafts.yaml"]);
    import.kill().unwrap();
    import.wait().unwrap();
    assert_eq!(written(&project).len(), 2);

    project
        .run(&["import", "short.jsonl", "--out", "out/drafts.yaml"])
        .exits(0);
    assert_eq!(written(&project), ["drafts.yaml", "kept"]);
}
