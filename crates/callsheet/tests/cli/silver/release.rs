//! Review and freeze.

use std::process::Stdio;

use serde_json::json;

use super::{FEES, is_check, project, prompt, reasons, review, silver, supported, varied, with};
use crate::support::Project;
use crate::support::model::{ScriptedModel, says};

fn generate_and_gate(project: &Project) {
    silver(project, "generate").exits(0);
    silver(project, "gate").exits(0);
}

#[test]
fn a_review_is_saved_as_it_goes_and_void_once_the_batch_changes() {
    let model = ScriptedModel::start(varied);
    let project = project(&model, 10);
    generate_and_gate(&project);
    review(&project, "a\nr slip\nb\na\na\n")
        .exits(3)
        .says("3 of 20 cases are read")
        .says("grace period of 3 days");
    review(&project, "yes\n")
        .exits(2)
        .says("`yes` is no decision");
    silver(&project, "freeze --version 1 -m x --waive-calibration x")
        .exits(2)
        .says("review is not finished");
    review(&project, &"a\n".repeat(17))
        .exits(0)
        .says("4 of 20")
        .says("under 14%");

    project.write("docs/other.md", "Nothing cites this.");
    silver(&project, "freeze --version 1 -m x --waive-calibration x")
        .exits(2)
        .says("changed since the gate");
    silver(&project, "gate")
        .exits(0)
        .says("Next: callsheet silver calibrate");
    project.write("docs/fees.md", format!("{FEES}But not on Sundays."));
    silver(&project, "gate").exits(0);
    review(&project, "q\n")
        .exits(3)
        .says("voids 20 earlier decisions");
}

#[test]
fn one_wrong_case_kills_the_batch_and_those_without_its_fault_are_the_next() {
    let model = ScriptedModel::start(|request| {
        let text = prompt(request);
        if is_check(request)
            && text.contains("nobody calls it that")
            && text.contains("<user>\nfine a")
        {
            return says(&with(supported(), json!({"faults": [1]})).to_string());
        }
        varied(request)
    });
    let project = project(&model, 20);
    generate_and_gate(&project);
    let first = review(&project, "a a fine case\nr nobody calls it that\nq\n")
        .exits(1)
        .says("killed");
    silver(&project, "freeze --version 1 -m x --waive-calibration x")
        .exits(2)
        .says("killed");
    let calls = model.requests().len();
    silver(&project, "generate")
        .exits(0)
        .says("batch 2: the 59 cases left of batch 1");
    assert_eq!(model.requests().len(), calls);

    let result = silver(&project, "gate --json").exits(0).json();
    let found = reasons(&result);
    assert_eq!(found[0], "rejected_in_review");
    assert!(found.len() > 1 && found[1..].iter().all(|reason| *reason == "reviewed_fault"));
    let read = first
        .stderr
        .split(" ── ")
        .nth(1)
        .unwrap()
        .lines()
        .next()
        .unwrap();
    let second = review(&project, &"a\n".repeat(20)).exits(0).says("1 of 20");
    assert!(read.starts_with("loans-") && !second.stderr.contains(read));

    silver(&project, "generate --new").exits(0);
    let requests = model.requests();
    assert!(prompt(requests.last().unwrap()).contains("nobody calls it that"));
    assert!(
        requests
            .iter()
            .all(|request| !prompt(request).contains("a fine case"))
    );
}

#[test]
fn a_rejection_with_no_note_leaves_no_survivors() {
    let model = ScriptedModel::start(varied);
    let project = project(&model, 1);
    generate_and_gate(&project);
    review(&project, "r\nq\n").exits(1);
    silver(&project, "generate")
        .exits(0)
        .says("batch 2: 1 seed");
}

#[test]
fn a_rejection_outlasts_edits_to_the_documents() {
    let model = ScriptedModel::start(varied);
    let project = project(&model, 30);
    generate_and_gate(&project);
    review(&project, "a\nr wrong\nq\n").exits(1);
    // Each edit draws another 20 of the 90 cases.
    for day in ["Sundays", "Mondays", "Fridays"] {
        project.write("docs/fees.md", format!("{FEES}We close on {day}."));
        silver(&project, "gate")
            .exits(0)
            .says("Next: callsheet silver generate");
        review(&project, &"a\n".repeat(20)).exits(1).says("killed");
    }
    silver(&project, "freeze --version 1 -m x --waive-calibration x")
        .exits(2)
        .says("killed");
}

