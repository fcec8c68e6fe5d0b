//! A real, small model as agent, user and judge. Its base URL is in `CALLSHEET_LOCAL_MODEL`.

use crate::support::{Project, shared};

fn project(cases: &str, max_tokens: u32) -> Project {
    let url = std::env::var("CALLSHEET_LOCAL_MODEL").expect("set CALLSHEET_LOCAL_MODEL");
    let model = format!(
        "model: {{provider: openai, name: smol, base_url: '{url}', temperature: 0, max_tokens: {max_tokens}, timeout_seconds: 900}}"
    );
    Project::new(&[("model.yaml", &model), ("gold.yaml", cases)])
}

#[test]
#[ignore = "needs CALLSHEET_LOCAL_MODEL"]
fn a_weak_judge_gives_only_verdicts_or_errors() {
    let cases = "
- {id: right, input: Capital of France?, expected_answer: Paris, reference: [{say: It is Paris.}]}
- {id: wrong, input: Capital of France?, expected_answer: Paris, reference: [{say: It is Rome.}]}";
    let project = project(cases, 80);
    project.run(&[
        "run",
        "gold.yaml",
        "--agent",
        "reference",
        "--judge",
        "model.yaml",
        "--out",
        "run",
    ]);
    let trials = project.trials("run");
    assert_eq!(trials.len(), 2);
    for trial in trials {
        match trial["answers"]
            .as_object()
            .and_then(|answers| answers.values().next())
        {
            Some(answer) => {
                assert_eq!(
                    trial["status"],
                    if answer["yes"] == true {
                        "passed"
                    } else {
                        "failed"
                    }
                )
            }
            None => assert!(
                trial["status"] == "error"
                    && trial["error"].as_str().unwrap().contains("its reply"),
                "{trial}"
            ),
        }
    }
}

#[test]
#[ignore = "needs CALLSHEET_LOCAL_MODEL and CALLSHEET_SHARED"]
fn an_airline_case_runs_live_to_a_verdict() {
    // One turn of one case, since the policy and the tools take this model minutes to read.
    let project = project("", 250);
    let airline = |name: &str| {
        std::fs::read_to_string(shared(&format!("suites/tau-airline/{name}"))).unwrap()
    };
    for name in [
        "suite.yaml",
        "policy.md",
        "tools.yaml",
        "tools.js",
        "fixtures/airline.json",
    ] {
        project.write(name, airline(name));
    }
    let mut case: serde_json::Value =
        serde_json::from_str(airline("cases/tasks.jsonl").lines().nth(1).unwrap()).unwrap();
    case["simulate"]["max_turns"] = 1.into();
    project.write("cases/one.json", case.to_string());
    // As the user, it does not stop by itself.
    project.write(
        "user.yaml",
        project
            .read("model.yaml")
            .replace('}', ", extra: {stop: ['. ', '? ']}}"),
    );
    project.run(&[
        "run",
        ".",
        "--agent",
        "model.yaml",
        "--simulator",
        "user.yaml",
        "--out",
        "run",
    ]);
    let trial = &project.trials("run")[0];
    assert_ne!(trial["status"], "error", "{trial}");
    assert!(
        trial["trace"][0]["type"] == "user" && trial["usage"]["output_tokens"].as_u64() > Some(0),
        "{trial}"
    );
}
