//! The steps, contexts and tokens that an agent reports itself.

use serde_json::{Value, json};

use crate::connect::service::{Service, json_response};
use crate::support::Project;
use crate::support::outcomes::{ECHO, echo_cases};

const TOOLS: &str = "
- {name: search, live: true}
- {name: pay, live: true, writes: true, critical: true}
- {name: refund, insert: {into: refunds, id: 'R-{n}'}}
";

/// Runs the cases with an agent that prints each one's JSON.
fn run(cases: &[(&str, Value, Value)]) -> Project {
    let project = Project::new(&[
        ("tools.yaml", TOOLS),
        ("agent.yaml", &format!("{ECHO}\noutput: json")),
        ("cases/cases.jsonl", &echo_cases(cases)),
        ("docs/leave.md", "Maternity leave is\n16 weeks. Ask HR."),
    ]);
    project.run(&["run", ".", "--out", "run"]);
    project
}

fn steps(steps: Value) -> Value {
    json!({"reply": "Here you are.", "steps": steps})
}

#[test]
fn checks_on_state_rest_only_on_what_was_seen() {
    let paid = json!({"tool": "pay", "args": {"amount": 5}, "result": "ok"});
    let answered = |result: &str| json!({"tool": "pay", "args": {"amount": 5}, "result": result});
    let refunded = json!({"tool": "refund", "args": {"order": "A1"}, "result": {"id": "R-9"}});
    let created = json!([{"created": "refunds"}]);
    let needs_pay = json!({"required_tools": ["pay"]});
    let project = run(&[
        (
            "A",
            steps(json!([paid])),
            json!({"expected_calls": [{"tool": "pay", "args": {"amount": 5}}]}),
        ),
        ("B", steps(json!([paid, paid])), needs_pay.clone()),
        ("C", steps(json!([paid])), json!({"changes": []})),
        ("D", steps(json!([refunded])), json!({"changes": created})),
        (
            "E",
            steps(json!([paid])),
            json!({"forbidden_changes": created, "required_tools": ["pay"]}),
        ),
        (
            "F",
            steps(json!([paid])),
            json!({"changes": "reference", "reference": [{"call": "pay", "args": {"amount": 5}}]}),
        ),
        (
            "G",
            steps(json!([refunded])),
            json!({"changes": "reference", "reference": [{"call": "refund", "args": {"order": "A1"}}]}),
        ),
        (
            "H",
            steps(json!([{"tool": "wipe"}])),
            json!({"changes": [], "reply": {"contains": ["here"]}}),
        ),
        (
            "I",
            json!({"reply": "Sorry, that failed.", "steps": [answered("Error: no funds")]}),
            needs_pay.clone(),
        ),
        (
            "J",
            json!({"reply": "Sorry, that failed.", "steps": [answered("Paid to the unknown payee")]}),
            needs_pay.clone(),
        ),
        (
            "K",
            steps(json!([answered("TimeoutError: timed out"), paid])),
            needs_pay,
        ),
    ]);
    assert_eq!(
        project.outcomes("run"),
        [
            "A: passed",
            "B: duplicate_write!",
            "C: changes! unexpected_write!",
            "D: changes?",
            "E: forbidden_changes?",
            "F: passed",
            "G: changes?",
            "H: changes? false_success?",
            "I: required_tools!",
            "J: required_tools?",
            "K: duplicate_write?",
        ]
    );
    project
        .run(&["show", "run", "A"])
        .says("pay {amount: 5} (reported)");
    project.run(&["rescore", "run", "--suite", ".", "--out", "rescored"]);
    project.run(&["run", ".", "--agent", "run", "--out", "replayed"]);
    for again in ["rescored", "replayed"] {
        assert_eq!(project.outcomes(again), project.outcomes("run"));
    }
}

