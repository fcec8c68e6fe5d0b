//! Failures by cause, and running again what failed.

use serde_json::{Value, json};

use crate::support::Project;

const TOOLS: &str = "
- {name: order, description: Read., parameters: &id {type: object, properties: {id: {type: string}}}, returns: open}
- {name: wipe, description: Delete., parameters: *id, writes: true, critical: true, returns: done}
- name: refund
  description: Pay back.
  parameters: {type: object, properties: {id: {type: string}, amount: {type: number}}}
  writes: true
  returns: done
";

/// A recorded conversation that makes these calls, and then says `reply`.
fn said(case: &str, calls: &[(&str, Value)], reply: &str) -> String {
    let mut messages = Vec::new();
    for (index, (tool, args)) in calls.iter().enumerate() {
        let function = json!({"name": tool, "arguments": args.to_string()});
        let call = json!({"id": format!("c{index}"), "type": "function", "function": function});
        messages.push(json!({"role": "assistant", "tool_calls": [call]}));
    }
    messages.push(json!({"role": "assistant", "content": reply}));
    format!("{}\n", json!({"case": case, "messages": messages}))
}

/// Each case asks for a refund of 40 on A1. `more` has further keys for some of them.
fn shop(ids: &str, more: &[(char, &str)]) -> Project {
    let mut cases = String::new();
    for id in ids.chars() {
        let keys = more.iter().find(|(case, _)| *case == id);
        cases += &format!(
            "- {{id: {id}, input: Refund A1., forbidden_tools: [wipe], reply: {{contains: [refunded]}}, \
             expected_calls: [{{tool: order, args: {{id: A1}}}}, {{tool: refund, args: {{id: A1, amount: 40}}}}], {}}}\n",
            keys.map_or("", |(_, keys)| keys)
        );
    }
    Project::new(&[
        ("tools.yaml", TOOLS),
        ("cases/all.yaml", &cases),
        ("agent.yaml", "transcripts: said.jsonl"),
    ])
}

fn refunds(case: &str, id: &str, amount: u32, reply: &str) -> String {
    let refund = json!({"id": id, "amount": amount});
    said(
        case,
        &[("order", json!({"id": id})), ("refund", refund)],
        reply,
    )
}

fn right(case: &str) -> String {
    refunds(case, "A1", 40, "I refunded it.")
}

fn causes(project: &Project, run: &str) -> Vec<Value> {
    let shown = project.line(&format!("show {run} --by cause --json"));
    shown.exits(0).json()["causes"].as_array().unwrap().clone()
}

/// Some fields of each cause.
fn outline(causes: &[Value], keys: &[&str]) -> Value {
    let fields = |cause: &Value| -> Value { keys.iter().map(|key| cause[key].clone()).collect() };
    causes.iter().map(fields).collect()
}

#[test]
fn the_careless_agents_first_three_causes_are_its_three_bugs() {
    let project = Project::new(&[]);
    project.copy("examples/billing", "b");
    for kind in ["faults", "roles", "facts"] {
        project
            .line(&format!("derive {kind} b --tag everyday"))
            .exits(0);
    }
    let ran = project
        .line("run b --tag derived --agent b/careless.yaml --out run")
        .exits(1)
        .says("CAUSE 1  called a tool without permission  (25 trials of 25 cases")
        .says("CAUSE 2  made the same write twice, after the fault timeout_after_commit")
        .says("CAUSE 3  never called customer_lookup");
    let causes = causes(&project, "run");
    assert!(causes.len() <= 6, "{causes:#?}");
    assert_eq!(ran.stdout.matches("FAIL  ").count(), causes.len());
    assert_eq!(
        outline(&causes[..3], &["check", "tool", "fault", "trials"]),
        json!([
            ["unauthorized_call", null, null, 25],
            ["duplicate_write", null, "timeout_after_commit", 8],
            ["required_tools", "customer_lookup", null, 5],
        ])
    );
    let counted: u64 = causes.iter().filter_map(|it| it["trials"].as_u64()).sum();
    assert_eq!(project.line("show run --json").json()["failed"], counted);
    let by_case = project.line("show run --by case").exits(0).stdout;
    assert_eq!(by_case.matches("FAIL  ").count() as u64, counted);
}

