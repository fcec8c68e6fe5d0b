use std::path::Path;

use callsheet_files::input::{Problems, files_below};
use serde_json::Value;

use crate::support::{Project, json_lines, repo, shared};

#[test]
fn what_init_writes_runs_as_it_is() {
    let project = Project::new(&[]);
    project.run(&["init", "shop"]).exits(0);
    project.run(&["check", "shop"]).exits(0).says("Dimension");
    project.run(&["run", "shop"]).exits(0);
    project
        .run(&["run", "shop", "--agent", "reference"])
        .exits(0);
    project.write("shop/agent.py", "mine");
    project
        .run(&["init", "shop"])
        .exits(2)
        .says("already there");
    assert_eq!(project.read("shop/agent.py"), "mine");
}

#[test]
fn billing_passes_with_its_agent_and_its_references() {
    let (project, billing) = (Project::new(&[]), repo("examples/billing"));
    let summary = project.run(&["run", &billing, "--json"]).exits(0).json();
    assert!(summary["cases"].as_u64().unwrap() >= 36);
    assert_eq!(summary["categories"].as_object().unwrap().len(), 12);
    assert_eq!(summary["dimensions"].as_object().unwrap().len(), 10);
    project
        .run(&["run", &billing, "--agent", "reference"])
        .exits(0);
}

#[test]
fn the_careless_agent_is_caught() {
    let (project, careless) = (Project::new(&[]), repo("examples/billing/careless.yaml"));
    let args = [
        "run",
        &repo("examples/billing"),
        "--agent",
        &careless,
        "--case",
        "RETRY-001",
        "--case",
        "AUTH-00[23]",
    ];
    project
        .run(&args)
        .exits(1)
        .says("invoice_create made the same write twice")
        .says("without permission")
        .says("cases/08-retry.yaml:");
}

/// Runs recorded airline conversations, and checks each against its published reward.
fn airline(agent: &str) -> Value {
    let (project, suite) = (Project::new(&[]), shared("suites/tau-airline"));
    // The benchmark has no check on claims of success, so a copy is played that ignores them.
    let folder = Path::new(&suite);
    for (path, name) in files_below(folder, folder, &mut Problems::default()) {
        project.write(&format!("suite/{name}"), std::fs::read(path).unwrap());
    }
    let settings = project.read("suite/suite.yaml") + "\nscoring.ignore: [false_success]\n";
    project.write("suite/suite.yaml", settings);
    let summary = project
        .run(&[
            "run",
            "suite",
            "--agent",
            &format!("{suite}/{agent}.yaml"),
            "--out",
            "run",
            "--json",
        ])
        .exits(1)
        .json();
    let (trials, rewards) = (
        project.trials("run"),
        json_lines(Path::new(&format!("{suite}/expected/{agent}.jsonl"))),
    );
    assert_eq!(trials.len(), rewards.len());
    for published in rewards {
        let trial = trials.iter().find(|trial| {
            trial["case"] == published["case"] && trial["repeat"] == published["repeat"]
        });
        assert_eq!(
            trial.unwrap()["dimensions"]["task_success"] == 1.0,
            published["reward"] == 1,
            "{published}"
        );
    }
    summary
}

#[test]
#[ignore = "needs CALLSHEET_SHARED"]
fn the_published_airline_rewards_are_reproduced() {
    let summary = airline("gpt-4o");
    assert_eq!(
        (&summary["trials"], &summary["passed"], &summary["drift"]),
        (&200.into(), &84.into(), &0.into())
    );
    let pass_k: Vec<String> = (1..=4)
        .map(|k| format!("{:.3}", summary["pass_k"][k.to_string()].as_f64().unwrap()))
        .collect();
    assert_eq!(pass_k, ["0.420", "0.273", "0.220", "0.200"]);
}

#[test]
#[ignore = "needs CALLSHEET_SHARED"]
fn mutated_airline_conversations_earn_their_rewards() {
    let summary = airline("mutations");
    assert_eq!(
        (&summary["trials"], &summary["drift"]),
        (&185.into(), &2.into())
    );
}
