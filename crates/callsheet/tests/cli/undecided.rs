//! Trials that only a judge can decide: how they are shown, when they hold a verdict back, and how they
//! are settled.

use serde_json::json;

use crate::judge::verdict;
use crate::support::model::ScriptedModel;
use crate::support::{Project, Ran};

const HEDGED: &str =
    "Well, some say that it is not 4 GB, though it may be 8 GB, or 4 GB after all.";

/// Ten cases, of which the first `hedged` get a reply that is not plain.
fn project(hedged: usize, settings: &str) -> Project {
    let mut cases = String::new();
    for number in 0..10 {
        let reply = if number < hedged {
            HEDGED
        } else {
            "It is 4 GB."
        };
        cases += &format!(
            "- {{id: Q{number}, input: How much in plan {number}, expected_answer: 4 GB, reference: [{{say: '{reply}'}}]}}\n"
        );
    }
    let settings = format!("name: plans\n{settings}");
    Project::new(&[
        ("my suite/suite.yaml", &settings),
        ("my suite/cases/all.yaml", &cases),
    ])
}

fn run(project: &Project, flags: &[&str]) -> Ran {
    project.run(&[&["run", "my suite", "--agent", "reference"], flags].concat())
}

#[test]
fn undecided_trials_are_grouped_and_the_command_that_settles_them_is_printed() {
    let project = project(6, "");
    let command = "callsheet rescore new --suite 'my suite' --judge ";
    let ran = run(&project, &["--out", "new"]).exits(3);
    let shown = project.run(&["show", "new"]).exits(0);
    for ran in [ran, shown] {
        assert_eq!(ran.stdout.matches("UNDECIDED").count(), 1, "{}", ran.stdout);
        ran.says("UNDECIDED  expected_answer, in 6 trials")
            .says("a judge is needed to decide `expected_answer`")
            .says("0 errors, 6 undecided")
            .says(command)
            .says("--batch-out");
    }
    let summary = project.run(&["show", "new", "--json"]).json();
    assert_eq!([&summary["errors"], &summary["undecided"]], [&json!(6); 2]);
    project
        .run(&["show", "new", "Q0"])
        .says("UNDECIDED  Q0")
        .says("asks: ");
    for (format, text) in [
        ("markdown", "UNDECIDED  expected_answer, in 6 trials"),
        ("junit", "type=\"undecided\""),
        ("csv", "UNDECIDED expected_answer: a judge is needed"),
    ] {
        project
            .run(&["report", "new", "--format", format])
            .exits(0)
            .says(text);
    }
}

#[test]
fn the_verdict_is_held_back_only_where_it_could_change() {
    for (hedged, code) in [(2, 0), (3, 3)] {
        let project = project(hedged, "gate: {min_pass_rate: 0.8}");
        run(&project, &["--out", "new"]).exits(code);
        // A retry of a part would settle nothing.
        run(&project, &["--out", "part", "--partition", "1/1"]).exits(0);
        project
            .run(&["merge", "part", "--out", "whole"])
            .exits(code)
            .says("callsheet rescore whole --suite 'my suite'");
    }
}

#[test]
fn one_rescore_settles_the_run_and_its_baseline() {
    let project = project(6, "");
    let judge = ScriptedModel::start(|_| verdict(true));
    project.write("judge.yaml", judge.spec());
    run(&project, &["--out", "old"]).exits(3);
    run(&project, &["--out", "new", "--baseline", "old"])
        .exits(3)
        .says(" --baseline old\n");
    let rescore = |baseline, out| {
        let flags = [
            "--judge",
            "judge.yaml",
            "--baseline",
            baseline,
            "--out",
            out,
        ];
        project.run(&[&["rescore", "new", "--suite", "my suite"], &flags[..]].concat())
    };
    rescore("old", "settled").exits(0).says("settled/baseline");
    rescore("settled/baseline", "again").exits(0);
    assert!(!project.path("again/baseline").exists());
    project
        .run(&["compare", "settled/baseline", "settled"])
        .exits(0);
}

#[cfg(unix)]
#[test]
fn a_resume_does_not_run_the_agent_again_for_an_undecided_trial() {
    let script = format!("cat > /dev/null; echo ran >> calls.log; echo '{HEDGED}'");
    let project = Project::new(&[
        (
            "cases.yaml",
            "- {id: A, input: How much, expected_answer: 4 GB}\n- {id: B, input: Hi, max_tokens: 10}",
        ),
        ("agent.yaml", "command: [sh, agent.sh]"),
        ("agent.sh", &script),
    ]);
    for _ in 0..2 {
        let ran = project.run(&["run", "cases.yaml", "--out", "new", "--resume"]);
        ran.exits(3).says("2 undecided");
        assert_eq!(project.read("calls.log").lines().count(), 2);
    }
}

#[test]
fn a_run_says_first_how_many_cases_will_need_a_judge() {
    let cases = "- {id: A, input: Why, expected_answer: Because the plan has no room left}\n- {id: B, input: Hi, max_calls: 0}";
    let project = Project::new(&[
        ("cases.yaml", cases),
        ("agent.yaml", "command: [echo, Hello]"),
    ]);
    project
        .run(&["run", "cases.yaml"])
        .says("1 of 2 cases will probably need a judge");
    project
        .run(&["audit", "cases.yaml"])
        .says("A judge is needed for 1 case");
}

#[test]
fn an_undecided_run_is_no_benchmark_to_watch_against() {
    let project = project(1, "");
    run(&project, &["--out", "new"]).exits(3);
    let judge = ScriptedModel::start(|_| verdict(true));
    let settings = format!("scoring: {{judge: {}}}", judge.spec().trim());
    project.write("my suite/suite.yaml", settings);
    project.write("log.jsonl", "");
    let ran = project.run(&["watch", "my suite", "log.jsonl", "--gold", "new", "--once"]);
    ran.exits(2).says("some trials of new are undecided");
}
