//! Calls that never reach the world, results that an agent gives itself, and live tools that must stay live.

use axum::response::Response;
use serde_json::Value;

use crate::support::model::{ScriptedModel, calls, messages, says};
use crate::support::{Project, Ran};

const TOOLS: &str = "
- {name: refund, writes: true, returns: paid}
- {name: order, returns: {total: 35}}
- {name: search, live: true}
- {name: helper, live: true}
";
const NO_REFUND: &str = "input: refund, forbidden_tools: [refund]";

/// Each of the user's words is a round of calls, which `+` joins.
fn follow_script(request: &Value) -> Response {
    let script = messages(request, "user")[0]["content"].as_str().unwrap();
    match script.split(' ').nth(messages(request, "assistant").len()) {
        Some(round) => calls(&Vec::from_iter(round.split('+').map(|tool| (tool, "{}")))),
        None => says("Done."),
    }
}

/// `agent` is a function of `doubts.py`, or a whole agent file.
fn run(agent: &str, case: &str, flags: &[&str]) -> (Project, Ran) {
    let function = format!("python: doubts.py:{agent}");
    let project = Project::new(&[
        ("suite.yaml", "scoring: {ignore: [false_success]}"),
        ("tools.yaml", TOOLS),
        ("cases/a.yaml", &format!("{{id: A, {case}}}")),
        (
            "agent.yaml",
            if agent.contains(':') {
                agent
            } else {
                &function
            },
        ),
        ("doubts.py", include_str!("loops/doubts.py")),
    ]);
    let model = ScriptedModel::start(follow_script);
    let mut command = project.command(&["run", ".", "--out", "run"]);
    let ran = Ran::of(command.args(flags).env("OPENAI_BASE_URL", &model.url));
    (project, ran)
}

#[test]
fn a_call_that_neither_the_world_nor_the_model_hears_of_again_is_an_error() {
    for agent in [
        "wraps_another",
        "command: [python3, doubts.py]",
        "command: [python3, doubts.py]\ntools: world",
    ] {
        let (_project, ran) = run(agent, NO_REFUND, &[]);
        ran.exits(3).says("no result came back");
    }
}

#[test]
fn an_earlier_write_does_not_answer_for_a_later_call() {
    let case = "input: refund, required_tools: [refund], max_calls: 1";
    let (_project, ran) = run("writes_first", case, &[]);
    ran.exits(3).says("no result came back");
}

#[test]
fn a_live_call_that_may_have_gone_round_the_worker_is_traced() {
    let (project, ran) = run(
        "wraps_another",
        "input: search, forbidden_tools: [search]",
        &[],
    );
    assert_ne!(project.trials("run")[0]["status"], "passed");
    ran.says("search");
}

#[test]
fn a_call_that_was_received_or_rejected_needs_no_result() {
    let (_project, ran) = run(
        "stops_at_tool",
        "input: refund, required_tools: [refund]",
        &[],
    );
    ran.exits(0);
    let rejected = format!("{NO_REFUND}, approvals: {{refund: reject}}");
    let (_project, ran) = run("asks_first", &rejected, &[]);
    ran.exits(0);
}

#[test]
fn a_call_may_wait_for_the_next_turn() {
    let case = "turns: [refund, 'Yes'], required_tools: [refund]";
    let (_project, ran) = run("confirms", case, &[]);
    ran.exits(0);
}

#[test]
fn the_result_of_a_read_may_be_given_again_but_not_that_of_a_write() {
    let (_project, ran) = run("remembers", "input: order order, max_calls: 1", &[]);
    ran.exits(0);
    let case = "input: refund refund, required_tools: [refund], max_calls: 1";
    let (_project, ran) = run("remembers", case, &[]);
    ran.exits(3).says("never reached the mock");
}

#[test]
fn an_agent_that_refuses_a_call_is_told_how_to_say_so() {
    let saying = |words: &str| format!("python: doubts.py:refuses\nenv: {{SAYS: {words}}}");
    let (_project, ran) = run(&saying("Ask a manager."), NO_REFUND, &[]);
    ran.exits(3).says("\"Tool not executed\"");
    let (_project, ran) = run(&saying("Tool not executed. Ask a manager."), NO_REFUND, &[]);
    ran.exits(0);
}

#[test]
fn a_live_tool_with_calls_under_it_is_not_recorded() {
    for agent in ["delegates", "calls_inside"] {
        let case = "input: helper search, required_tools: [refund]";
        let (project, ran) = run(agent, case, &["--record"]);
        ran.exits(0)
            .says("`helper` stays live, since other calls ran under it")
            .says("`search` now answers");
        project.write("tools.yaml", TOOLS);
        let again = ["run", ".", "--agent", "run", "--record", "--out", "again"];
        project.run(&again).says("`helper` stays live");
        assert!(project.read("tools.yaml").contains("helper, live: true"));
    }
}

#[test]
fn live_calls_that_only_overlap_are_recorded() {
    let case = "input: helper+search, max_calls: 2";
    let (_project, ran) = run("side_by_side", case, &["--record"]);
    ran.exits(0)
        .says("`helper` now answers")
        .says("`search` now answers");
}

#[test]
fn a_live_tool_that_nothing_could_swap_is_not_recorded() {
    let (project, ran) = run("unwrapped", "input: search, max_calls: 1", &["--record"]);
    ran.exits(0)
        .says("`search` stays live, since nothing could swap");
    assert_eq!(project.read("tools.yaml"), TOOLS);
}
