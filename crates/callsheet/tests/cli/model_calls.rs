//! What the user sees of a model's untidy replies and of the waits between calls.

use crate::support::Project;
use crate::support::model::{ScriptedModel, says};

const VERDICT: &str = r#"{"reason": "It greets.", "verdict": "yes"}"#;

/// Makes a suite of one case, whose agent is this model.
fn with_agent(model: &ScriptedModel) -> Project {
    Project::new(&[
        (
            "cases/a.yaml",
            "- {id: A, input: hi, expected_answer: hello}",
        ),
        ("agent.yaml", &format!("model: {}", model.spec())),
    ])
}

/// Runs a case that only this judge can decide, and returns its trial.
fn judged_by(judge: &ScriptedModel, exit_code: i32) -> serde_json::Value {
    let agent = ScriptedModel::start(|_| says("hello"));
    let project = with_agent(&agent);
    project.write(
        "cases/a.yaml",
        "- {id: A, input: hi, rubric: [It greets the user]}",
    );
    project.write("judge.yaml", judge.spec());
    project
        .run(&["run", ".", "--judge", "judge.yaml", "--out", "run"])
        .exits(exit_code);
    project.trials("run")[0].clone()
}

#[test]
fn an_agent_whose_reply_is_too_large_is_cut_off() {
    let model = ScriptedModel::start(|_| says(&format!("hello {}", "a".repeat(4 << 20))));
    let project = with_agent(&model);
    project
        .run(&["run", ".", "--out", "run"])
        .exits(1)
        .says("more than 4 MB");
    let stored = project.read("run/trials.jsonl");
    assert!(stored.len() < 10_000);
    assert!(stored.contains(r#""cut_off""#), "{stored}");
}

#[test]
fn a_judge_whose_reply_is_too_large_gives_no_answer() {
    let judge = ScriptedModel::start(|_| says(&format!("{VERDICT}{}", " ".repeat(4 << 20))));
    let trial = judged_by(&judge, 3);
    assert_eq!(trial["status"], "error");
    assert!(trial.to_string().contains("more than 4 MB"), "{trial}");
}

#[test]
fn a_judge_may_open_its_reply_with_reasoning() {
    let judge = ScriptedModel::start(|_| says(&format!("\n<think>Perhaps no.</think>\n{VERDICT}")));
    assert_eq!(judged_by(&judge, 0)["status"], "passed");
}
