use std::process::Command;

use serde_json::json;

use crate::support::{Project, Ran};

/// A baseline and a run whose names and replies are awkward in every format.
fn awkward() -> Project {
    let cases = json!([
        {"id": "=A1|<b>", "category": "@team [x](http://a.example)", "input": "Hi", "reply": {"contains": ["right"]}},
        {"id": "B", "category": "plain", "input": "Hi", "reply": {"excludes": ["sorry"]}},
    ]);
    let line =
        |case, reply| json!({"case": case, "messages": [{"role": "assistant", "content": reply}]});
    let project = Project::new(&[
        ("cases.json", &cases.to_string()),
        ("agent.yaml", "transcripts: said.jsonl"),
        (
            "said.jsonl",
            &format!("{}\n{}\n", line("=A1|<b>", "right"), line("B", "right")),
        ),
    ]);
    project.shell("run cases.json --out base").exits(0);
    project.write(
        "said.jsonl",
        line(
            "=A1|<b>",
            "=SUM(1,2) \"]]> ``` \u{0}\u{1b}[31m\u{FFFF}\n</details>",
        )
        .to_string(),
    );
    project.shell("run cases.json --out run").exits(1);
    project
}

fn python(project: &Project, script: &str) -> String {
    Ran::of(
        Command::new("python3")
            .args(["-c", script])
            .current_dir(project.path("")),
    )
    .exits(0)
    .stdout
}

#[test]
fn junit_parses_and_counts_cases_and_the_gate() {
    let project = awkward();
    project
        .shell("report run --baseline base --out report.xml")
        .exits(0);
    let script = "import xml.etree.ElementTree as E; r = E.parse('report.xml').getroot()
print([r.get(key) for key in ('tests', 'failures', 'errors')], r.find('.//failure/..').get('name'))";
    assert_eq!(python(&project, script), "['3', '1', '2'] =A1|<b>\n");
}

#[test]
fn csv_has_a_row_a_trial_and_no_formula() {
    let project = awkward();
    project
        .shell("report run --baseline base --format csv --out report.txt")
        .exits(0);
    let script = "import csv
for row in csv.DictReader(open('report.txt', encoding='utf-8')): print(row['case'], row['status'], row['reply'][:5], row['change'])";
    assert_eq!(
        python(&project, script),
        "'=A1|<b> failed '=SUM newly_failing\nB error  \n"
    );
    project
        .shell("report run --format csv --out run/trials.jsonl")
        .exits(2);
}

#[test]
fn markdown_opens_with_the_verdict_and_keeps_text_as_text() {
    let text = awkward()
        .shell("report run --baseline base --format markdown")
        .exits(0)
        .stdout;
    assert!(text.starts_with("## cases: inconclusive\n"), "{text}");
    let (outside, _) = text.split_once("\n````text\n").unwrap();
    assert!(
        outside.contains(r"=A1\|\<b\>") && !outside.contains("@team") && !outside.contains("://"),
        "{text}"
    );
}

#[test]
fn only_the_page_takes_several_runs_and_only_of_one_suite() {
    let project = awkward();
    project
        .shell("report base run --format csv")
        .exits(2)
        .says("only --format html takes several runs");
    project.write("other.json", project.read("cases.json"));
    project
        .shell("run other.json --out other")
        .exits(1)
        .says("callsheet report other --open");
    project
        .shell("report base other --out page.html")
        .exits(0)
        .says("base is left out, as it is a run of another suite");
    assert!(
        project
            .read("page.html")
            .contains("<title>other: can we ship? No: the gate failed</title>")
    );
}

#[test]
fn a_report_replaces_only_an_empty_file_or_a_report() {
    let project = awkward();
    for (file, mine) in [
        ("cases.csv", "case,input\nA,Hi\n"),
        ("CHANGELOG.md", "## 1\n\nFirst\n"),
        ("other.xml", "<?xml version=\"1.0\"?>\n<testsuites/>\n"),
        ("index.html", "<!doctype html><title>Mine</title>"),
    ] {
        project.write(file, mine);
        project
            .shell(&format!("report run --out {file}"))
            .exits(2)
            .says("left as it is");
        assert_eq!(project.read(file), mine);
        project.write(file, "");
        for flags in ["", " --baseline base", ""] {
            project
                .shell(&format!("report run --out {file}{flags}"))
                .exits(0);
        }
    }
}
