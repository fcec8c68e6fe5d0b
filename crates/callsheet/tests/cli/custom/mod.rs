//! `custom` checks: the user's own code, in Python, in JavaScript and as a command.
#![cfg(unix)]

mod data_files;
mod failures;
mod inputs;
mod releases;

use serde_json::{Value, json};

use crate::support::Project;

/// A suite in which each case's reference says its id, and has these other keys.
fn suite(cases: &[(&str, Value)], files: &[(&str, &str)]) -> Project {
    let mut lines = String::new();
    for (id, keys) in cases {
        let mut case = keys.clone();
        case["id"] = json!(id);
        case["input"] = json!("Hello");
        case["reference"] = json!([{"say": id}]);
        lines += &format!("{case}\n");
    }
    let project = Project::new(files);
    project.write("cases/all.jsonl", lines);
    project
}

/// One trial at a time, so that each check meets the worker that the one before it left.
const PLAY: [&str; 8] = [
    "run",
    ".",
    "--agent",
    "reference",
    "--concurrency",
    "1",
    "--out",
    "run",
];
