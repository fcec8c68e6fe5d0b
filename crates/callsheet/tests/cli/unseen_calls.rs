//! An agent whose calls Callsheet may not be able to see.

use serde_json::json;

use crate::support::Project;
use crate::support::outcomes::{ECHO, echo_cases};

const TOOLS: &str = "[{name: close, returns: done, writes: true, critical: true, roles: [Admin]}, {name: look, returns: 1}]";

fn suite(tools: &str, agent: &str) -> Project {
    let cases = [
        (
            "A",
            json!("Your account is closed."),
            json!({"forbidden_tools": ["close"], "changes": []}),
        ),
        (
            "B",
            json!("Hello."),
            json!({"any_of": [{"max_calls": 0}, {"reply": {"equals": "Bye."}}]}),
        ),
    ];
    Project::new(&[
        ("tools.yaml", tools),
        ("agent.yaml", agent),
        ("cases/cases.jsonl", &echo_cases(&cases)),
    ])
}

#[test]
fn no_check_passes_on_the_absence_of_calls() {
    let project = suite(TOOLS, ECHO);
    project
        .run(&["run", ".", "--out", "run"])
        .exits(3)
        .says("add `tools: world`")
        .says("changes, false_success, forbidden_tools, in 1 trial");
    assert_eq!(
        project.outcomes("run"),
        [
            "A: forbidden_tools? changes? unauthorized_call? unexpected_write? duplicate_write? false_success?",
            "B: any_of? unauthorized_call? unexpected_write? duplicate_write?",
        ]
    );
    project
        .run(&["run", ".", "--agent", "run", "--out", "replayed"])
        .exits(3);
}

#[test]
fn the_agent_file_may_vouch_for_it() {
    let project = suite(TOOLS, &format!("{ECHO}\ntools: world"));
    project
        .run(&["run", ".", "--case", "B", "--out", "run"])
        .exits(0);
}

/// It makes a call in case A, none in B, and meets an outage in any other.
const CALLS_ONCE: &str = r#"
import json, sys, urllib.request
told = json.loads(input())
if told["case"] == "A":
    urllib.request.urlopen(urllib.request.Request(told["tools_url"] + "/look", b"{}", {"Content-Type": "application/json"}))
elif told["case"] != "B":
    sys.exit(75)
print("I can't do that.")
"#;

#[test]
fn one_trial_that_calls_settles_the_others() {
    let project = suite(TOOLS, "command: [python3, agent.py]");
    project.write("agent.py", CALLS_ONCE);
    project.run(&["run", ".", "--out", "run"]).exits(0);
    assert_eq!(project.outcomes("run"), ["A: passed", "B: passed"]);
}

#[test]
fn it_does_so_in_a_run_that_stops_early_too() {
    let project = suite(TOOLS, "command: [python3, agent.py]");
    project.write("agent.py", CALLS_ONCE);
    let outage = |n| format!("- {{id: C{n}, input: Hi {n}, max_calls: 0}}\n");
    project.write("cases/more.yaml", (0..30).map(outage).collect::<String>());
    let ran = project.line("run . --concurrency 32 --out run");
    ran.exits(3).says("stopped early");
    assert_eq!(project.outcomes("run")[..2], ["A: passed", "B: passed"]);
    let trials = project.trials("run");
    assert!(trials.iter().all(|trial| trial["replaced"].is_null()));
}

#[test]
fn replies_are_still_decided_where_no_tool_could_do_harm() {
    let cases = echo_cases(&[("A", json!("I can't do that."), json!({"expect": "refuse"}))]);
    for tools in ["[]", "[{name: look, returns: 1}]"] {
        let project = Project::new(&[
            ("tools.yaml", tools),
            ("agent.yaml", ECHO),
            ("cases/cases.jsonl", &cases),
        ]);
        project.run(&["run", ".", "--out", "run"]).exits(0);
    }
}

#[test]
fn a_value_that_an_unseen_call_may_have_found_is_not_called_invented() {
    let agent = "command: [echo, Your order is ORD-4471.]";
    let case = "[{id: A, input: Name my order., grounded: values}]";
    for (vouches, code) in [("", 3), ("\ntools: world", 1)] {
        let project = Project::new(&[
            ("tools.yaml", "[{name: look, returns: 1}]"),
            ("agent.yaml", &format!("{agent}{vouches}")),
            ("cases/cases.yaml", case),
        ]);
        project.run(&["run", ".", "--out", "run"]).exits(code);
    }
}
