use serde_json::{Value, json};

use super::{project, prompt, silver};
use crate::support::json_lines;
use crate::support::model::{ScriptedModel, says};

fn answer(prompt: &str) -> String {
    let persona = |name: &str, gold: &str| json!({"name": name, "role": "Borrows", "gold": [gold], "end_punctuation": "no"});
    if prompt.contains("Who could be sending") {
        let personas = [
            persona("Vendor", "g1"),
            persona("Farmer", "G1"),
            persona("Tailor", "g1"),
            persona("Ghost", "g9"),
        ];
        format!(
            "Here they are:\n```json\n{}\n```",
            json!({"personas": personas})
        )
    } else if prompt.contains("In which situation") {
        json!([{"name": "Due day", "situation": "No money", "gold": "g1"}]).to_string()
    } else {
        json!({"personas": [{"name": "Son", "role": "Pays for her", "anchored_to": "farmer"}]})
            .to_string()
    }
}

#[test]
fn sheets_are_anchored_and_edits_survive() {
    let model = ScriptedModel::start(|request| says(&answer(prompt(request))));
    let project = project(&model, 0);
    let own = project.read("personas/vendor.yaml");
    silver(&project, "cast")
        .exits(0)
        .says("personas/ghost: it is anchored to no gold case");
    assert!(prompt(&model.requests()[1]).contains("Farmer: Borrows"));
    assert!(
        project
            .read("personas/farmer.yaml")
            .contains("origin: derived\ngold: [g1]")
    );
    assert!(
        project
            .read("personas/son.yaml")
            .contains("origin: extrapolated\nanchored_to: farmer")
    );

    std::fs::remove_file(project.path("personas/tailor.yaml")).unwrap();
    assert_eq!(
        silver(&project, "cast --json").exits(0).json()["written"],
        json!([])
    );
    assert_eq!(
        (project.read("personas/vendor.yaml"), model.requests().len()),
        (own, 3)
    );
    silver(&project, "generate --dry-run")
        .exits(0)
        .says("3 seeds");
}

#[test]
fn a_cast_can_be_made_through_batch_files() {
    let model = ScriptedModel::start(|_| says(""));
    let project = project(&model, 0);
    silver(&project, "cast --batch-out requests.jsonl")
        .exits(0)
        .says("Next: callsheet silver cast --batch-in");
    silver(&project, "cast --batch-in requests.jsonl")
        .exits(2)
        .says("this is a request, not its result");
    for _ in 0..3 {
        let [request]: [Value; 1] = json_lines(&project.path("requests.jsonl"))
            .try_into()
            .unwrap();
        let body = json!({"choices": [{"message": {"content": answer(prompt(&request["body"]))}}]});
        project.write(
            "results.jsonl",
            json!({"custom_id": request["custom_id"], "response": {"body": body}}).to_string(),
        );
        silver(
            &project,
            "cast --batch-in results.jsonl --batch-out requests.jsonl",
        )
        .exits(0);
    }
    assert!(project.path("scenarios/due-day.yaml").exists() && model.requests().is_empty());
    assert_eq!(project.read("requests.jsonl"), "");
}

#[test]
fn a_useless_cast_is_a_failure_that_can_be_tried_again() {
    let model = ScriptedModel::start(|_| says("I cannot help."));
    let project = project(&model, 0);
    silver(&project, "cast").exits(1).says("--again");
    silver(&project, "cast --again").exits(1);
    assert_eq!(model.requests().len(), 2);
}
