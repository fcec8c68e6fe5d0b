use std::sync::atomic::{AtomicUsize, Ordering};

use axum::response::IntoResponse;
use serde_json::{Value, json};

use super::{checked, exchange, project, reasons, review, silver, varied, with, writes};
use crate::support::model::ScriptedModel;
use crate::support::shared;

#[test]
fn what_is_surely_bad_is_rejected_with_no_call() {
    let model = checked(|_| {
        writes([
            with(
                exchange("whats the fine"),
                json!({"grounded_in": ["docs/Fees"], "key_facts": ["2%", "fine", "a sum"]}),
            ),
            exchange("WHATS THE FINE"),
            exchange("so how much is the late fee"),
            exchange("Agent: how can i help"),
            with(exchange("b"), json!({"grounded_in": ["rates.md"]})),
            with(
                exchange("c"),
                json!({"expected_answer": "The late fee is 3% of the overdue instalment."}),
            ),
            exchange("is it 2%"),
        ])
    });
    let project = project(&model, 1);
    project.write(
        "silver.yaml",
        project.read("silver.yaml") + "exchanges_per_seed: 7",
    );
    silver(&project, "generate").exits(0);
    silver(&project, "gate --dry-run")
        .exits(0)
        .says("Would make 2 calls");
    let result = silver(&project, "gate --json").exits(0).json();
    let expected = "duplicate duplicate not_a_user missing_document unsupported_number";
    assert_eq!(reasons(&result).join(" "), expected);
    assert_eq!(result["rejected"][1]["detail"], "it repeats gold case g1");
    let gated: Value = serde_json::from_str(&project.read("batches/loans/1/gate.json")).unwrap();
    let first = &gated["kept"][0]["case"];
    assert_eq!(
        [&first["grounded_in"], &first["key_facts"]],
        [&json!(["fees.md"]), &json!(["2%"])]
    );
    silver(&project, "gate")
        .exits(0)
        .says("2 from the journal")
        .says("2  kept");
}

#[test]
fn a_collapsed_batch_fails_the_gate() {
    let calls = AtomicUsize::new(0);
    let model = checked(move |request| match calls.fetch_add(1, Ordering::SeqCst) {
        0..10 => varied(request),
        call => writes(
            (0..3).map(|n| exchange(&format!("please tell me about a{call}x{n} b{call}x{n}"))),
        ),
    });
    let project = project(&model, 10);
    silver(&project, "generate").exits(0);
    silver(&project, "gate").exits(0);
    silver(&project, "generate --new").exits(0);
    silver(&project, "gate")
        .exits(1)
        .says("less varied than batch 1's")
        .says("gold, at");
    review(&project, "a\n").exits(2).says("it failed the gate");
}

#[test]
#[ignore = "needs CALLSHEET_SHARED"]
fn a_small_models_recorded_junk_is_rejected() {
    let junk = std::fs::read_to_string(shared(
        "data/model-replies/05-seed-generation-json-schema.json",
    ))
    .unwrap();
    let model = ScriptedModel::start(move |_| {
        ([("content-type", "application/json")], junk.clone()).into_response()
    });
    let project = project(&model, 1);
    project.write("personas/vendor.yaml", "role: Sells fish");
    silver(&project, "generate").exits(0);
    assert_eq!(
        reasons(&silver(&project, "gate --json").exits(1).json()),
        ["duplicate", "duplicate", "not_a_user"]
    );
}

#[test]
#[ignore = "needs CALLSHEET_LOCAL_MODEL"]
fn a_batch_from_the_local_model_runs_to_the_end() {
    let url = std::env::var("CALLSHEET_LOCAL_MODEL").expect("set CALLSHEET_LOCAL_MODEL");
    let project = project(&ScriptedModel::start(varied), 1);
    let model = format!(
        "{{provider: openai, name: smol, base_url: '{url}', max_tokens: 200, temperature: 0}}"
    );
    project.write(
        "silver.yaml",
        format!(
            "models: [{model}]\nregenerations: 0\nexchanges_per_seed: 2\nfeatures: {{loans: {{docs: docs}}}}"
        ),
    );
    assert_eq!(silver(&project, "generate --json").json()["finished"], true);
    let funnel = &silver(&project, "gate --json").json()["funnel"];
    assert!(
        funnel["generated"].as_u64() >= Some(2)
            && funnel["kept"].as_u64() < funnel["generated"].as_u64(),
        "{funnel}"
    );
}
