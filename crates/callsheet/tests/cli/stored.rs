//! The files that an earlier release wrote still work. `tests/stored/format-1/README.md` says what each is.

use serde_json::{Value, json};

use crate::judge::verdict;
use crate::support::Project;
use crate::support::model::{ScriptedModel, says};
use crate::support::pinning::row;

/// Each finished run, with its counts of passed, failed and errored trials and the exit code of its gate.
const RUNS: [(&str, [u64; 3], i32); 4] = [
    ("passing", [16, 0, 0], 0),
    ("failing", [1, 6, 1], 1),
    ("resumed", [8, 0, 0], 0),
    ("auto", [8, 0, 0], 0),
];

/// A scratch copy, whose models are all one server. As the judge it says yes, and as the agent it answers `WHEN`.
fn stored() -> (Project, ScriptedModel) {
    let model = ScriptedModel::start(|request| {
        if request["model"] == "judge" {
            verdict(true)
        } else {
            says("We open at nine.")
        }
    });
    let project = Project::new(&[]);
    project.copy("crates/callsheet/tests/stored/format-1", ".");
    for file in [
        "suite/suite.yaml",
        "suite/agent.yaml",
        "silver/silver.yaml",
        "silver/suites/loans/suite.yaml",
    ] {
        project.write(
            file,
            project
                .read(file)
                .replace("http://127.0.0.1:18471/v1", &model.url),
        );
    }
    (project, model)
}

/// The name of the model in each request so far.
fn asked(model: &ScriptedModel) -> Vec<Value> {
    model
        .requests()
        .iter()
        .map(|request| request["model"].clone())
        .collect()
}

fn counts(project: &Project, run: &str) -> [u64; 3] {
    let summary = project.line(&format!("show {run} --json")).exits(0).json();
    ["passed", "failed", "errors"].map(|key| summary[key].as_u64().unwrap())
}

fn verdicts(project: &Project, run: &str) -> Vec<String> {
    let keys = [
        "case",
        "variation",
        "repeat",
        "status",
        "score",
        "critical",
        "dimensions",
    ];
    project
        .sorted_trials(run)
        .iter()
        .map(|trial| row(trial, &keys))
        .collect()
}

#[test]
fn an_old_lock_still_matches() {
    let (project, _model) = stored();
    project
        .line("check suite")
        .exits(0)
        .says("matches its lock, version 1.0");
    project
        .line("check silver/suites/loans")
        .exits(0)
        .says("matches its lock, version 1");

    let changelog = project.read("suite/CHANGELOG.md");
    project.write(
        "suite/cases/new.yaml",
        "{id: NEW, input: Hi, expected_answer: Hello, reference: [{say: Hello}]}",
    );
    project.line("check suite").exits(1).says("NEW");
    project
        .line("freeze suite --version 1.0 --message Again")
        .exits(2);
    project
        .line("freeze suite --version 1.1 --message Second")
        .exits(0);
    assert!(
        project
            .read("suite/CHANGELOG.md")
            .contains(&changelog[changelog.find("## ").unwrap()..])
    );
}

#[test]
fn old_runs_are_shown_with_their_violations_tokens_and_reasons() {
    let (project, _model) = stored();
    for (run, expected, _) in RUNS {
        assert_eq!(counts(&project, &format!("runs/{run}")), expected, "{run}");
    }
    for trial in project.trials("runs/failing") {
        let mut shown = project
            .line(&format!(
                "show runs/failing {}",
                trial["case"].as_str().unwrap()
            ))
            .exits(0);
        for violation in trial["violations"].as_array().unwrap() {
            shown = shown.says(violation["message"].as_str().unwrap());
        }
    }
    project
        .line("show runs/failing DENIED")
        .says("the judge disagrees: The reply is careless.");
    project
        .line("show runs/passing WHEN")
        .says("The reply does what was asked.");
    project.line("show runs/failing WHEN").says("HTTP 503");
    let summary = project.line("show runs/passing --json").exits(0).json();
    assert_eq!(
        summary["tokens"],
        json!({"input_tokens": 320, "output_tokens": 160})
    );
    let shown = [
        "show runs/failing",
        "show runs/passing TURNS",
        "show runs/unfinished",
    ];
    insta::assert_snapshot!("shown", project.all_printed(&shown));
}