#[test]
fn a_later_batch_makes_a_new_version() {
    let model = ScriptedModel::start(varied);
    let project = project(&model, 1);
    generate_and_gate(&project);
    review(&project, "a\na\na\n")
        .exits(0)
        .says("All 3 cases of the batch");
    silver(&project, "freeze --version 1 -m First")
        .exits(2)
        .says("not calibrated");
    silver(
        &project,
        "freeze --version 1 -m First --waive-calibration new-feature",
    )
    .exits(0);
    assert!(
        project
            .read("suites/loans/CHANGELOG.md")
            .contains("Calibration waived: new-feature")
    );
    assert!(
        project
            .read("suites/loans/CHANGELOG.md")
            .contains("3 of the decisions came from a script")
    );
    review(&project, "").exits(0);
    silver(&project, "gate").exits(2).says("frozen already");

    // The second batch is the first again, and one seed more.
    project.write("prompts/generate.md", "{{ scenario.situation }}");
    project.write("scenarios/again.yaml", "situation: Something else");
    let first = prompt(&model.requests()[0]).to_owned();
    project.write(
        "scenarios/s0.yaml",
        format!("situation: {}", serde_json::json!(first)),
    );
    silver(&project, "generate").exits(0);
    silver(&project, "gate")
        .exits(0)
        .says("it repeats frozen case")
        .says("3  kept");
    review(&project, "a\na\na\n").exits(0);
    silver(
        &project,
        "freeze --version 1 -m Second --waive-calibration x",
    )
    .exits(2)
    .says("choose a new version");
    project.run(&["check", "suites/loans"]).exits(0);
    silver(
        &project,
        "freeze --version 2 -m Second --waive-calibration x",
    )
    .exits(0)
    .says("as 2, with 6 cases");
}

#[test]
fn a_changed_document_does_not_leave_a_wrong_answer_frozen() {
    let model = ScriptedModel::start(|request| {
        let grace = serde_json::json!({"expected_answer": "A grace period of 3 days.", "key_facts": ["3 days"]});
        let changed = super::with(super::exchange("any slack"), grace);
        if is_check(request) {
            let claim = json!({"quotes": ["a grace period of 3 days"], "verdict": "supported"});
            says(&with(supported(), json!({"claims": [claim]})).to_string())
        } else if prompt(request).contains("5%") {
            super::writes([changed])
        } else {
            super::writes([super::exchange("fine")])
        }
    });
    let project = project(&model, 1);
    for (version, exit) in [(1, 0), (2, 2)] {
        generate_and_gate(&project);
        review(&project, "a\n").exits(0);
        let ran = silver(
            &project,
            &format!("freeze --version {version} -m x --waive-calibration x"),
        )
        .exits(exit);
        assert_eq!(
            ran.stderr.contains("no longer hold the facts"),
            version == 2
        );
        project.write("docs/fees.md", FEES.replace("2%", "5%"));
    }
}

#[test]
fn a_batch_is_frozen_once_by_several_freezes_at_once() {
    let model = ScriptedModel::start(varied);
    let project = project(&model, 30);
    generate_and_gate(&project);
    review(&project, &"a\n".repeat(20)).exits(0);
    let start = |version| {
        let mut command = project.command(&["silver", "freeze", "--version", version]);
        command.args(["-m", "x", "--waive-calibration", "x"]);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        (version, command.spawn().unwrap())
    };
    let mut frozen = Vec::new();
    for (version, child) in ["1", "2", "3"].map(start) {
        let output = child.wait_with_output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        if output.status.success() {
            frozen.push(version);
        } else {
            assert!(stderr.contains("it is frozen already"), "{stderr}");
        }
    }
    assert_eq!(frozen.len(), 1, "{frozen:?}");
    silver(&project, "status").says(&format!("suite at {}", frozen[0]));
    let mut suites = project.path("suites").read_dir().unwrap();
    let suite = suites.next().unwrap().unwrap().path();
    project
        .run(&["check", suite.to_str().unwrap()])
        .exits(0)
        .says(&format!("matches its lock, version {}", frozen[0]));
}
