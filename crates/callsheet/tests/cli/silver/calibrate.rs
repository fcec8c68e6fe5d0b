use super::{checked, project, prompt, review, silver, varied};
use crate::support::model::{ScriptedModel, says};

#[test]
fn it_tells_when_silver_holds_while_gold_falls() {
    let model = checked(varied);
    let project = project(&model, 10);
    silver(&project, "generate").exits(0);
    silver(&project, "gate").exits(0);
    review(&project, &"a\n".repeat(20)).exits(0);
    let agents = ScriptedModel::start(|request| {
        says(
            if request["model"] == "worse" && prompt(request).contains("gold") {
                "No idea."
            } else {
                "It is 2%."
            },
        )
    });
    project.write("agent.yaml", format!("model: {}", agents.spec()));
    project.write(
        "worse.yaml",
        format!("model: {}", agents.spec().replace("scripted", "worse")),
    );
    silver(&project, "calibrate")
        .exits(0)
        .says("gold is too small to tell")
        .says("may flatter it");

    let gold: String = (0..30)
        .map(|n| format!("- {{id: g{n}, input: gold {n}, expected_answer: 2%}}\n"))
        .collect();
    project.write(
        "gold.yaml",
        gold + "- {id: other, feature: savings, input: x, expected_answer: y}",
    );
    silver(&project, "gate").exits(0);
    let result = silver(&project, "calibrate --json").exits(0).json();
    assert_eq!(
        (result["verdict"].as_str(), result["cases"]["gold"].as_u64()),
        (Some("agrees"), Some(30))
    );
    silver(
        &project,
        "calibrate --agent worse.yaml --baseline agent.yaml",
    )
    .exits(1)
    .says("gold falls")
    .says("silver holds");
    silver(&project, "freeze --version 1 -m x")
        .exits(2)
        .says("one set held while the other fell");
}

#[test]
fn an_outage_or_a_lack_of_gold_is_no_calibration() {
    let model = ScriptedModel::start(varied);
    let project = project(&model, 1);
    silver(&project, "generate").exits(0);
    silver(&project, "gate").exits(0);
    review(&project, "a\na\na\n").exits(0);
    let down = ScriptedModel::start(|_| {
        axum::response::IntoResponse::into_response(axum::http::StatusCode::UNAUTHORIZED)
    });
    project.write("agent.yaml", format!("model: {}", down.spec()));
    silver(&project, "calibrate").exits(3).says("--resume");
    silver(&project, "freeze --version 1 -m x")
        .exits(2)
        .says("not calibrated");

    project.write(
        "silver.yaml",
        project.read("silver.yaml").replace("gold: gold.yaml", ""),
    );
    silver(&project, "gate")
        .exits(0)
        .says("--waive-calibration REASON");
    silver(&project, "calibrate").exits(2).says("no gold case");
}
