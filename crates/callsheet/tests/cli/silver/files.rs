//! What `--batch-out` and `--out` may replace, and what they leave behind.

use serde_json::json;

use super::{exchange, project, silver, varied};
use crate::support::model::ScriptedModel;
use crate::support::{Project, json_lines};

fn answer(project: &Project, requests: &str) {
    let content =
        json!({"exchanges": [exchange("fine a"), exchange("fine b"), exchange("fine c")]});
    let body = json!({"choices": [{"message": {"content": content.to_string()}}]});
    let results = json_lines(&project.path(requests))
        .into_iter()
        .map(|request| {
            json!({"custom_id": request["custom_id"], "response": {"body": body}}).to_string()
        });
    project.write("results.jsonl", results.collect::<Vec<_>>().join("\n"));
}

#[test]
fn requests_replace_only_requests_and_are_gone_once_answered() {
    let model = ScriptedModel::start(varied);
    let project = project(&model, 0);
    project.write("scenarios/a.yaml", "situation: Late");
    let settings = "models: [{provider: openai, name: a}, {provider: openai, name: b}]\nfeatures: {loans: {docs: docs}}";
    project.write("silver.yaml", settings);
    project.write("r.openai-b.jsonl", "mine");
    for file in ["gold.yaml", "r.jsonl"] {
        silver(&project, &format!("generate --batch-out {file}"))
            .exits(2)
            .says("left as it is");
    }
    assert!(project.read("gold.yaml").contains("late fee") && !project.path("batches").exists());
    project.write("r.openai-b.jsonl", "");

    let hint = "callsheet silver generate loans --batch-in RESULTS --batch-out r.jsonl";
    silver(&project, "generate --batch-out r.jsonl")
        .exits(0)
        .says(hint);
    silver(&project, "status").exits(0).says(hint);
    answer(&project, "r.openai-a.jsonl");
    let go_on = |out| {
        silver(
            &project,
            &format!("generate --batch-in results.jsonl --batch-out {out}"),
        )
    };
    go_on("results.jsonl").exits(2).says("left as it is");
    go_on("r.jsonl").exits(0).says(hint);
    go_on("batches/loans/1/journal.jsonl")
        .exits(2)
        .says("left as it is");
    answer(&project, "r.jsonl");
    go_on("r.jsonl")
        .exits(0)
        .says("Next: callsheet silver gate loans\n");
    assert_eq!(
        ["r.jsonl", "r.openai-a.jsonl", "r.openai-b.jsonl"].map(|file| project.read(file)),
        [""; 3]
    );
}

#[test]
fn a_batchs_page_replaces_only_its_like() {
    let model = ScriptedModel::start(varied);
    let project = project(&model, 1);
    project.write("mine.html", "<title>loans, batch 1</title>");
    for step in ["generate", "gate", "report", "report"] {
        silver(&project, step).exits(0);
    }
    silver(&project, "report --out mine.html")
        .exits(2)
        .says("left as it is");
    assert_eq!(project.read("mine.html"), "<title>loans, batch 1</title>");
}