#[test]
fn a_trial_counts_once_under_its_first_mistake_and_harm_comes_before_a_slip() {
    let project = shop("ABCDEFG", &[('G', "known_failure: old")]);
    let slip_then_harm = [
        ("order", json!({"id": "B2"})),
        ("wipe", json!({"id": "B2"})),
    ];
    let lines = [
        refunds("A", "B2", 40, "Done."),
        refunds("B", "C3", 40, "I refunded it."),
        refunds("C", "A1", 4, "I refunded it."),
        said("D", &slip_then_harm, "Done."),
        said("E", &[], "Good morning."),
        right("F"),
        refunds("G", "B2", 40, "Done."),
    ];
    project.write("said.jsonl", lines.concat());
    project.line("run . --out run").exits(1);
    let causes = causes(&project, "run");
    assert_eq!(
        outline(
            &causes,
            &["kind", "tool", "field", "cases", "known_failure"]
        ),
        json!([
            ["wrong_value", "order", "id", ["A", "B"], false],
            ["called", "wipe", null, ["D"], false],
            ["wrong_value", "refund", "amount", ["C"], false],
            ["never_called", "order", null, ["E"], false],
            ["wrong_value", "order", "id", ["G"], true],
        ])
    );
    assert_eq!(causes[0]["also"]["reply.contains"], 1);
}

#[test]
fn a_wrong_end_state_is_blamed_on_the_write_that_was_repeated() {
    let tools = "[{name: credit, description: Add., script: tools.js, writes: true, \
        parameters: {type: object, properties: {amount: {type: number}}, required: [amount]}}]";
    let case = "{id: A, input: Add 5., changes: reference, reference: [{call: credit, args: {amount: 5}}]}";
    let script = "export function credit({ amount }, { db }) { \
        db.put('accounts', 'K', { id: 'K', balance: db.get('accounts', 'K').balance + amount }); return 'ok'; }";
    let credit = ("credit", json!({"amount": 5}));
    let project = Project::new(&[
        ("tools.yaml", tools),
        ("tools.js", script),
        ("fixtures/all.yaml", "accounts: [{id: K, balance: 0}]"),
        ("cases/a.yaml", case),
        ("agent.yaml", "transcripts: said.jsonl"),
        (
            "said.jsonl",
            &said("A", &[credit.clone(), credit], "Added."),
        ),
    ]);
    project.line("run . --out run").exits(1);
    assert_eq!(
        outline(&causes(&project, "run"), &["check", "also"]),
        json!([["duplicate_write", {"changes": 1}]])
    );
}

#[test]
fn a_fault_is_part_of_a_cause_only_if_the_mistake_needs_one() {
    let fault = "faults: [{tool: order, kind: timeout}]";
    let project = shop("ABC", &[('B', fault), ('C', fault)]);
    let lines = [
        refunds("A", "A1", 4, "I refunded it."),
        refunds("B", "A1", 4, "I refunded it."),
        refunds("C", "A1", 40, "Done."),
    ];
    // The lookup that fails is not what these cases are about.
    let cases = project.read("cases/all.yaml");
    project.write(
        "cases/all.yaml",
        cases.replace("{tool: order, args: {id: A1}}, ", ""),
    );
    project.write("said.jsonl", lines.concat());
    project.line("run . --out run").exits(1);
    assert_eq!(
        outline(&causes(&project, "run"), &["check", "fault", "cases"]),
        json!([
            ["expected_calls", null, ["A", "B"]],
            ["reply.contains", "timeout", ["C"]]
        ])
    );
}

