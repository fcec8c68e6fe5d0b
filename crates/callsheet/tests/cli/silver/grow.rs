//! `grow`, and what `status` says before it.

use serde_json::{Value, json};

use super::{exchange, is_check, project, prompt, silver, supported, varied, writes};
use crate::support::json_lines;
use crate::support::model::{ScriptedModel, says};

fn cast() -> Value {
    let personas = ["a", "b", "c", "d"].map(|name| {
        json!({"name": name, "role": "Borrows", "gold": ["g1"], "never_says": ["arrears"], "max_words": 4})
    });
    json!({"personas": personas, "scenarios": [{"name": "Due", "situation": "No money", "gold": ["g1"]}]})
}

#[test]
fn three_batch_rounds_lead_from_gold_to_the_review() {
    let model = ScriptedModel::start(|_| says(""));
    let project = project(&model, 0);
    std::fs::remove_file(project.path("personas/vendor.yaml")).unwrap();
    let mut ran = silver(&project, "grow --batch-out r.jsonl").exits(0);
    for (step, count) in [("cast", 1), ("seed", 4), ("check", 11)] {
        let ran_text =
            ran.says("Next: callsheet silver grow loans --batch-in RESULTS --batch-out r.jsonl");
        assert!(!ran_text.stdout.contains("No request matches"));
        let requests = json_lines(&project.path("r.jsonl"));
        assert_eq!(requests.len(), count);
        let mut results = String::new();
        for (n, request) in requests.iter().enumerate() {
            assert!(request["custom_id"].as_str().unwrap().starts_with(step));
            // One misses the guessed limit of four words narrowly, and one in the batch is out of character.
            let last = if n == 0 {
                "arrears".to_owned()
            } else {
                format!("c{n}")
            };
            let said = [format!("a{n}"), format!("b{n} ").repeat(6), last];
            let content = match step {
                "cast" => cast(),
                "seed" => json!({"exchanges": said.map(|said| exchange(&said))}),
                _ => supported(),
            };
            let body = json!({"choices": [{"message": {"content": content.to_string()}}]});
            results += &format!(
                "{}\n",
                json!({"custom_id": request["custom_id"], "response": {"body": body}})
            );
        }
        project.write("results.jsonl", results);
        ran = silver(
            &project,
            "grow --batch-in results.jsonl --batch-out r.jsonl",
        )
        .exits(0);
    }
    ran.says("11  kept")
        .says("Next: callsheet silver review loans");
    silver(&project, "grow")
        .exits(0)
        .says("has been through the gate");
    assert!(model.requests().is_empty() && project.read("r.jsonl").is_empty());
}

#[test]
fn its_steps_share_one_budget_and_it_goes_on_where_it_stopped() {
    let model = ScriptedModel::start(varied);
    let project = project(&model, 2);
    silver(&project, "grow --dry-run")
        .exits(0)
        .says("Would make 2 calls");
    assert!(!project.path("batches").exists());
    let result = silver(&project, "grow --max-calls 3 --json")
        .exits(3)
        .json();
    assert_eq!(
        (
            &result["gate"]["spending"]["waiting"],
            model.requests().len()
        ),
        (&json!(5), 3)
    );
    silver(&project, "grow").exits(0).says("6  kept");
    assert_eq!(model.requests().len(), 8);
    silver(&project, "grow --new")
        .exits(0)
        .says("loans, batch 2");
}

#[test]
fn it_stops_at_a_step_that_fails() {
    let model = ScriptedModel::start(|request| match is_check(request) {
        true => says("Hm."),
        false if prompt(request).contains("Day 0") => writes([exchange("fine")]),
        false => says("No."),
    });
    let project = project(&model, 1);
    silver(&project, "grow").exits(1).says("no case is left");
    project.write("scenarios/s0.yaml", "situation: Other");
    silver(&project, "grow").exits(1).says("no usable case");
    assert_eq!(model.requests().len(), 3);
}

#[test]
fn status_says_what_gold_lacks_and_how_much_calibration_needs() {
    let model = ScriptedModel::start(varied);
    let project = project(&model, 1);
    silver(&project, "status")
        .exits(0)
        .says("no style to follow")
        .says("a batch of 3 agrees with it: the batch is too small")
        .says("up to the review: callsheet silver grow loans");

    let project = super::project(&model, 30);
    let gold: String = (0..6)
        .map(|n| format!("- {{id: g{n}, input: fee {n}, unanswerable: true}}\n"))
        .collect();
    project.write("gold.yaml", gold + "- {id: bare, input: hello}");
    let ran = silver(&project, "status")
        .says("lacks an expected answer in 1 case")
        .says("`expect: clarify`")
        .says("`history`")
        .says("needs about 30 gold cases: 23 more");
    assert!(!ran.stdout.contains("`unanswerable`"));
}