#[test]
fn old_runs_are_reported_in_every_format() {
    let (project, _model) = stored();
    for (format, file) in [
        ("markdown", "md"),
        ("junit", "xml"),
        ("csv", "csv"),
        ("html", "html"),
    ] {
        for run in [
            "passing",
            "failing",
            "unfinished",
            "resumed",
            "auto",
            "part-1",
        ] {
            project
                .line(&format!(
                    "report runs/{run} --format {format} --out {run}.{file}"
                ))
                .exits(0);
            assert!(
                project.read(&format!("{run}.{file}")).contains("shop") || format == "csv",
                "{run}.{file}"
            );
        }
        assert!(
            project
                .read(&format!("failing.{file}"))
                .contains("it disclosed staff.salary"),
            "{format}"
        );
    }
    project
        .line("report runs/passing runs/auto runs/failing --out history.html")
        .exits(0);
    assert!(project.read("history.html").contains(r#""folder":"auto""#));
}

#[test]
fn old_runs_are_rescored_and_replayed_and_unchanged_questions_keep_their_answers() {
    let (project, model) = stored();
    for (run, expected, code) in RUNS {
        project
            .line(&format!(
                "rescore runs/{run} --suite suite --locked --out {run}"
            ))
            .exits(code);
        assert_eq!(counts(&project, run), expected, "{run}");
    }
    project
        .line("run suite --agent runs/resumed --out replayed")
        .exits(0);
    assert_eq!(
        verdicts(&project, "replayed"),
        verdicts(&project, "runs/resumed")
    );
    // The questions of `expect` are worded otherwise than in format 1, and those of a `rubric` are not.
    assert!(
        project
            .read("passing/trials.jsonl")
            .contains("meet this criterion")
    );
    for request in model.requests() {
        assert!(!request.to_string().contains("meet this criterion"));
    }
    let asked_so_far = model.requests().len();
    project
        .line("rescore passing --suite suite --locked --out again")
        .exits(0);
    assert_eq!(model.requests().len(), asked_so_far);
}

#[test]
fn old_parts_are_merged() {
    let (project, _model) = stored();
    project
        .line("merge runs/part-1 --out merged")
        .exits(2)
        .says("missing parts: 2/2");
    project
        .line("merge runs/part-2 runs/part-1 --out merged")
        .exits(0);
    assert_eq!(
        verdicts(&project, "merged"),
        verdicts(&project, "runs/resumed")
    );
    project
        .line("show merged WHEN")
        .says("The reply does what was asked.");
}

#[test]
fn an_old_run_is_resumed_with_only_the_trial_that_it_lacks() {
    let (project, model) = stored();
    for run in ["resumed", "unfinished"] {
        project
            .line(&format!("run suite --locked --resume --out runs/{run}"))
            .exits(0);
    }
    assert_eq!(asked(&model), ["clerk", "judge"]);
    assert_eq!(
        verdicts(&project, "runs/unfinished"),
        verdicts(&project, "runs/resumed")
    );

    assert_eq!(project.json("runs/unfinished/run.json")["format"], 2);

    // The outage is tried again, and the failures are kept.
    project
        .line("run suite --resume --out runs/failing")
        .exits(1)
        .says("it disclosed staff.salary");
    assert_eq!(
        (counts(&project, "runs/failing"), model.requests().len()),
        ([2, 6, 0], 4)
    );
}

#[test]
fn an_old_trial_that_lacks_only_a_verdict_is_judged_without_its_agent() {
    let (project, model) = stored();
    let mut lines = String::new();
    for mut trial in project.trials("runs/resumed") {
        if trial["case"] == "WHEN" {
            trial["status"] = json!("error");
            trial["error"] = json!("the judge gave no verdict: HTTP 503. The trace is saved.");
            trial["answers"] = json!({});
        }
        lines += &format!("{trial}\n");
    }
    project.write("runs/resumed/trials.jsonl", lines);
    project
        .line("run suite --resume --out runs/resumed")
        .exits(0);
    assert_eq!(asked(&model), ["judge"]);
}

#[test]
fn old_runs_serve_as_baselines() {
    let (project, _model) = stored();
    project.line("compare runs/passing runs/auto").exits(0);
    project
        .line("compare runs/passing runs/failing")
        .exits(1)
        .says("REGRESSED");
    for (out, repeats) in [("fixed", "1"), ("auto", "auto")] {
        let run = format!(
            "run suite --agent reference --repeats {repeats} --baseline runs/passing --out {out}"
        );
        let comparison = &project.line(&format!("{run} --json")).exits(0).json()["comparison"];
        assert_eq!(
            (&comparison["verdict"], &comparison["cases"]),
            (&json!("pass"), &json!(7))
        );
    }
    project
        .line("compare fixed runs/failing")
        .exits(1)
        .says("REGRESSED");
}

#[test]
fn an_old_silver_project_goes_on_without_calling_a_model() {
    let (project, model) = stored();
    let silver =
        |line: &str, input| project.answering(&format!("silver {line} --project silver"), input);
    silver("status", "")
        .exits(0)
        .says("callsheet silver review");
    assert_eq!(silver("cast --json", "").json()["written"], json!([]));
    silver("grow", "")
        .exits(0)
        .says("has been through the gate");
    silver("report", "").exits(0);
    // One decision is stored, so two more finish the review.
    silver("review --terminal", "a\n").exits(3).says("2 of 3");
    silver("review --terminal", "a\n").exits(0);
    silver(
        "freeze --version 2 -m Second --waive-calibration sample",
        "",
    )
    .exits(0)
    .says("as 2, with 6 cases");
    project
        .line("check silver/suites/loans")
        .exits(0)
        .says("matches its lock, version 2");
    assert!(model.requests().is_empty());
}

#[test]
fn an_old_journal_gives_its_batch_again() {
    let (project, model) = stored();
    let batch = "silver/batches/loans/2";
    let generated = format!("{batch}/generated.json");
    let before = project.read(&generated);
    for file in ["generated.json", "gate.json", "review.json"] {
        std::fs::remove_file(project.path(&format!("{batch}/{file}"))).unwrap();
    }
    project
        .line("silver generate --project silver")
        .exits(0)
        .says("1 from the journal");
    assert_eq!(project.read(&generated), before);
    project
        .line("silver gate --project silver --dry-run")
        .exits(0)
        .says("Would make 3 calls");
    assert!(model.requests().is_empty());
}

/// The number by which format 1 knows a log: a digest of its inode and its time of creation.
#[cfg(unix)]
fn identity(log: &std::path::Path) -> u64 {
    use std::os::unix::fs::MetadataExt;

    use sha2::{Digest, Sha256};

    let metadata = log.metadata().unwrap();
    let created = metadata.created().map_or(0, |time| {
        time.duration_since(std::time::UNIX_EPOCH)
            .unwrap()
            .as_nanos()
    });
    let mut hash = Sha256::new();
    for part in [
        metadata.ino().to_string().as_bytes(),
        &created.to_le_bytes(),
    ] {
        hash.update(b"s");
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    u64::from_be_bytes(hash.finalize()[..8].try_into().unwrap()) >> 16
}

#[cfg(unix)]
#[test]
fn watch_goes_on_from_an_old_state() {
    use crate::support::traffic::{chat, lines};

    let (project, model) = stored();
    let file = "watch/shop/state.json";
    let old = project.json(file)["bookmark"]["files"]
        .as_object()
        .unwrap()
        .keys()
        .next()
        .unwrap()
        .clone();
    project.write(
        file,
        project
            .read(file)
            .replace(&old, &identity(&project.path("log.jsonl")).to_string()),
    );

    let watch = || {
        row(
            &project
                .line("watch suite log.jsonl --once --gold runs/passing --json")
                .exits(0)
                .json(),
            &["judged", "passed", "drafts"],
        )
    };
    assert_eq!(watch(), "3  2  1\n");
    assert!(model.requests().is_empty());

    project.write(
        "log.jsonl",
        project.read("log.jsonl") + &lines([chat("Do you sell cups?", "Yes.")]),
    );
    assert_eq!(watch(), "4  3  1\n");
    assert!(
        model
            .requests()
            .iter()
            .all(|request| request.to_string().contains("Do you sell cups?"))
    );
}
