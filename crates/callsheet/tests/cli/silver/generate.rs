use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, mpsc};

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::{Value, json};

use super::{checked, exchange, project, prompt, reasons, silver, varied, with, writes};
use crate::support::model::{ScriptedModel, reply, says};
use crate::support::{json_lines, shared};

const GENERATED: &str = "batches/loans/1/generated.json";

#[test]
fn killed_halfway_it_resumes_to_the_same_batch_and_repeats_no_finished_call() {
    let (calls, (reached, halfway), (release, released)) =
        (AtomicUsize::new(0), mpsc::channel(), mpsc::channel::<()>());
    let released = Mutex::new(released);
    let model = ScriptedModel::start(move |request| {
        if calls.fetch_add(1, Ordering::SeqCst) == 3 {
            reached.send(()).unwrap();
            let _ = released.lock().unwrap().recv();
        }
        varied(request)
    });
    let (killed, whole) = (project(&model, 6), project(&model, 6));
    let mut child = killed
        .command(&["silver", "generate", "--concurrency", "1"])
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    halfway.recv().unwrap();
    silver(&killed, "generate")
        .exits(2)
        .says("another command is using it");
    child.kill().and_then(|()| child.wait()).unwrap();
    drop(release);
    let journal = "batches/loans/1/journal.jsonl";
    killed.write(journal, killed.read(journal) + "{\"format\":1,\"id\":\"se");
    killed.write("personas/vendor.yaml", "role: Edited meanwhile");

    silver(&killed, "generate")
        .exits(0)
        .says("3 from the journal");
    let requests = model.requests();
    assert!(
        requests.len() == 7
            && requests[..3]
                .iter()
                .all(|finished| !requests[3..].contains(finished))
    );
    assert_eq!(json_lines(&killed.path(journal)).len(), 6);
    silver(&whole, "generate").exits(0).says("18  kept");
    assert_eq!(killed.read(GENERATED), whole.read(GENERATED));
    silver(&whole, "generate")
        .exits(2)
        .says("next: callsheet silver gate loans");
}

#[test]
fn a_dry_run_costs_nothing_and_a_budget_stops_it() {
    let model = ScriptedModel::start(varied);
    let project = project(&model, 5);
    silver(&project, "generate --dry-run")
        .exits(0)
        .says("Would make 5 calls")
        .says("at most 15 calls");
    assert!(!project.path("batches").exists());
    silver(&project, "generate --max-tokens 1000")
        .exits(3)
        .says("the budget does not cover");
    assert!(model.requests().is_empty());
    silver(&project, "generate --max-calls 2")
        .exits(3)
        .says("Waiting for 3 calls");
    silver(&project, "gate").exits(2).says("not finished");
    silver(&project, "generate --max-calls 1 --finish")
        .exits(0)
        .says("9  kept");
    assert_eq!(model.requests().len(), 3);
}

#[test]
fn a_fault_in_a_reply_costs_one_exchange() {
    let model = ScriptedModel::start(|request| {
        let [a, b, c, d] = ["one", "two", "three", "four"].map(exchange);
        match prompt(request).split("Day ").nth(1).unwrap().as_bytes()[0] {
            b'0' => says(&format!(
                "<think>{{hm</think>Sure!\n```json\n[{a}, {b}, {c}]\n```"
            )),
            b'1' => reply(
                json!({"role": "assistant", "content": format!("{{\"exchanges\": [{a}, {b}, {{\"turns\": [\"th")}),
                "length",
            ),
            b'2' => says(&format!(
                "{{\"exchanges\": [{a}, {{\"turns\": [oops]}}, {c},]}}"
            )),
            b'3' => writes([a, b, c, d]),
            _ => writes([
                a,
                b,
                json!({"Turns": "User: five", "expectedAnswer": 2, "Grounded In": "Fees"}),
            ]),
        }
    });
    let project = project(&model, 5);
    let result = silver(&project, "generate --json").exits(0).json();
    assert_eq!(
        (&result["cases"], reasons(&result)),
        (&json!(13), vec!["unreadable", "unreadable", "surplus"])
    );
    assert!(project.read(GENERATED).contains("\"five\""));
}

#[test]
fn an_empty_batch_fails_and_an_outage_waits() {
    let model = ScriptedModel::start(|_| says("No."));
    silver(&project(&model, 1), "generate")
        .exits(1)
        .says("no usable case");
    let model = ScriptedModel::start(|_| StatusCode::UNAUTHORIZED.into_response());
    silver(&project(&model, 1), "generate")
        .exits(3)
        .says("Stopped: ")
        .says("401");
}

#[test]
fn a_batch_result_that_a_filter_withheld_is_asked_for_again() {
    let model = ScriptedModel::start(varied);
    let project = project(&model, 1);
    silver(&project, "generate --batch-out r.jsonl").exits(0);
    let choice = json!({"message": {"content": null}, "finish_reason": "content_filter"});
    let id = &json_lines(&project.path("r.jsonl"))[0]["custom_id"];
    project.write(
        "in.jsonl",
        json!({"custom_id": id, "response": {"body": {"choices": [choice]}}}).to_string(),
    );
    silver(&project, "generate --batch-in in.jsonl")
        .exits(3)
        .says("content filter");
    silver(&project, "generate").exits(0).says("3  kept");
}

#[test]
fn polish_is_asked_for_again_a_bounded_number_of_times() {
    let model =
        ScriptedModel::start(
            |request| match prompt(request).contains("did not sound like you") {
                false => {
                    writes(["How much is it?", "what about arrears", "wat now??"].map(exchange))
                }
                true if prompt(request).contains("Write 2 ") => {
                    writes(["Fine how much", &"word ".repeat(38)].map(exchange))
                }
                true => writes([exchange("Still neat.")]),
            },
        );
    let result = silver(&project(&model, 1), "generate --json")
        .exits(0)
        .json();
    assert_eq!(
        (&result["cases"], reasons(&result)),
        (&json!(2), vec!["too_polished"; 4])
    );
    let requests = model.requests();
    assert!(requests.len() == 3 && prompt(&requests[1]).contains("never says \"arrears\""));
}

