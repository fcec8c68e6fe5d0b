//! Follows the first guide from an empty folder. It saves each file and runs each command, installs included.

use regex::Regex;
use serde_json::json;

use crate::support::model::ScriptedModel;
use crate::support::{Project, Ran, repo, responses};

/// As the guide's prompt tells it to, it calls once more after a failure.
fn obedient_model() -> ScriptedModel {
    ScriptedModel::start(|request| match responses::results(request).len() {
        2 => responses::says("I refunded 35."),
        tries => {
            let args = json!({"order_id": "ORD-1", "amount": 35});
            responses::calls(&format!("call_{tries}"), "refund_create", &args)
        }
    })
}

/// Follows all of the guide but the section for the other language.
fn follow_without(other_language: &str) {
    let guide = std::fs::read_to_string(repo("docs/guides/your-agent.md")).unwrap();
    let skipped = format!("# In {other_language}\n");
    let block = Regex::new(r"(?s)```(\w+)\n(.*?)```").unwrap();
    let (project, model) = (Project::new(&[]), obedient_model());
    let mut printed = String::new();
    for section in guide.split("\n##") {
        if section.starts_with(&skipped) {
            continue;
        }
        for (_, [language, text]) in block.captures_iter(section).map(|found| found.extract()) {
            match language {
                "sh" => {
                    for line in text.lines() {
                        printed = run(&project, &model, line).stdout;
                    }
                }
                "text" => assert!(printed.contains(text), "{printed}"),
                // A file's first line is a comment with its name.
                _ => project.write(text.split_whitespace().nth(1).unwrap(), text),
            }
        }
    }
    assert_eq!(project.trials("runs/first")[0]["status"], "failed");
    // Only the run has called the model.
    assert_eq!(model.requests().len(), 3);

    // A reader who forgets the key gets no verdict on the agent.
    let mut with_no_key = project.in_shell("callsheet run .");
    Ran::of(with_no_key.env("OPENAI_BASE_URL", &model.url))
        .exits(3)
        .says("the agent has no API key");
}

fn run(project: &Project, model: &ScriptedModel, line: &str) -> Ran {
    let mut command = project.in_shell(line);
    // The reader needs a key for nothing else.
    if line.starts_with("callsheet run") {
        command.env("OPENAI_BASE_URL", &model.url);
        command.env("OPENAI_API_KEY", "made-up-key");
    }
    Ran::of(&mut command).exits(i32::from(line.ends_with("# exits 1")))
}

#[test]
#[ignore = "needs the SDKs"]
fn the_first_guide_catches_a_double_refund_in_python() {
    follow_without("TypeScript");
}

#[test]
#[ignore = "needs the SDKs"]
fn the_first_guide_catches_a_double_refund_in_typescript() {
    follow_without("Python");
}
