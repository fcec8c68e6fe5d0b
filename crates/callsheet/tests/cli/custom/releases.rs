//! A check's code in digests, rescores and baselines, and in the commands that must not run it.

use serde_json::{Value, json};

use super::{PLAY, suite};
use crate::support::Project;

const RESCORE: [&str; 5] = ["rescore", "run", "--suite", ".", "--out"];

fn with_python(code: &str) -> Project {
    suite(
        &[("A", json!({"custom": {"python": "checks.py:check"}}))],
        &[("checks.py", code), ("suite.yaml", "{}")],
    )
}

#[test]
fn the_lock_covers_its_file_and_what_that_imports_and_no_other() {
    let counted = [
        (
            "checks.py",
            "import os, near as n\nfrom pkg import (\n  one,\n)\n",
        ),
        ("near.py", ""),
        ("pkg/__init__.py", ""),
        ("pkg/one.py", "from . import two\nfrom ..pkg.one import x"),
        ("pkg/two.py", ""),
        (
            "checks.ts",
            "import {a} from './lib/a.js';\nconst b = require(\"./lib\");",
        ),
        (
            "lib/a.ts",
            "import words from '../words.json' with {type: 'json'};",
        ),
        ("lib/index.js", ""),
        ("words.json", "[]"),
        ("check.sh", ""),
    ];
    let entries = json!([{"python": "checks.py:a"}, {"node": "checks.ts:a"}, {"command": ["sh", "check.sh"]}]);
    let project = suite(&[("A", json!({"custom": entries}))], &counted);
    project.write("suite.yaml", "{}");
    project.write(
        "cases/other.yaml",
        "{id: B, input: Hi, reply: {equals: Hi}}",
    );
    project
        .run(&["freeze", ".", "--version", "1", "--message", "First"])
        .exits(0);
    project.run(&["check", "cases/other.yaml"]).exits(0);
    for (name, text) in counted {
        project.write(name, format!("{text}\n "));
        project.run(&["check", "."]).exits(1).says("scoring");
        project.write(name, text.replace('\n', "\r\n"));
    }
    for name in ["agent.py", "n.py", "pkg/three.py", "lib/b.ts"] {
        project.write(name, "x = 1");
    }
    project.run(&["check", "."]).exits(0);
}

#[test]
fn a_rescore_runs_it_again_even_if_no_digest_has_changed() {
    let project = with_python("def check(reply): return reply == open('right.txt').read()");
    project.write("right.txt", "A");
    project.run(&PLAY).exits(0);
    project.write("right.txt", "B");
    project.run(&[&RESCORE[..], &["again"]].concat()).exits(1);
}

#[test]
fn an_edit_rescores_the_baseline_and_is_no_change_of_the_agent() {
    let project = with_python("def check(reply): return True");
    project.write("agent.py", "def respond(): return 'Hi'");
    project.write("agent.yaml", "python: agent.py:respond");
    project.write(
        "cases/other.yaml",
        "{id: B, input: Hi, reply: {equals: Hi}}",
    );
    project.run(&["run", ".", "--out", "base"]).exits(0);
    project.write("checks.py", "def check(reply): return False");
    project
        .run(&["run", ".", "--out", "base", "--resume"])
        .exits(2)
        .says("scoring");

    project
        .run(&["run", ".", "--baseline", "base", "--out", "kept"])
        .exits(0);
    assert_eq!(
        project.outcomes("kept/baseline"),
        ["A: custom!", "B: passed"]
    );
    project.run(&["run", ".", "--out", "apart"]).exits(1);
    let compared = project
        .run(&["compare", "base", "apart", "--json"])
        .exits(0)
        .json();
    assert_eq!(compared["newly_failing"], json!([]));
    let agent_of = |run: &str| {
        let run: Value = serde_json::from_str(&project.read(&format!("{run}/run.json"))).unwrap();
        [run["agent_digest"].clone(), run["agent_files"].clone()]
    };
    assert_eq!(agent_of("base"), agent_of("apart"));
}

#[test]
fn a_fall_in_it_is_a_regression() {
    let project = with_python("def check(reply): return reply == 'Hi'");
    project.write("agent.yaml", "command: [echo, Hi]");
    project.write("cases/other.yaml", "{id: B, input: Hi, max_calls: 0}");
    project
        .run(&["run", ".", "--repeats", "5", "--out", "base"])
        .exits(0);
    project.write("agent.yaml", "command: [echo, Bye]");
    project
        .run(&["run", ".", "--repeats", "5", "--baseline", "base"])
        .exits(1)
        .says("REGRESSED");
}

#[test]
fn only_scoring_runs_it_and_the_other_commands_say_what_they_left() {
    let project = Project::new(&[]);
    project.run(&["init", "."]).exits(0);
    project.write(
        "checks.py",
        "open('ran', 'w')\ndef check(calls): return len(calls) < 4",
    );
    project.write(
        "suite.yaml",
        "defaults: {custom: {python: checks.py:check}}",
    );
    project.write(
        "cases/more.yaml",
        "{id: ONLY, input: Hi, reference: [say: Hello]}",
    );
    project.run(&["check", "."]).exits(0);
    let audit = project.run(&["audit", ".", "--json"]).exits(0).json();
    assert_eq!(
        audit["custom_not_run"]["ONLY"],
        json!(["silent", "refusing"])
    );
    assert_eq!(audit["custom_not_run"]["REFUND-001"], json!([]));
    project.run(&["audit", "."]).says("1 not shown to be sound");
    project
        .run(&["derive", "faults", "."])
        .exits(0)
        .says("`custom` checks are left out");
    assert!(!project.read("cases/derived/faults.yaml").contains("custom"));
    project
        .run(&["freeze", ".", "--version", "1", "--message", "First"])
        .exits(0);
    assert!(!project.path("ran").exists());

    project.run(&PLAY).exits(0);
    project
        .run(&["show", "run", "ONLY"])
        .says("checks.py:check passed");
    assert!(project.path("ran").exists());
}