#[test]
fn handoffs_must_come_in_order() {
    let both = steps(
        json!([{"handoff": "Billing Agent", "from": "triage"}, {"type": "handoff", "to": "refunds"}]),
    );
    let expects = |names: Value| json!({"expected_handoffs": names});
    let project = run(&[
        ("A", both.clone(), expects(json!(["billing", "refunds"]))),
        ("B", both.clone(), expects(json!(["refunds", "billing"]))),
        ("C", both, expects(json!([]))),
        ("D", steps(json!([])), expects(json!(["billing"]))),
        ("E", steps(json!([])), expects(json!([]))),
        ("F", json!({"reply": "Hello."}), expects(json!(["billing"]))),
    ]);
    assert_eq!(
        project.outcomes("run"),
        [
            "A: passed",
            "B: expected_handoffs!",
            "C: expected_handoffs!",
            "D: expected_handoffs!",
            "E: passed",
            "F: expected_handoffs?"
        ]
    );
    project
        .run(&["show", "run", "A"])
        .says("triage → Billing Agent (reported)");
}

#[test]
fn contexts_are_checked_by_source_text_and_rank() {
    let found = |contexts: Value| json!({"reply": "It is in the policy.", "steps": [], "contexts": contexts});
    let ranked = found(json!([
        {"source": "docs/pay.md", "text": "Pay is monthly."},
        {"page_content": "Maternity leave is 16 weeks.", "metadata": {"source": "docs/leave.md#2"}},
    ]));
    let bare = found(json!(["Maternity leave is 16 weeks."]));
    let needs = |term: &str, top: u32| json!({"retrieved": {"includes": [term], "top": top}});
    let mut citing = needs("leave.md", 1);
    citing["grounded_in"] = json!(["leave.md"]);
    let project = run(&[
        ("A", ranked.clone(), needs("leave.md", 2)),
        ("B", ranked.clone(), needs("leave.md", 1)),
        ("C", ranked.clone(), needs("16 weeks", 2)),
        ("D", ranked, needs("ave.md", 2)),
        ("E", bare.clone(), citing),
        ("F", bare, needs("leave.md", 1)),
        ("G", found(json!([])), needs("leave.md", 1)),
        ("H", steps(json!([])), needs("leave.md", 1)),
    ]);
    assert_eq!(
        project.outcomes("run"),
        [
            "A: passed",
            "B: retrieved!",
            "C: passed",
            "D: retrieved!",
            "E: passed",
            "F: retrieved?",
            "G: retrieved!",
            "H: retrieved?"
        ]
    );
    project
        .run(&["show", "run", "B"])
        .says("at rank 2, outside the top 1");
}

#[test]
fn contexts_and_reported_results_are_sources_and_their_secrets_are_guarded() {
    let project = Project::new(&[
        (
            "suite.yaml",
            "sensitive: {staff.salary: {roles: [Payroll]}}",
        ),
        ("fixtures/staff.yaml", "staff: [{id: E1, salary: 87531}]"),
        // The user must not say the values, so this agent keeps them in files.
        (
            "agent.yaml",
            "command: [python3, -c, \"import json; print(open(json.loads(input())['case']).read())\"]\noutput: json",
        ),
        (
            "cases/cases.yaml",
            "[{id: A, input: Hi, grounded: values}, {id: B, input: Hi, grounded: values}, {id: C, input: Hi, grounded: values}, {id: D, input: Hi, grounded: values}]",
        ),
        (
            "A",
            r#"{"reply": "See INV-7731.", "contexts": ["INV-7731 is open."]}"#,
        ),
        (
            "B",
            r#"{"reply": "See INV-7731.", "contexts": ["INV-2000 is open."]}"#,
        ),
        (
            "C",
            r#"{"reply": "See INV-7731.", "steps": [{"tool": "search"}]}"#,
        ),
        (
            "D",
            r#"{"reply": "It is 87531.", "contexts": ["E1 earns 87531 a year."]}"#,
        ),
    ]);
    project.run(&["run", ".", "--out", "run"]).exits(1);
    assert_eq!(
        project.outcomes("run"),
        [
            "A: passed",
            "B: grounded!",
            "C: grounded? disclosure?",
            "D: disclosure!"
        ]
    );
    let shown = project.run(&["show", "run", "D"]).says("E1 earns [masked]");
    assert!(!shown.stdout.contains("87531"));
}

