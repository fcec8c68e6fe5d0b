//! Golden digests. If one changes, users' locks stop matching and their baselines stop being comparable, so
//! these snapshots are not to be updated.

use insta::assert_snapshot;

use crate::support::Project;
use crate::support::pinning::{laid_out, row};

/// The digests that a run records, of the suite's parts and of each case and its task.
fn recorded(project: &Project) -> String {
    let manifest = project.json("run/run.json");
    let mut text = laid_out(&manifest["digests"]);
    for case in manifest["cases"].as_array().unwrap() {
        text += &row(case, &["digest", "task_digest", "id"]);
    }
    text
}

#[test]
fn billing_keeps_its_digests() {
    let project = Project::new(&[]);
    project.copy("examples/billing", "suite");
    // The digests are those of the cases as they were first frozen, with `grounded: true`.
    for file in std::fs::read_dir(project.path("suite/cases")).unwrap() {
        let path = file.unwrap().path();
        let cases = std::fs::read_to_string(&path).unwrap();
        std::fs::write(path, cases.replace("grounded: values", "grounded: true")).unwrap();
    }
    project
        .line("freeze suite --version 1 --message First")
        .exits(0);
    assert_snapshot!("billing_lock", project.read("suite/suite.lock"));
    project
        .line("run suite --agent reference --locked --out run")
        .exits(3);
    assert_snapshot!("billing_run", recorded(&project));
}

#[test]
fn a_suite_with_every_key_keeps_its_digests() {
    let project = Project::new(&[
        ("none.jsonl", ""),
        ("agent.yaml", "transcripts: none.jsonl"),
    ]);
    project.copy("crates/callsheet/tests/pinned/every-key", "suite");
    // With no transcripts every trial is an error, and no model is called.
    project
        .line("run suite --agent agent.yaml --out run")
        .exits(3);
    assert_snapshot!("every_key_run", recorded(&project));
}
