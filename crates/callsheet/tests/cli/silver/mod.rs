//! The silver loop, against scripted models and the example's Batch results.

mod calibrate;
mod cast;
mod files;
mod gate;
mod generate;
mod grow;
mod queries;
mod release;
mod style;
mod task_planning;
mod tasks;
mod truth;
mod walk;

use std::fs::File;

use axum::response::Response;
use serde_json::{Value, json};

use crate::support::model::{ScriptedModel, says};
use crate::support::{Project, Ran};

const FEES: &str =
    "# Fees\n\nThe late fee is 2% of the overdue instalment. There is a grace period of 3 days.\n";

const FEE: &str = "The late fee is 2% of the overdue instalment.";

/// One feature, one persona who does not punctuate, and a scenario for each seed. Its cases may all test one fact.
fn project(model: &ScriptedModel, seeds: usize) -> Project {
    let settings = format!(
        "gold: gold.yaml\nmodels: [{}]\nfeatures: {{loans: {{docs: docs}}}}\ncases_per_fact: 1000\n",
        model.spec()
    );
    let project = Project::new(&[
        ("silver.yaml", &settings),
        (
            "gold.yaml",
            "- {id: g1, input: how much is the late fee, expected_answer: 2%}",
        ),
        ("docs/fees.md", FEES),
        (
            "personas/vendor.yaml",
            "role: Sells fish\nvocabulary: Says fine, never says \"penalty\" or \"arrears\"\ntyping_style: short, no punctuation",
        ),
    ]);
    (0..seeds).for_each(|seed| {
        project.write(
            &format!("scenarios/s{seed}.yaml"),
            format!("situation: Day {seed}"),
        )
    });
    project
}

fn silver(project: &Project, line: &str) -> Ran {
    project.run(
        &["silver"]
            .into_iter()
            .chain(line.split(' '))
            .collect::<Vec<_>>(),
    )
}

fn with_input(project: &Project, args: &[&str], input: &str) -> Ran {
    project.write("input.txt", input);
    Ran::of(
        project
            .command(args)
            .stdin(File::open(project.path("input.txt")).unwrap()),
    )
}

fn review(project: &Project, decisions: &str) -> Ran {
    with_input(project, &["silver", "review", "--terminal"], decisions)
}

fn prompt(request: &Value) -> &str {
    request["messages"].as_array().unwrap().last().unwrap()["content"]
        .as_str()
        .unwrap()
}

/// A sound exchange.
fn exchange(said: &str) -> Value {
    json!({"turns": [said], "kind": "answer", "expected_answer": "The late fee is 2% of the overdue instalment.",
           "key_facts": ["2%"], "grounded_in": ["fees.md"]})
}

fn with(mut exchange: Value, changes: Value) -> Value {
    callsheet_files::json::merge_patch(&mut exchange, &changes);
    exchange
}

fn writes(exchanges: impl IntoIterator<Item = Value>) -> Response {
    says(&json!({"exchanges": Value::from_iter(exchanges)}).to_string())
}

/// The judge's answer, if this is a question for the judge.
fn judged(request: &Value) -> Option<Response> {
    let is_judges = request["response_format"].to_string().contains("\"yes\"");
    let verdict = if prompt(request).contains("It is 2%") {
        "yes"
    } else {
        "no"
    };
    is_judges.then(|| says(&json!({"reason": "So.", "verdict": verdict}).to_string()))
}

fn is_check(request: &Value) -> bool {
    prompt(request).starts_with("You are checking a test case")
}

/// The verdict on a sound exchange.
fn supported() -> Value {
    let claim = json!({"claim": "The fee is 2%", "quotes": [FEE], "verdict": "supported"});
    json!({"claims": [claim], "answers_user": true, "conflicts": [], "faults": []})
}

/// A model that finds every case sound, and otherwise follows `script`.
fn checked(script: impl Fn(&Value) -> Response + Send + Sync + 'static) -> ScriptedModel {
    ScriptedModel::start(move |request| match is_check(request) {
        true => says(&supported().to_string()),
        false => judged(request).unwrap_or_else(|| script(request)),
    })
}

/// Three sound exchanges, in words that depend on the request alone, or the verdict on one.
fn varied(request: &Value) -> Response {
    if is_check(request) {
        return says(&supported().to_string());
    }
    let words = |n| {
        callsheet_files::digest::Digest::of(&json!([prompt(request), n]))
            .replace(['0', '1', '2'], " x")
    };
    writes((0..3).map(|n| exchange(&format!("fine {}", words(n)))))
}

/// The reason for each rejection, in order.
fn reasons(result: &Value) -> Vec<&str> {
    result["rejected"]
        .as_array()
        .unwrap()
        .iter()
        .map(|rejection| rejection["reason"].as_str().unwrap())
        .collect()
}
