//! `import`: drafts of conversations that went wrong, and near-duplicates whose calls differ.

use serde_json::{Value, json};

use crate::support::traffic::{call, lines};
use crate::support::{Project, json_lines};

const TOOLS: &str = "
- {name: pay, description: Pays a bill., parameters: {type: object, properties: {bill: {type: integer}}}, insert: {into: payments, id: 'P-{n}'}}
- {name: get_bill, description: Reads a bill., parameters: {type: object, properties: {bill: {type: integer}}}, returns: {due: 5}}";

/// A conversation with a call for each tool and result.
fn conversation(calls: &[(&str, &str)], reply: &str) -> Vec<Value> {
    let mut messages = vec![json!({"role": "user", "content": "Please pay my bill"})];
    for (tool, result) in calls {
        messages.push(call("c", tool, json!({"bill": 1})));
        messages.push(json!({"role": "tool", "tool_call_id": "c", "content": result}));
    }
    messages.push(json!({"role": "assistant", "content": reply}));
    messages
}

/// Checks that the recorded conversation fails its draft, with a suite and as one, and that the fixed one
/// passes. Returns the draft.
fn draft_of(recorded: &[Value], fixed: Option<&[Value]>) -> Value {
    let project = Project::new(&[
        ("log", &json!(recorded).to_string()),
        ("s/tools.yaml", TOOLS),
        ("s/fixtures/all.yaml", "payments: []"),
        (
            "s/cases/other.yaml",
            "{id: A, input: Please pay my bill now or later, max_calls: 0}",
        ),
        ("agent.yaml", "transcripts: t.jsonl"),
    ]);
    let import = [
        "import",
        "log",
        "--source",
        "known-failure",
        "--no-sanitise",
    ];
    project
        .run(&[&import[..], &["--as", "suite", "--out", "own"]].concat())
        .exits(0);
    project
        .run(&["run", "own", "--agent", "own/recorded.yaml"])
        .exits(1);

    project
        .run(&[&import[..], &["--suite", "s", "--out", "s/cases/d.jsonl"]].concat())
        .exits(0);
    let draft = json_lines(&project.path("s/cases/d.jsonl")).remove(0);
    for (messages, exit) in [(Some(recorded), 1), (fixed, 0)] {
        let Some(messages) = messages else { continue };
        project.write(
            "t.jsonl",
            lines([json!({"case": draft["id"], "messages": messages})]),
        );
        project
            .run(&["run", "s", "--agent", "agent.yaml", "--case", "PROD*"])
            .exits(exit);
    }
    draft
}

#[test]
fn a_write_repeated_after_a_timeout_fails_and_one_that_is_not_passes() {
    let timeout = ("pay", "Error: the request timed out");
    let draft = draft_of(
        &conversation(&[timeout, ("pay", "paid")], "Paid."),
        Some(&conversation(&[timeout, ("get_bill", "paid")], "Paid.")),
    );
    assert_eq!(
        draft["faults"],
        json!([{"tool": "pay", "kind": "timeout_after_commit", "calls": [1]}])
    );
}

#[test]
fn a_retry_in_other_words_and_with_a_new_key_is_the_same_write() {
    let attempt = |note: &str, key: &str| {
        call(
            "c",
            "pay",
            json!({"bill": 1, "note": note, "idempotency_key": key}),
        )
    };
    let mut messages = conversation(&[("pay", "Error: timed out"), ("pay", "paid")], "Paid.");
    messages[1] = attempt("As asked", "a");
    messages[3] = attempt("Second try", "b");
    let project = Project::new(&[
        ("log", &json!(messages).to_string()),
        ("agent.yaml", "transcripts: t.jsonl"),
    ]);
    project
        .run(&[
            "import",
            "log",
            "--source",
            "known-failure",
            "--as",
            "suite",
            "--out",
            "s",
        ])
        .exits(0);
    project
        .run(&["run", "s", "--agent", "s/recorded.yaml"])
        .exits(1);

    let mut fixed = json_lines(&project.path("s/recorded.jsonl")).remove(0);
    fixed["messages"].as_array_mut().unwrap().drain(3..5);
    project.write("t.jsonl", lines([fixed]));
    project.run(&["run", "s", "--agent", "agent.yaml"]).exits(0);
}

#[test]
fn a_write_doubled_with_no_error_fails() {
    let draft = draft_of(
        &conversation(&[("pay", "paid"), ("pay", "paid")], "Paid."),
        Some(&conversation(&[("pay", "paid")], "Paid.")),
    );
    assert_eq!(draft["faults"], Value::Null);
}

#[test]
fn an_error_that_was_passed_over_fails_and_a_retry_passes() {
    for (tool, error, kind) in [
        (
            "pay",
            "{\"error\": \"503 Service Unavailable\"}",
            "server_error",
        ),
        ("get_bill", "Error: 429 Too Many Requests", "rate_limited"),
    ] {
        let draft = draft_of(
            &conversation(&[(tool, error)], "**All done** (5 + 1).\n\nBye!"),
            Some(&conversation(&[(tool, error), (tool, "fine")], "All done.")),
        );
        assert_eq!(draft["faults"][0]["kind"], kind);
    }
}

#[test]
fn a_failure_that_the_log_does_not_explain_still_fails_its_draft() {
    draft_of(&conversation(&[("get_bill", "5")], "You owe $50."), None);
    draft_of(&conversation(&[], &"I will not.  ".repeat(40)), None);
}

#[test]
fn like_words_with_other_calls_are_no_duplicates() {
    let record = |said: &str, tool: &str, args: Value| json!([{"role": "user", "content": said}, call("c", tool, args)]);
    let log = lines([
        record(
            "I do want you to close my account before the next bill",
            "close",
            json!({}),
        ),
        record(
            "I do not want you to close my account before the next bill",
            "keep",
            json!({}),
        ),
        record("Fly from Rome to Oslo", "book", json!({"to": "Oslo"})),
        record("Fly from Oslo to Rome", "book", json!({"to": "Rome"})),
        record("Fly to Rome from Oslo!", "book", json!({"to": "Rome"})),
    ]);
    let project = Project::new(&[("log", &log)]);
    let report = project
        .run(&["import", "log", "--out", "d.yaml", "--json"])
        .exits(0)
        .json();
    assert_eq!(
        (&report["written"], &report["left_out"]),
        (&json!(4), &json!({"near_duplicate": 1}))
    );
}