#[test]
fn the_wrong_language_is_polish_too() {
    let said = [
        "i would like to know how much the fee is when the payment is late",
        "cuanto me cobran si pago tarde la cuota",
        "ok",
    ];
    let model = ScriptedModel::start(move |_| writes(said.map(exchange)));
    let project = project(&model, 1);
    project.write(
        "silver.yaml",
        project.read("silver.yaml") + "regenerations: 0",
    );
    project.write(
        "personas/vendor.yaml",
        "role: Vende fruta\nlanguage: Spanish",
    );
    silver(&project, "generate")
        .exits(0)
        .says("it is in English, and this persona writes in Spanish")
        .says("2  kept");
}

#[test]
fn every_seed_goes_through_every_model_with_the_projects_prompt() {
    let model = ScriptedModel::start(varied);
    let project = project(&model, 2);
    project.write("agent.yaml", "model: {provider: azure, name: gpt-4o}");
    silver(&project, "generate --dry-run").says("One model family (scripted)");
    let second = model.spec().replace("scripted", "gpt-5");
    project.write(
        "silver.yaml",
        project
            .read("silver.yaml")
            .replace("models: [", &format!("models: [{second}, ")),
    );
    project.write("prompts/generate.md", "Be\n{{ persona.rol }}");
    silver(&project, "generate")
        .exits(2)
        .says("prompts/generate.md:2");
    project.write(
        "prompts/generate.md",
        "Be {{ persona.role }} on {{ scenario.situation }} {{ forms }}",
    );

    silver(&project, "generate --batch-out r.jsonl").exits(0);
    assert_eq!(json_lines(&project.path("r.openai-gpt-5.jsonl")).len(), 2);
    let ran = silver(&project, "generate")
        .exits(0)
        .says("is of a family that writes these cases (gpt)");
    assert!(!ran.stderr.contains("One model family"));
    project.write("prompts/cast-who.md", "Who?");
    silver(&project, "gate --dry-run").says("No step reads prompts/cast-who.md");
    assert!(
        model
            .requests()
            .iter()
            .all(|request| prompt(request).starts_with("Be Sells fish on Day"))
    );
    let coverage = &silver(&project, "gate --json").exits(0).json()["coverage"];
    assert_eq!(
        [
            &coverage["families"]["gpt"]["kept"],
            &coverage["grid"]["vendor"]["s1"]["kept"]
        ],
        [6, 6]
    );
}

#[test]
fn a_follow_up_becomes_a_simulated_case() {
    let model = checked(|request| match prompt(request).contains("# Task") {
        true => writes([with(
            exchange("fine??"),
            json!({"follow_up": "Find out how much it is"}),
        )]),
        false => says("and how much"),
    });
    let project = project(&model, 1);
    silver(&project, "generate").exits(0);
    silver(&project, "gate").exits(0);
    super::review(&project, "a\n").exits(0);
    silver(
        &project,
        "freeze --version 1 -m First --waive-calibration new",
    )
    .exits(0);
    project.write(
        "agent.yaml",
        "command: [python3, -c, \"print('It is 2%.')\"]",
    );
    project
        .run(&[
            "run",
            "suites/loans",
            "--agent",
            "agent.yaml",
            "--out",
            "run",
        ])
        .exits(0);
    assert!(
        project.trials("run")[0]["trace"]
            .to_string()
            .contains("fine??")
    );
}

#[test]
#[ignore = "needs CALLSHEET_SHARED"]
fn megabytes_of_documents_stay_within_the_budget() {
    // Bills a token for every three bytes, and writes as much as it may.
    let model = ScriptedModel::start(|request| {
        let most = request["max_tokens"]
            .as_u64()
            .or(request["max_completion_tokens"].as_u64())
            .unwrap();
        let usage = json!({"prompt_tokens": prompt(request).len() / 3, "completion_tokens": most});
        let message = json!({"role": "assistant", "content": json!([exchange("hm")]).to_string()});
        axum::Json(
            json!({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}),
        )
        .into_response()
    });
    let project = project(&model, 40);
    let docs = format!("docs: '{}'", shared("data/aws-docs/docs/sagemaker"));
    project.write(
        "silver.yaml",
        project.read("silver.yaml").replace("docs: docs", &docs),
    );
    let first = silver(&project, "generate --max-tokens 100000 --json")
        .exits(3)
        .json();
    assert!(
        (90_000..=100_000).contains(&first["spending"]["tokens"].as_u64().unwrap()),
        "{}",
        first["spending"]
    );
    let unused = &silver(&project, "generate --max-tokens 1000000 --json")
        .exits(0)
        .json()["unused"];

    let (requests, mut shown) = (model.requests(), std::collections::BTreeSet::new());
    for prompt in requests.iter().map(prompt) {
        let documents =
            &prompt[prompt.find("<document").unwrap()..prompt.rfind("</document>").unwrap()];
        assert!(documents.len() <= 3 * 3000);
        shown.extend(
            documents
                .split("<document path=\"")
                .skip(1)
                .map(|rest| rest.split('"').next().unwrap()),
        );
    }
    let never: &Vec<Value> = unused["documents"].as_array().unwrap();
    println!(
        "{} in the first part; {} of {} documents shown",
        first["spending"],
        shown.len(),
        unused["of_documents"]
    );
    assert!(requests.len() == 40 && shown.len() > 100);
    assert_eq!(shown.len() + never.len(), unused["of_documents"]);
}