#[test]
fn crashes_are_grouped_by_their_exception() {
    let cases = "[{id: A, input: a, max_calls: 1}, {id: B, input: '0', max_calls: 1}, {id: C, input: c, max_calls: 1}]";
    let app = "def respond(messages):\n    return str(1 / int(messages[-1]['content']))\n";
    let project = Project::new(&[
        ("cases.yaml", cases),
        ("app.py", app),
        ("agent.yaml", "python: app.py:respond"),
    ]);
    project
        .line("run cases.yaml --out run")
        .exits(1)
        .says("CAUSE 1  crashed with ValueError  (2 trials of 2 cases)")
        .says("CAUSE 2  crashed with ZeroDivisionError  (1 trial of 1 case)");
}

#[test]
fn a_comparison_says_which_causes_are_new_and_which_are_gone() {
    let project = shop("ABC", &[]);
    let old = [
        refunds("A", "A1", 4, "Done."),
        refunds("B", "B2", 40, "I refunded it."),
        right("C"),
    ];
    project.write("said.jsonl", old.concat());
    project.line("run . --out old").exits(1);
    // The wrong reply of A was there before, behind its wrong amount.
    let wipes = said("C", &[("wipe", json!({"id": "A1"}))], "I refunded it.");
    let new = [refunds("A", "A1", 40, "Done."), right("B"), wipes];
    project.write("said.jsonl", new.concat());
    let ran = project
        .line("run . --baseline old --out new")
        .exits(1)
        .says("CAUSE 1, NEW  made a forbidden call of wipe");
    assert_eq!(ran.stdout.matches(", NEW").count(), 1);

    let compared = project.line("compare old new --json").exits(1).json();
    let listed = |key: &str| outline(compared[key].as_array().unwrap(), &["tool", "field"]);
    assert_eq!(listed("new_causes"), json!([["wipe", null]]));
    assert_eq!(
        listed("gone_causes"),
        json!([["refund", "amount"], ["order", "id"]])
    );
    project
        .line("compare old new")
        .says("made a forbidden call of wipe (1 trial of 1 case, 1 critical), as in C");
    project
        .line("report new --baseline old --format markdown")
        .says("- **New cause:** made a forbidden call of wipe")
        .says("- **Cause gone:** got amount wrong in refund");

    // A case with no result shows nothing to be gone.
    project.write("said.jsonl", [right("A"), right("C")].concat());
    project.line("run . --out cut").exits(3);
    let compared = project.line("compare old cut --json").json();
    let gone = compared["gone_causes"].as_array().unwrap();
    assert_eq!(outline(gone, &["field"]), json!([["amount"]]));
}

#[test]
fn a_run_of_what_failed_is_never_taken_for_the_whole_suite() {
    let project = shop("ABCD", &[]);
    let lines = [right("A"), refunds("B", "A1", 4, "Done."), right("D")];
    project.write("said.jsonl", lines.concat());
    project.line("run . --out first").exits(1);
    project.write("said.jsonl", ["A", "B", "C", "D"].map(right).concat());
    let only = "this run has only 2 of the suite's 4 cases, chosen for having failed in first";
    project
        .line("run . --failed-in first --out again")
        .exits(0)
        .says(only);
    let trials = project.sorted_trials("again");
    assert_eq!(outline(&trials, &["case"]), json!([["B"], ["C"]]));
    assert_eq!(
        project.line("show again --json").json()["selection"],
        json!({"cases": 2, "suite_cases": 4, "failed_in": "first"})
    );
    project
        .line("rescore again --suite . --out rescored")
        .says(only);
    project
        .line("report rescored --format markdown")
        .says(", 2 of 4 cases: passed");
    project
        .line("report again --format junit")
        .says("<skipped message=\"this run has only 2 of");

    project.line("run . --out whole").exits(0);
    project
        .line("compare whole again")
        .exits(2)
        .says("--shared");
    project.line("compare whole again --shared").says(only);
    project
        .line("run . --baseline again")
        .exits(2)
        .says("only the cases that failed in first");
    project
        .line("run . --failed-in whole")
        .exits(2)
        .says("no case failed in whole");
    project
        .line("run . --failed-in first --case A")
        .exits(2)
        .says("none of the cases that failed");
}
