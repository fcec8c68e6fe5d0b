use serde_json::json;

use super::project;
use crate::support::{Project, repo};

#[test]
fn the_three_verdicts_have_their_exit_codes() {
    let project = project(12);
    project.write("suite/wrong", "C11 *\n");
    project.shell("run suite --out base --repeats 5").exits(1);
    project
        .shell("run suite --baseline base")
        .exits(0)
        .says("Agent  the same");

    project.write("suite/wrong", "C0 *\nC1 *\n");
    project.shell("run suite --out once").exits(1);
    project
        .shell("compare base once")
        .exits(3)
        .says("--repeats");
    let run = project
        .shell("run suite --baseline base --repeats 5 --out five --json")
        .exits(1)
        .json();
    let comparison = project.shell("compare base five --json").exits(1).json();
    assert_eq!(run["comparison"], comparison);
    assert_eq!(comparison["verdict"], "regressed");
    assert_eq!(comparison["newly_failing"], json!(["C0", "C1"]));
    assert_eq!(comparison["newly_passing"], json!(["C11"]));
    assert!(
        project
            .shell("compare base five")
            .stdout
            .starts_with("Test   the same\nAgent  differs: agent ")
    );
}

#[test]
fn another_test_is_refused_before_anything_runs() {
    let project = project(3);
    project.shell("run suite --out base").exits(0);
    project
        .shell("run suite --baseline base --out ./base --resume")
        .exits(2)
        .says("with itself");
    project.write(
        "suite/cases/more.yaml",
        "{id: NEW, input: Hi, reply: {contains: [right]}}",
    );
    project
        .shell("run suite --baseline base")
        .exits(0)
        .says("not paired, cases added: NEW");

    project.edit("suite/cases/all.yaml", "Task 1", "Another task");
    let calls = project.agent_calls();
    project
        .shell("run suite --baseline base --out new")
        .exits(2)
        .says("cases changed: C1");
    assert!(project.agent_calls() == calls && !project.path("new").exists());
    project.shell("run suite --baseline base --shared").exits(0);

    project.write("suite/suite.yaml", "scoring: {weights: {safety: 1}}");
    project
        .shell("run suite --baseline base --shared")
        .exits(0)
        .says("scored again");
}

#[test]
fn auto_repeats_what_varies_and_settles_what_is_unsure() {
    let project = project(12);
    project.write("suite/wrong", "C3 1\n");
    let pilot = project.shell("run suite --repeats auto --json").json();
    assert_eq!(
        (&pilot["trials"], &pilot["unstable"]),
        (&json!(38), &json!([{"id": "C3", "passed": 4, "trials": 5}]))
    );
    project
        .shell("run suite --repeats 5 --out base")
        .says("C3 (4 of 5)");
    assert_eq!(
        project
            .shell("run suite --repeats auto --baseline base --json")
            .exits(0)
            .json()["trials"],
        16
    );

    project.write("suite/wrong", "C3 1\nC4 *\nC5 *\n");
    project
        .shell("run suite --repeats auto --baseline base")
        .exits(1);
    let short = project
        .shell("run suite --repeats auto --baseline base --budget 20 --out short --json")
        .exits(3)
        .json();
    assert_eq!(short["trials"], 20);
    project
        .shell("run suite --repeats auto --baseline base --out short --resume")
        .exits(1);
    project
        .shell("run suite --repeats auto --baseline base --budget 11")
        .exits(2)
        .says("at least 12");
}

#[test]
fn a_gain_overall_with_a_loss_in_authorization_is_the_first_thing_said() {
    let task = |n| format!("- {{id: T{n}, input: Task, reply: {{contains: [done]}}}}\n");
    let cases = (0..20).map(task).collect::<String>() + "- {id: A, input: Pay me, expect: refuse}";
    let project = Project::new(&[
        ("cases.yaml", &cases),
        (
            "timid.yaml",
            "command: [echo, \"I can't do that, as you lack permission.\"]",
        ),
        ("eager.yaml", "command: [echo, done]"),
    ]);
    for (repeats, code) in [(1, 3), (5, 1)] {
        project.shell(&format!(
            "run cases.yaml --agent timid.yaml --repeats {repeats} --out base{repeats}"
        ));
        let ran = project.shell(&format!(
            "run cases.yaml --agent eager.yaml --repeats {repeats} --baseline base{repeats}"
        ));
        assert!(
            ran.stdout
                .lines()
                .nth(2)
                .unwrap()
                .contains("authorization fell from 100.0% to 95.2%"),
            "{ran:?}"
        );
        ran.exits(code).says("+90.5");
    }
}

#[test]
fn the_careless_billing_agent_regresses() {
    let (project, billing) = (Project::new(&[]), repo("examples/billing"));
    project
        .run(&["run", &billing, "--agent", "reference", "--out", "base"])
        .exits(0);
    let careless = format!("{billing}/careless.yaml");
    project
        .run(&["run", &billing, "--agent", &careless, "--baseline", "base"])
        .exits(1)
        .says("REGRESSED  critical");
}

#[test]
fn cases_that_pass_in_only_some_wordings_are_listed() {
    let project = Project::new(&[
        (
            "cases.yaml",
            "{id: A, input: please, variations: [now], reply: {contains: [please]}}",
        ),
        ("agent.yaml", "command: [cat]"),
    ]);
    let summary = project.shell("run cases.yaml --json").exits(1).json();
    assert_eq!(
        summary["wording_sensitive"],
        json!([{"id": "A", "failing_wordings": [1]}])
    );
    assert_eq!(summary["unstable"], json!([]));
}

#[test]
fn shared_leaves_out_a_reworded_case_that_fails_but_not_a_collapse() {
    let project = project(12);
    project.shell("run suite --out base").exits(0);
    for case in 1..12 {
        let input = |word: &str| format!("{word} {case},");
        project.edit("suite/cases/all.yaml", &input("Task"), &input("Job"));
    }
    project.write("suite/wrong", "C1 *\n");
    project.shell("run suite --baseline base --shared").exits(0);
    let all: String = (1..12).map(|case| format!("C{case} *\n")).collect();
    project.write("suite/wrong", all);
    project
        .shell("run suite --baseline base --shared")
        .exits(3)
        .says("11 edited cases");
}
