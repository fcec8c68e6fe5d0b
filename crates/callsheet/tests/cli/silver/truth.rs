//! What the gate makes of a checking model's verdicts.

use serde_json::{Value, json};

use super::{FEE, exchange, is_check, project, prompt, reasons, silver, supported, with, writes};
use crate::support::model::{ScriptedModel, says};
use crate::support::{Project, json_lines};

fn user(request: &Value) -> &str {
    let after = prompt(request).split("<user>\n").nth(1).unwrap();
    after.lines().next().unwrap()
}

fn claim(verdict: &str, quotes: &[&str]) -> Value {
    json!({"claims": [{"claim": "It is so", "quotes": quotes, "verdict": verdict}], "answers_user": true})
}

/// Generates these exchanges, each with what the checking model is to say of it.
fn generated(cases: Vec<(Value, Value)>) -> (Project, ScriptedModel) {
    let count = cases.len();
    let model = ScriptedModel::start(move |request| {
        if !is_check(request) {
            return writes(cases.iter().map(|(exchange, _)| exchange.clone()));
        }
        let is_asked = |exchange: &Value| {
            exchange["turns"][0] == user(request)
                && (exchange["kind"] != "answer"
                    || prompt(request).contains(exchange["expected_answer"].as_str().unwrap()))
        };
        let (_, verdict) = cases.iter().find(|(case, _)| is_asked(case)).unwrap();
        says(&verdict.to_string())
    });
    let project = project(&model, 1);
    let settings =
        project.read("silver.yaml") + &format!("exchanges_per_seed: {count}\nharder_share: 0\n");
    project.write("silver.yaml", settings);
    project.write("personas/vendor.yaml", "role: Sells fish");
    silver(&project, "generate").exits(0);
    (project, model)
}

fn kept(project: &Project) -> Vec<Value> {
    let gated: Value = serde_json::from_str(&project.read("batches/loans/1/gate.json")).unwrap();
    gated["kept"].as_array().unwrap().clone()
}

#[test]
fn a_verdict_counts_only_with_quotes_that_are_there() {
    let spanish = json!({"expected_answer": "El recargo es del 2% de la cuota vencida."});
    let cases = vec![
        (with(exchange("cuánto es la multa"), spanish), supported()),
        (
            exchange("b"),
            claim("supported", &["the LATE fee ... of the overdue instalment"]),
        ),
        (
            exchange("c"),
            claim("supported", &["See the rates page for more", "Cash"]),
        ),
        (exchange("d"), claim("contradicted", &[FEE])),
        (exchange("e"), claim("unsupported", &[])),
        (
            exchange("f"),
            claim(
                "supported",
                &["The late fee is 20% of the overdue instalment."],
            ),
        ),
        (
            exchange("g"),
            claim("supported", &[FEE, "It is charged daily."]),
        ),
        (exchange("h"), claim("supported", &[])),
        (exchange("i"), claim("supported", &["fee"])),
        (exchange("j"), claim("probably", &[FEE])),
        (exchange("k"), json!({"claims": [], "answers_user": true})),
        (
            exchange("l"),
            with(supported(), json!({"answers_user": null})),
        ),
        (
            exchange("m"),
            with(supported(), json!({"answers_user": false})),
        ),
        (exchange("n"), claim("supported", &["We close on Sundays."])),
        (
            exchange("o"),
            claim("supported", &[FEE, "We close on Sundays."]),
        ),
    ];
    let (project, _model) = generated(cases);
    project.write("docs/hours.md", "We close on Sundays.");
    let link = "See [the rates](https://example.com/rates) page for more\\.\n- Cash";
    project.write("docs/fees.md", project.read("docs/fees.md") + link);
    let result = silver(&project, "gate --json").exits(0).json();
    let mut expected = vec!["contradicted", "unsupported_claim"];
    expected.extend(["unconfirmed"; 7]);
    expected.extend(["beside_the_point", "wrong_document"]);
    assert_eq!(reasons(&result), expected);
    let last = &kept(&project)[3];
    assert_eq!(last["case"]["grounded_in"], json!(["fees.md", "hours.md"]));
    assert_eq!(last["evidence"][1]["document"], "hours.md");
}

