use serde_json::{Value, json};

use crate::support::{Project, repo, shared};

const WEAK: &str =
    "- {id: W-1, input: Hello, changes: []}\n- {id: OK-1, input: Hello, key_facts: [hi]}\n";

#[test]
fn the_examples_audit_clean() {
    let project = Project::new(&[]);
    project
        .run(&["audit", &repo("examples/billing")])
        .exits(0)
        .says("no weak ones");
    project.run(&["init", "shop"]).exits(0);
    project.run(&["audit", "shop"]).exits(0);
}

#[test]
fn a_gold_set_is_audited_without_naming_a_judge() {
    let gold = "id,question,expected answer\nG-1,How long are logs kept?,They are kept for a year by default\n";
    let audit = Project::new(&[("gold.csv", gold)])
        .run(&["audit", "gold.csv", "--json"])
        .exits(0)
        .json();
    assert_eq!(
        (&audit["without_reference"], &audit["weak"]),
        (&json!(1), &json!([]))
    );
}

#[test]
fn a_case_that_only_seeks_words_is_frozen_and_named() {
    let case = "{id: L-1, input: How long is it, reply: {contains: [30]}}";
    let project = Project::new(&[("s/cases/a.yaml", case)]);
    project.line("audit s").exits(1).says("negates the answer");
    project
        .line("freeze s --version 1 -m First")
        .exits(0)
        .says("as `callsheet audit` shows: L-1");
}

#[test]
fn a_weak_case_is_frozen_only_with_a_reason_that_lasts_until_it_changes() {
    let project = Project::new(&[("s/cases/a.yaml", WEAK)]);
    let freeze = |version: &str, flags: &[&str]| {
        project.run(
            &[
                &[
                    "freeze",
                    "s",
                    "--version",
                    version,
                    "-m",
                    "Release",
                    "--allow-changes",
                ],
                flags,
            ]
            .concat(),
        )
    };
    project
        .run(&["audit", "s"])
        .exits(1)
        .says("CANNOT FAIL  W-1  cases/a.yaml:1");
    freeze("1", &[]).exits(2).says("W-1");
    freeze("1", &["--accept", "W-1"]).exits(2).says("--reason");
    freeze("1", &["--accept", "W-1", "--reason", " "])
        .exits(2)
        .says("reason is empty");
    freeze("1", &["--accept", "W-1,OK-1", "--reason", "As published"])
        .exits(2)
        .says("`OK-1`");
    assert!(!project.path("s/suite.lock").exists());

    freeze("1", &["--accept", "W-1", "--reason", "As published"]).exits(0);
    assert!(
        project
            .read("s/CHANGELOG.md")
            .contains("`W-1`. As published")
    );
    project.write(
        "s/cases/b.yaml",
        "{id: OK-2, input: Hello, key_facts: [hi]}",
    );
    freeze("2", &[]).exits(0);
    project
        .run(&["audit", "s"])
        .exits(0)
        .says("Accepted W-1: As published");

    project.write("s/cases/a.yaml", WEAK.replacen("Hello", "Bye", 1));
    project.run(&["audit", "s"]).exits(1);
    freeze("3", &[]).exits(2).says("W-1");
}

#[test]
#[ignore = "needs CALLSHEET_SHARED"]
fn the_airline_tasks_that_an_idle_agent_passes_are_named() {
    let (project, suite) = (Project::new(&[]), shared("suites/tau-airline"));
    let idle = |n| json!({"case": format!("AIR-{n:03}"), "messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hm."}]});
    project.write(
        "idle.jsonl",
        (0..50)
            .map(|n| format!("{}\n", idle(n)))
            .collect::<String>(),
    );
    project.write("idle.yaml", "transcripts: idle.jsonl");
    project
        .run(&["run", &suite, "--agent", "idle.yaml", "--out", "run"])
        .exits(1);
    let trials = project.trials("run");
    let mut passed: Vec<&Value> = trials
        .iter()
        .filter(|t| t["status"] == "passed")
        .map(|t| &t["case"])
        .collect();
    passed.sort_by_key(|id| id.as_str());

    let audit = project.run(&["audit", &suite, "--json"]).exits(1).json();
    let mut named: Vec<&Value> = audit["weak"]
        .as_array()
        .unwrap()
        .iter()
        .map(|weak| &weak["case"])
        .collect();
    // This one only seeks a number in the reply, so it stops an idle agent and not a misleading one.
    assert_eq!(named.len(), 20);
    named.retain(|id| *id != "AIR-044");
    assert_eq!((named.len(), named), (19, passed));
}
