//! The judge against labels.

use serde_json::json;

use crate::judge::{gold, prompt, run, verdict};
use crate::support::Project;
use crate::support::model::{ScriptedModel, says};

/// A run of a case for each reply, which the judge passes, fails or cannot judge as the reply says.
fn judged(replies: &[&str], more: &str) -> Project {
    let judge = ScriptedModel::start(|request| match prompt(request) {
        text if text.contains("MUDDLE") => says("Hmm"),
        text => verdict(text.contains("GOOD")),
    });
    let case = |(id, say)| {
        format!(
            "- {{id: C{id}, input: Hi, rubric: [Is kind], reference: [{{say: {say}}}]{more}}}\n"
        )
    };
    let project = gold(
        &replies.iter().enumerate().map(case).collect::<String>(),
        &judge,
    );
    run(&project);
    project
}

#[test]
fn rates_and_kappa_come_from_the_four_counts() {
    let groups = [
        (20, "GOOD", "pass"),
        (5, "BAD", "Pass"),
        (10, "GOOD", "FAIL"),
        (15, "BAD", "no"),
        (2, "MUDDLE", "pass"),
        (1, "BAD", ""),
    ];
    let trials: Vec<_> = groups
        .iter()
        .flat_map(|(count, reply, label)| vec![(*reply, *label); *count])
        .collect();
    let project = judged(
        &trials.iter().map(|(reply, _)| *reply).collect::<Vec<_>>(),
        "",
    );
    let rows: String = trials
        .iter()
        .enumerate()
        .map(|(id, (_, label))| format!("C{id},{label}\n"))
        .collect();
    project.write("labels.csv", format!("Case,Label\n{rows}"));

    let report = project
        .run(&["agreement", "run", "--labels", "labels.csv", "--json"])
        .exits(0)
        .json();
    // Chance agreement is 0.5 × 0.6 + 0.5 × 0.4, so kappa is (0.7 − 0.5) / (1 − 0.5).
    let figures = [
        "agreement",
        "true_positive_rate",
        "false_positive_rate",
        "kappa",
        "left_out",
    ];
    assert_eq!(
        json!(figures.map(|name| &report[name])),
        json!([0.7, 0.8, 0.4, 0.4, 2])
    );
    assert_eq!(report["disagreements"].as_array().unwrap().len(), 15);
    project
        .run(&["agreement", "run", "--labels", "labels.csv"])
        .says("80.0%")
        .says("Scripted reason.");
}

#[test]
fn the_csv_report_with_a_label_column_is_a_file_of_labels() {
    let project = judged(&["'[1,200] GOOD'", "BAD", "GOOD"], "");
    project.run(&["report", "run", "--out", "run.csv"]).exits(0);
    let report = project.read("run.csv");
    let mut labelled = String::new();
    for (row, label) in report.lines().zip(["Label", "fail", "fail", ""]) {
        labelled += &format!("{row},{label}\n");
    }
    project.write("labels.csv", labelled);
    let report = project
        .run(&["agreement", "run", "--labels", "labels.csv", "--json"])
        .exits(0)
        .json();
    let counts = ["true_positives", "false_positives", "true_negatives"];
    assert_eq!(json!(counts.map(|name| &report[name])), json!([0, 1, 1]));
}

#[test]
fn a_label_names_exactly_one_trial() {
    let project = judged(&["GOOD"], ", repeats: 2");
    let with = |labels: &str| {
        project.write("labels.yaml", labels);
        project.run(&["agreement", "run", "--labels", "labels.yaml", "--json"])
    };
    with("{case: C0, label: pass}")
        .exits(2)
        .says("several trials");
    with("{case: C0, repeat: 2, label: pass}")
        .exits(2)
        .says("no such trial");
    with("{case: c0, repeat: 0, label: pass}")
        .exits(2)
        .says("did you mean `C0`");
    with("{case: C0, repeat: 0, label: maybe}")
        .exits(2)
        .says("unknown label `maybe`");
    with("{case: C0, repeat: 0, check: grounded, label: pass}")
        .exits(2)
        .says("no trial has both");
    with(&"- {case: C0, repeat: 0, label: pass}\n".repeat(2))
        .exits(2)
        .says("already has a label");
    let report = with("{case: C0, repeat: 1, check: rubric, label: pass}")
        .exits(0)
        .json();
    assert!(
        report["kappa"].is_null() && report["false_positive_rate"].is_null(),
        "{report}"
    );
}
