//! A baseline outlives ordinary edits of its suite.

use serde_json::json;

use crate::support::Project;

const TOOLS: &str = "
- name: order
  description: Get an order.
  parameters: {type: object, properties: {id: {type: string, description: Its id.}}}
  get: {in: orders, where: {id: $args.id}}
";
const AGENT: &str = "
import os
def respond(message, tools):
    status = tools.order(id=message)['status']
    return 'unknown' if message in os.environ.get('BROKEN', '') else status
";

/// Three cases that each read an order of their own, with a baseline in `base`.
fn orders() -> Project {
    let case = |id| format!("- {{id: {id}, input: {id}, reply: {{contains: [paid]}}}}\n");
    let order = |id| format!("  - {{id: {id}, status: paid, total: 1}}\n");
    let ids = ["A", "B", "C"];
    let project = Project::new(&[
        ("suite/suite.yaml", "instructions: policy.md"),
        ("suite/policy.md", "Be brief."),
        ("suite/tools.yaml", TOOLS),
        ("suite/cases/all.yaml", &ids.map(case).concat()),
        (
            "suite/fixtures/f.yaml",
            &format!("orders:\n{}", ids.map(order).concat()),
        ),
        ("suite/agent.py", AGENT),
        ("suite/agent.yaml", "python: agent.py:respond"),
    ]);
    project.shell("run suite --repeats 5 --out base").exits(0);
    project
}

fn breaking(project: &Project, case: &str, line: &str) -> crate::support::Ran {
    let words: Vec<_> = line.split(' ').collect();
    crate::support::Ran::of(project.command(&words).env("BROKEN", case))
}

#[test]
fn a_new_fixture_row_keeps_every_case_comparable() {
    let project = orders();
    let stored = project.read("base/trials.jsonl");
    project.edit(
        "suite/fixtures/f.yaml",
        "orders:\n",
        "orders:\n  - {id: D, status: due}\n",
    );
    let run = project
        .shell("run suite --baseline base --out new --json")
        .exits(0)
        .json();
    let comparison = &run["comparison"];
    assert_eq!(
        (&comparison["cases"], &comparison["replayed"]),
        (&json!(3), &json!(true))
    );
    assert_eq!(project.read("base/trials.jsonl"), stored);
    breaking(&project, "B", "run suite --baseline base")
        .exits(1)
        .says("B (5/5 → 0/");

    // The run keeps the replay, so the suite is not needed again.
    std::fs::remove_dir_all(project.path("suite")).unwrap();
    assert_eq!(
        &project.shell("compare base new --json").exits(0).json(),
        comparison
    );
    project
        .shell("report new --baseline base --out page.html")
        .exits(0);
}

#[test]
fn compare_and_merge_replay_the_baseline_with_the_runs_suite() {
    let project = orders();
    project.edit(
        "suite/fixtures/f.yaml",
        "orders:\n",
        "orders:\n  - {id: D, status: due}\n",
    );
    project.shell("run suite --out new").exits(0);
    project.shell("compare base new").exits(0).says("replayed");
    for part in [1, 2] {
        project
            .shell(&format!(
                "run suite --baseline base --partition {part}/2 --out p{part}"
            ))
            .exits(0);
    }
    project
        .shell("merge p1 p2 --baseline base --out whole")
        .exits(0)
        .says("--baseline base ");

    project.edit("suite/fixtures/f.yaml", "status: due", "status: late");
    project
        .shell("compare base new")
        .exits(2)
        .says("differ in: fixtures");
}

#[test]
fn a_case_whose_calls_get_other_results_is_named_and_still_held() {
    let project = orders();
    project.edit("suite/fixtures/f.yaml", "total: 1", "total: 2");
    let run = project
        .shell("run suite --baseline base --out new --json")
        .exits(0)
        .json();
    assert_eq!(run["comparison"]["other_world"], json!(["A"]));
    assert_eq!(run["comparison"]["cases"], 2);
    for baseline in ["base", "new/baseline"] {
        breaking(
            &project,
            "A",
            &format!("run suite --baseline {baseline} --shared"),
        )
        .exits(3)
        .says("cases whose calls get other results now: A");
    }

    project.write("suite/fixtures/f.yaml", "orders: [{id: Z}]");
    project
        .shell("run suite --baseline base --out none")
        .exits(2)
        .says("another world");
    assert!(!project.path("none").exists());
}

#[test]
fn a_cases_own_fixtures_are_replayed_but_another_user_is_not() {
    let project = orders();
    project.edit(
        "suite/cases/all.yaml",
        "input: A,",
        "input: A, fixtures: {orders: {B: {total: 9}}},",
    );
    let run = project
        .shell("run suite --baseline base --json")
        .exits(0)
        .json();
    assert_eq!(run["comparison"]["cases"], 3);
    project.edit(
        "suite/cases/all.yaml",
        "input: B,",
        "input: B, user: {id: someone},",
    );
    project
        .shell("run suite --baseline base")
        .exits(2)
        .says("cases changed: B");
}

#[test]
fn a_changed_expectation_is_applied_to_both_runs() {
    let project = orders();
    project.edit(
        "suite/cases/all.yaml",
        "contains: [paid]",
        "contains: [refunded]",
    );
    project
        .shell("run suite --baseline base")
        .exits(0)
        .says("from 66.7% to 66.7%");
}

#[test]
fn a_replay_of_some_cases_does_not_pass_for_one_of_all() {
    let project = orders();
    project.edit("suite/fixtures/f.yaml", "total: 1", "total: 2");
    project
        .shell("run suite --baseline base --case C --shared --out one")
        .exits(0);
    let run = project
        .shell("run suite --baseline one/baseline --json")
        .exits(0)
        .json();
    assert_eq!(run["comparison"]["other_world"], json!(["A"]));
}

#[test]
fn descriptions_and_instructions_are_compared_and_said_to_differ() {
    let project = orders();
    project.edit("suite/tools.yaml", "Get an order.", "Look up one order.");
    project.edit("suite/tools.yaml", "Its id.", "The order's id.");
    project.write("suite/policy.md", "Be kind.");
    breaking(&project, "B", "run suite --repeats 5 --out new").exits(1);
    std::fs::remove_dir_all(project.path("suite")).unwrap();
    let ran = project.shell("compare base new").exits(1);
    let test = ran.stdout.lines().next().unwrap();
    assert!(
        test.contains("instructions") && test.contains("tools"),
        "{test}"
    );
}

#[test]
fn a_baseline_that_an_older_scoring_judged_is_scored_again() {
    let project = orders();
    let mut manifest = project.json("base/run.json");
    manifest["evaluator_digest"] = json!("older");
    project.write("base/run.json", manifest.to_string());
    let lenient = project
        .read("base/trials.jsonl")
        .replace("\"text\":\"paid\"", "\"text\":\"no\"");
    project.write("base/trials.jsonl", lenient);
    project
        .shell("run suite --baseline base")
        .exits(0)
        .says("from 0.0% to 100.0%");
}