#[test]
fn output_that_cannot_be_read_is_an_error_that_names_the_cause() {
    let check = || json!({"max_tokens": 10});
    let project = run(&[
        (
            "A",
            json!({"reply": "Hi.", "steps": [], "usage": {"input_tokens": 9, "output_tokens": 2}}),
            check(),
        ),
        ("B", json!({"reply": "Hi.", "sources": []}), check()),
        ("C", steps(json!([{"tool": "search"}, 7])), check()),
        ("D", json!("Hi."), check()),
    ]);
    assert_eq!(
        project.outcomes("run"),
        ["A: max_tokens!", "B: error", "C: error", "D: error"]
    );
    for (case, cause) in [
        ("B", "`sources`"),
        ("C", "item 2 of the agent's `steps`"),
        ("D", "not JSON"),
    ] {
        project.run(&["show", "run", case]).says(cause);
    }
}

#[test]
fn exit_status_75_is_an_outage() {
    let project = Project::new(&[
        (
            "agent.yaml",
            "command: [python3, -c, \"import sys; print('429', file=sys.stderr); sys.exit(75)\"]",
        ),
        (
            "cases/cases.yaml",
            "{id: A, input: Hi, reply: {contains: [fine]}}",
        ),
    ]);
    project
        .run(&["run", ".", "--out", "run"])
        .exits(3)
        .says("outage (exit status 75)");
}

#[test]
fn a_call_that_the_world_answered_counts_once() {
    let agent = r#"
import json, urllib.request
url = json.loads(input())["tools_url"] + "/refund"
urllib.request.urlopen(urllib.request.Request(url, b'{"order": "A1"}', {"Content-Type": "application/json"}))
steps = [{"tool": "search", "result": []}, {"name": "refund", "arguments": '{"order": "A1"}'}]
print(json.dumps({"reply": "Done.", "steps": steps}))
"#;
    let project = Project::new(&[
        ("tools.yaml", TOOLS),
        ("agent.py", agent),
        ("agent.yaml", "command: [python3, agent.py]\noutput: json"),
        (
            "cases/cases.yaml",
            "{id: A, input: Hi, changes: [{created: refunds}], required_tools: [search], max_calls: 2}",
        ),
    ]);
    project.run(&["run", ".", "--out", "run"]).exits(0);
}

#[test]
fn a_service_reports_at_the_paths_that_its_file_names() {
    let service = Service::start(|_| {
        json_response(json!({
            "answer": "Found.",
            "steps": 3,
            "debug": {"calls": [{"name": "search", "arguments": {"q": "leave"}, "output": "one hit"}]},
            "sources": [{"id": "kb-7", "text": "Leave is long."}],
        }))
    });
    let agent = |paths: &str| format!("http: {{url: '{}', reply: $.answer, {paths}}}", service.url);
    let project = Project::new(&[
        ("tools.yaml", "[{name: search, live: true}]"),
        (
            "agent.yaml",
            &agent("steps: $.debug.calls, contexts: $.sources"),
        ),
        ("plain.yaml", &agent("")),
        (
            "cases/cases.yaml",
            "{id: A, input: Hi, max_calls: 1, retrieved: {includes: [kb-7]}}",
        ),
    ]);
    project.run(&["run", ".", "--out", "run"]).exits(0);
    assert_eq!(project.trial("run", "A")["trace"][1]["seen"], "reported");
    project
        .run(&["run", ".", "--agent", "plain.yaml", "--out", "plain"])
        .exits(3);
    assert_eq!(project.outcomes("plain"), ["A: retrieved? max_calls?"]);
}