#[test]
fn a_label_must_be_reached_by_a_model_that_was_not_told_it() {
    let case = |said, kind, best_reply, quotes: &[&str]| {
        let exchange = json!({"turns": [said], "kind": kind, "expected_answer": "The label."});
        (
            exchange,
            json!({"best_reply": best_reply, "quotes": quotes}),
        )
    };
    let (project, model) = generated(vec![
        case("a", "clarify", "clarify", &[]),
        case("b", "unanswerable", "unanswerable", &[]),
        case("c", "clarify", "answer", &[FEE]),
        case("d", "clarify", "unanswerable", &[]),
        case("e", "unanswerable", "answer", &[FEE]),
        case("f", "unanswerable", "answer", &["It is free."]),
        case("g", "unanswerable", "clarify", &[]),
    ]);
    let result = silver(&project, "gate --json").exits(0).json();
    assert_eq!(
        reasons(&result).join(" "),
        "needless_question needless_question answerable unconfirmed unconfirmed"
    );
    let requests = model.requests();
    assert!(
        requests
            .iter()
            .all(|request| !prompt(request).contains("The label"))
    );
}

#[test]
fn documents_that_disagree_are_named_once() {
    const OLD: &str = "The late fee is 5% of the overdue instalment.";
    let conflict = |other, affects| {
        let conflict = json!({"about": "the fee", "quotes": [FEE, other], "affects_case": affects});
        with(supported(), json!({"conflicts": [conflict]}))
    };
    let (project, _model) = generated(vec![
        (exchange("a"), conflict(OLD, true)),
        (exchange("b"), conflict(OLD, false)),
        (exchange("c"), conflict("There is no fee.", true)),
    ]);
    project.write("docs/old.md", OLD);
    let result = silver(&project, "gate --json").exits(0).json();
    assert_eq!(reasons(&result), ["conflict"]);
    assert_eq!(result["conflicts"].as_array().unwrap().len(), 1);
    silver(&project, "gate").says(&format!("but old.md says \"{OLD}\""));
}

#[test]
fn one_fact_is_tested_once_in_each_way_and_a_wrong_twin_hides_no_right_case() {
    let grace = json!({"expected_answer": "You have 3 days.", "key_facts": ["3 days"]});
    let wrong = json!({"expected_answer": "There is none."});
    let (project, _model) = generated(vec![
        (
            with(exchange("whats the fine"), wrong),
            claim("contradicted", &[FEE]),
        ),
        (exchange("whats the fine"), supported()),
        (
            exchange("how big is the charge for paying late"),
            claim("supported", &["The late fee is 2%"]),
        ),
        (exchange("is there a charge"), supported()),
        (
            with(exchange("how long do i get"), grace),
            claim("supported", &["a grace period of 3 days"]),
        ),
    ]);
    let settings = project
        .read("silver.yaml")
        .replace("cases_per_fact: 1000", "");
    project.write("silver.yaml", settings);
    let result = silver(&project, "gate --json").exits(0).json();
    assert_eq!(reasons(&result), ["contradicted", "same_fact"]);
}

#[test]
fn another_family_checks_against_the_best_passages_of_the_whole_feature() {
    let (project, model) = generated(vec![(
        exchange("is the fine waived after floods"),
        supported(),
    )]);
    for page in 0..40 {
        project.write(
            &format!("docs/{page}.md"),
            format!("Branch b{page} opens early. ").repeat(30),
        );
    }
    project.write("docs/weather.md", "Charges are waived after floods.");
    let other = model.spec().replace("scripted", "gpt-5");
    let settings = project.read("silver.yaml");
    let request = |settings: String| {
        project.write("silver.yaml", settings);
        silver(&project, "gate --batch-out r.jsonl").exits(0);
        json_lines(&project.path("r.jsonl")).remove(0)
    };
    let first = request(settings.replace("}]", &format!("}}, {other}]")));
    assert_eq!(first["body"]["model"], "gpt-5");
    let text = prompt(&first["body"]);
    assert!(text.contains(FEE) && text.contains("Charges are waived") && !text.contains("Branch"));

    // A result for the passages as they were must not settle the case as it is now.
    project.write("docs/weather.md", "Nothing is waived after floods.");
    let second = request(format!(
        "{settings}checker: {{provider: openai, name: own}}"
    ));
    assert_eq!(second["body"]["model"], "own");
    assert_ne!(first["custom_id"], second["custom_id"]);
    let result = silver(&project, "gate --batch-out r.jsonl --finish --json")
        .exits(1)
        .json();
    assert_eq!(reasons(&result), ["unconfirmed"]);
}
