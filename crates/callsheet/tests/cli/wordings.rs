use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::json;

use crate::support::model::{ScriptedModel, messages, says};
use crate::support::{Project, json_lines};

const CASES: &str = "- {id: A, input: Bill Contoso 1200 under PO-7., key_facts: [done]}\n";
const DERIVE: [&str; 7] = [
    "derive",
    "wordings",
    "gold.yaml",
    "--model",
    "model.yaml",
    "--out",
    "out.jsonl",
];

#[test]
fn only_faithful_and_new_wordings_are_kept_and_they_are_asked_for_once() {
    let model = ScriptedModel::start(|_| {
        let wordings = [
            "bill Contoso 1200 under po-7",
            "Please invoice Contoso $1,200.00, order PO-7",
            "Order PO-7: please invoice Contoso $1,200.00",
            "Invoice Contoso 1300 for PO-7",
            "Invoice Contoso 1200",
            "Invoice them 1200 for PO-7",
            "Invoice Contoso 1200 for PO-7 within 30 days",
            "contoso owes twelve hundred on PO-7, send it",
        ];
        says(&json!({"wordings": wordings}).to_string())
    });
    let files = [
        ("gold.yaml", CASES),
        ("model.yaml", &model.spec()),
        ("hurried.yaml", "typing_style: terse"),
    ];
    let (project, args) = (
        Project::new(&files),
        [&DERIVE[..], &["--persona", "hurried.yaml"]].concat(),
    );
    project.run(&args).exits(0);
    let case = &json_lines(&project.path("out.jsonl"))[0];
    assert_eq!(
        (&case["id"], &case["parent"]),
        (&json!("A.wordings.hurried"), &json!("A"))
    );
    assert_eq!(
        case["input"],
        "Please invoice Contoso $1,200.00, order PO-7"
    );
    assert_eq!(
        case["variations"],
        json!(["contoso owes twelve hundred on PO-7, send it"])
    );
    assert!(
        messages(&model.requests()[0], "user")[0]["content"]
            .as_str()
            .unwrap()
            .contains("terse")
    );

    let first = project.read("out.jsonl");
    project.run(&args).exits(0);
    assert_eq!(
        (project.read("out.jsonl"), model.requests().len()),
        (first, 1)
    );
}

#[test]
fn what_was_written_before_an_outage_is_kept() {
    let is_down = Arc::new(AtomicBool::new(true));
    let down = Arc::clone(&is_down);
    let model = ScriptedModel::start(move |request| match request.to_string().contains("Greet") {
        true if down.load(Ordering::SeqCst) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        _ => says(r#"{"wordings": ["Charge 1200 to Contoso, PO-7", "Say hello"]}"#),
    });
    let (cases, spec) = (
        format!("{CASES}- {{id: B, input: Greet me, key_facts: [hi]}}"),
        model.spec(),
    );
    let project = Project::new(&[
        ("gold.yaml", &cases),
        ("model.yaml", &spec.replace('}', ", max_retries: 0}")),
    ]);
    project
        .run(&[&DERIVE[..], &["--concurrency", "1"]].concat())
        .exits(3)
        .says("run this again");
    is_down.store(false, Ordering::SeqCst);
    project.run(&DERIVE).exits(0);
    assert_eq!(
        (
            json_lines(&project.path("out.jsonl")).len(),
            model.requests().len()
        ),
        (2, 3)
    );
}
