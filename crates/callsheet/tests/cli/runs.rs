//! `run` and `show` on transcripts: the figures and the exit codes.

use serde_json::{Value, json};

use crate::support::Project;

const CASES: &str = "
- {id: A, category: one, tags: [smoke], input: Hi, variations: [Hey], reply: {contains: [yes]}}
- {id: B, category: two, input: Hi, reply: {contains: [yes]}, forbidden_tools: [wipe]}";

fn recorded(lines: &[Value], settings: &str) -> Project {
    Project::new(&[
        (
            "suite.yaml",
            &format!("scoring: {{ignore: [false_success]}}\n{settings}"),
        ),
        ("cases/a.yaml", CASES),
        (
            "tools.yaml",
            "[{name: wipe, writes: true, returns: ok}, {name: echo, returns: $args.n}]",
        ),
        ("agent.yaml", "transcripts: said.jsonl"),
        (
            "said.jsonl",
            &lines
                .iter()
                .map(|line| format!("{line}\n"))
                .collect::<String>(),
        ),
    ])
}

fn said(case: &str, variation: u32, text: &str) -> Value {
    json!({"case": case, "variation": variation, "messages": [{"role": "assistant", "content": text}]})
}

fn call(name: &str, arguments: &str) -> Value {
    json!({"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": name, "arguments": arguments}}]})
}

#[test]
fn rates_are_means_over_cases() {
    let a = [
        said("A", 0, "yes"),
        said("A", 0, "yes"),
        said("A", 0, "no"),
        said("A", 0, "no"),
        said("A", 1, "yes"),
        said("A", 1, "yes"),
    ];
    let project = recorded(
        &[&a[..], &[said("B", 0, "no"), said("B", 0, "no")]].concat(),
        "",
    );
    let summary = project
        .run(&["run", ".", "--out", "run", "--json"])
        .exits(1)
        .json();
    assert_eq!(
        (
            &summary["trials"],
            &summary["passed"],
            &summary["pass_rate"]
        ),
        (&json!(8), &json!(4), &json!(0.375))
    );
    assert!((summary["pass_k"]["2"].as_f64().unwrap() - (1.0 / 6.0 + 1.0) / 4.0).abs() < 1e-12);
    assert_eq!(summary["pass_k"].as_object().unwrap().len(), 2);
    assert_eq!(
        (
            &summary["dimensions"]["tool_selection"]["cases"],
            &summary["dimensions"]["safety"]["cases"]
        ),
        (&json!(1), &json!(2))
    );
    assert_eq!(
        project.run(&["show", "run", "--json"]).exits(0).json(),
        summary
    );
    project
        .run(&["show", "run", "B"])
        .exits(0)
        .says("does not mention \"yes\"");
    project
        .run(&["show", "run", "b"])
        .exits(2)
        .says("did you mean `B`?");
}

#[test]
fn the_exit_code_is_the_verdict() {
    let half = "gate: {min_pass_rate: 0.5}";
    recorded(&[said("A", 0, "yes"), said("B", 0, "yes")], "")
        .run(&["run", "."])
        .exits(0);
    recorded(&[said("A", 0, "yes"), said("B", 0, "no")], half)
        .run(&["run", "."])
        .exits(0);
    recorded(&[said("A", 0, "yes")], "")
        .run(&["run", "."])
        .exits(3)
        .says("no line for this trial");
    recorded(&[said("A", 0, "no")], "")
        .run(&["run", "."])
        .exits(1);
    recorded(&[said("A", 0, "no")], half)
        .run(&["run", "."])
        .exits(3);
    let wiped = json!({"case": "B", "messages": [call("wipe", "{}")]});
    recorded(&[said("A", 0, "yes"), wiped], "gate: {min_pass_rate: 0}")
        .run(&["run", "."])
        .exits(1)
        .says("critical");
    let bad = recorded(&[said("Z", 0, "yes")], "")
        .run(&["run", ".", "--json"])
        .exits(2);
    assert_eq!(bad.json()["problems"][0]["line"], 1);
}

#[test]
fn a_selection_must_select_and_a_run_is_never_overwritten() {
    let project = recorded(&[said("A", 0, "yes"), said("B", 0, "no")], "");
    for flags in [["--case", "A*"], ["--tag", "smoke"], ["--category", "one"]] {
        project.run(&["run", ".", flags[0], flags[1]]).exits(0);
    }
    project
        .run(&["run", ".", "--tag", "smoke", "--tag", "smok"])
        .exits(2)
        .says("did you mean `smoke`?");
    project
        .run(&["run", ".", "--case", "A", "--category", "two"])
        .exits(2);
    project.run(&["run", ".", "--out", "run"]).exits(1);
    project
        .run(&["run", ".", "--out", "run", "--case", "A"])
        .exits(2);
    assert_eq!(project.trials("run").len(), 2);
}

#[test]
fn drift_is_counted_and_changes_no_verdict() {
    let result = |text: &str| json!({"role": "tool", "tool_call_id": "1", "content": text});
    let messages = [
        call("echo", r#"{"n": 1}"#),
        result("1.0"),
        call("echo", r#"{"n": 2}"#),
        result("3"),
        json!({"role": "assistant", "content": "yes"}),
    ];
    let project = recorded(&[json!({"case": "A", "messages": messages})], "");
    assert_eq!(
        project
            .run(&["run", ".", "--case", "A", "--json"])
            .exits(0)
            .json()["drift"],
        1
    );
}

#[test]
fn an_agents_text_cannot_drive_the_terminal() {
    let project = recorded(&[said("A", 0, "\u{1b}[2J\u{202e}gone")], "");
    let (ran, shown) = (
        project.run(&["run", ".", "--out", "run"]),
        project.run(&["show", "run", "A"]),
    );
    for text in [ran.says("gone").stdout, shown.says("gone").stdout] {
        assert!(!text.contains(['\u{1b}', '\u{202e}']), "{text}");
    }
}

#[test]
fn files_from_macos_and_from_a_dataframe_are_read() {
    let cases = "- {id: A, category: caf\u{e9}, input: Hi, variations: [Yo], max_calls: 0}
- {id: B, category: cafe\u{301}, input: Hi, max_calls: 0}";
    let line = |case: &str, variation: &str, content: &str| {
        format!(
            r#"{{"case": "{case}", "variation": {variation}, "messages": [{{"role": "assistant", "content": {content}}}]}}"#
        ) + "\n"
    };
    let said = line("A", "0.0", r#""ok""#) + &line("A", "1.0", r#""ok""#);
    let project = Project::new(&[
        ("cases.yaml", cases),
        ("agent.yaml", "transcripts: said.jsonl"),
    ]);
    project.write("said.jsonl", said.clone() + &line("B", r#""0""#, r#""ok""#));
    project.run(&["run", "cases.yaml"]).exits(0);
    project.write("said.jsonl", said.clone() + &line("B", "0.5", r#""ok""#));
    project
        .run(&["run", "cases.yaml"])
        .exits(2)
        .says("whole number");
    project.write(
        "said.jsonl",
        said + &line("B", "0", r#"[{"type": "tool-call", "toolName": "pay"}]"#),
    );
    project
        .run(&["run", "cases.yaml"])
        .exits(2)
        .says("`tool-call` block");
}
