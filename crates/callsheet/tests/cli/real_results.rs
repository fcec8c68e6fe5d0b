//! Transcripts whose recorded results differ from the world's.

use serde_json::{Value, json};

use crate::support::Project;

const TOOLS: &str = "
- {name: balance, returns: {amount: 100}}
- {name: refund, insert: {into: refunds, id: 'R-{n}'}}
- {name: cancel, delete: {from: refunds, where: {id: R-404}}}
- {name: news, live: true}
";
const CASES: &str = "
- {id: A, input: Hi, grounded: values}
- {id: B, input: Hi, grounded: values}
- {id: C, input: Hi, changes: [{created: refunds}]}
- {id: D, input: Hi, required_tools: [balance]}
- {id: E, input: Hi, required_tools: [cancel], changes: [{deleted: refunds}]}
- {id: F, input: Hi, grounded: values}
- {id: G, input: Hi, expected_handoffs: [billing], changes: []}
- {id: H, input: Hi, changes: [{created: refunds}], faults: [{tool: refund, kind: server_error}]}
";

fn line(case: &str, tool: &str, result: &str, reply: &str) -> Value {
    let call =
        json!({"id": "1", "type": "function", "function": {"name": tool, "arguments": "{}"}});
    json!({"case": case, "messages": [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": result},
        {"role": "assistant", "content": reply},
    ]})
}

/// The outcomes of a run, which a replay must repeat.
fn outcomes(agent: &str) -> Vec<String> {
    let lines = [
        line("A", "balance", r#"{"amount": 742}"#, "You have $742."),
        line("B", "balance", r#"{"amount": 742}"#, "You have $100."),
        line(
            "C",
            "refund",
            r#"{"error": "database is down"}"#,
            "Your refund is done.",
        ),
        line("D", "balance", r#"{"amount": 742}"#, "You have $742."),
        line("E", "cancel", "Cancelled", "It is cancelled."),
        line("F", "news", "INV-7731 is late", "See INV-7731."),
        line(
            "G",
            "transfer_to_billing",
            r#"{"assistant": "Billing"}"#,
            "How can I help?",
        ),
        line("H", "refund", r#"{"id": "R-1"}"#, "Your refund is done."),
    ];
    let project = Project::new(&[
        ("tools.yaml", TOOLS),
        ("cases/cases.yaml", CASES),
        ("agent.yaml", agent),
        (
            "lines.jsonl",
            &lines.map(|line| line.to_string()).join("\n"),
        ),
    ]);
    project.run(&["run", ".", "--out", "run"]);
    project.run(&["run", ".", "--agent", "run", "--out", "replayed"]);
    assert_eq!(project.outcomes("replayed"), project.outcomes("run"));
    project.outcomes("run")
}

#[test]
fn drift_leaves_undecided_only_the_checks_that_it_could_change() {
    assert_eq!(
        outcomes("transcripts: lines.jsonl"),
        [
            "A: grounded?",
            "B: grounded?",
            "C: changes? false_success?",
            "D: passed",
            "E: required_tools? changes? unexpected_write? false_success?",
            "F: passed",
            "G: passed",
            "H: changes? false_success?",
        ]
    );
}

#[test]
fn recorded_results_decide_when_the_agent_file_says_so() {
    assert_eq!(
        outcomes("transcripts: lines.jsonl\nresults: recorded"),
        [
            "A: passed",
            "B: grounded!",
            "C: changes! false_success?",
            "D: passed",
            "E: changes?",
            "F: passed",
            "G: passed",
            "H: passed",
        ]
    );
}
