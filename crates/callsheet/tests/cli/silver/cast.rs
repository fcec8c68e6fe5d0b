use serde_json::{Value, json};

use super::{project, prompt, silver};
use crate::support::json_lines;
use crate::support::model::{ScriptedModel, says};

fn answer() -> String {
    let persona = |name: &str, gold: &str| json!({"name": name, "role": "Borrows", "gold": [gold], "end_punctuation": "no"});
    let cast = json!({
        "personas": [persona("Vendor", "g1"), persona("Farmer", "G1"), persona("Tailor", "g1"), persona("Ghost", "g9")],
        "scenarios": [{"name": "Due day", "situation": "No money", "gold": "g1"}],
        "other_personas": [{"name": "Son", "role": "Pays for her", "anchored_to": "farmer"}],
    });
    format!("Here they are:\n```json\n{cast}\n```")
}

#[test]
fn sheets_are_anchored_and_edits_survive() {
    let model = ScriptedModel::start(|_| says(&answer()));
    let project = project(&model, 0);
    let earlier = "history: [{role: user, content: i am late}, {role: assistant, content: Oh}]";
    project.write(
        "gold.yaml",
        format!("- {{id: g1, input: how much, {earlier}}}"),
    );
    let own = project.read("personas/vendor.yaml");
    silver(&project, "cast")
        .exits(0)
        .says("personas/ghost: it is anchored to no gold case");
    for text in [
        "- Fees\n",
        "(after user: \"i am late\", agent: \"Oh\") how much",
        "median words: 2",
    ] {
        assert!(prompt(&model.requests()[0]).contains(text), "{text}");
    }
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
        (own, 1)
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
    let [request]: [Value; 1] = json_lines(&project.path("requests.jsonl"))
        .try_into()
        .unwrap();
    let body = json!({"choices": [{"message": {"content": answer()}}]});
    project.write(
        "results.jsonl",
        json!({"custom_id": request["custom_id"], "response": {"body": body}}).to_string(),
    );
    silver(
        &project,
        "cast --batch-in results.jsonl --batch-out requests.jsonl",
    )
    .exits(0);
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

#[test]
fn a_simulated_users_goal_is_not_taken_for_how_people_type() {
    let model = ScriptedModel::start(|_| says(&answer()));
    let project = project(&model, 0);
    project.write(
        "gold.yaml",
        "- {id: g1, input: how much}\n- {id: g2, simulate: {goal: You are late and want to know the fee.}}",
    );
    silver(&project, "cast").exits(0);
    for text in [
        "[g1] how much",
        "[g2] (brief) You are late",
        "is no message",
        "median words: 2\n",
    ] {
        assert!(prompt(&model.requests()[0]).contains(text), "{text}");
    }
}
