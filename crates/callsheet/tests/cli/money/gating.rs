//! `gate.tolerances.cost`, and what a change of price does to a baseline.

use serde_json::{Value, json};

use super::{PRICE, agent_file, answer, cases, cost_of, project, steady, tokens};
use crate::judge::prompt;
use crate::support::Project;
use crate::support::model::ScriptedModel;

const GATE: &str = "gate: {tolerances: {cost: 0.2}}";
const DOUBLED: &str = "{input: 4, output: 20}";

/// A suite with a baseline, `base`, whose trials cost $0.003.
fn with_baseline(cases: &str) -> Project {
    let server = steady(tokens(1000, 100));
    let project = project(cases, &agent_file(&server, "m", PRICE));
    project.write("suite.yaml", GATE);
    project.line("run . --repeats 5 --out base").exits(0);
    project
}

#[test]
fn a_rise_is_held_against_the_tolerance() {
    let project = with_baseline(&cases(3, ""));
    for (name, price, usage, code, words) in [
        (
            "m",
            PRICE,
            tokens(1300, 100),
            0,
            "$0.003 → $0.0036 (+20%; 20.0% is allowed)",
        ),
        (
            "m",
            PRICE,
            tokens(1301, 100),
            1,
            "cost rose from $0.003 to $0.003602 a trial",
        ),
        (
            "dear",
            DOUBLED,
            tokens(1000, 100),
            1,
            "cost rose from $0.003 to $0.006",
        ),
        (
            "m",
            DOUBLED,
            tokens(1000, 100),
            0,
            "At its own, the baseline cost $0.003",
        ),
        (
            "m",
            "{input: 0.2, output: 1}",
            tokens(2000, 200),
            1,
            "rose from $0.0003 to $0.0006",
        ),
        (
            "new",
            "",
            tokens(1, 1),
            3,
            "cannot be checked, as `new` has no price",
        ),
        ("m", PRICE, Value::Null, 3, "no count of its tokens"),
    ] {
        let server = steady(usage);
        project.write("agent.yaml", agent_file(&server, name, price));
        project
            .line("run . --baseline base")
            .exits(code)
            .says(words);
    }
}

#[test]
fn a_rise_in_one_case_needs_repeats() {
    let project = with_baseline(&cases(4, ""));
    let server = ScriptedModel::start(|request| {
        let input = if prompt(request) == "C0" {
            50_000
        } else {
            1000
        };
        answer("m", "ok", &tokens(input, 100))
    });
    project.write("agent.yaml", agent_file(&server, "m", PRICE));
    let ran = project.line("run . --baseline base").exits(3);
    ran.says("but chance could explain it").says("--repeats 5");
    project.line("run . --baseline base --repeats 5").exits(1);
    project.write("suite.yaml", "gate: {noise: ignore, tolerances: {cost: 2}}");
    project.line("run . --baseline base").exits(1);
    project.write("suite.yaml", "");
    project
        .line("run . --baseline base")
        .exits(0)
        .says("$0.003 → $0.0275");
}

#[test]
fn a_baseline_from_before_there_were_prices_gets_the_runs() {
    let server = steady(tokens(1000, 100));
    let project = project(&cases(3, ""), &agent_file(&server, "old", ""));
    project.line("run . --out base").exits(0);
    project.write("agent.yaml", agent_file(&server, "new", PRICE));
    project.write("suite.yaml", GATE);
    let ran = project.line("run . --baseline base --out run").exits(3);
    ran.says("`old` has no price in the baseline");
    let table = json!({"old": {"input_cost_per_token": 1e-6, "output_cost_per_token": 5e-6}});
    project.write("table.json", table.to_string());
    let compared = project.line("compare base run --prices table.json --json");
    assert_eq!(compared.exits(1).json()["cost"]["previous"], 0.0015);
    project
        .line("run . --baseline base --prices table.json --out next")
        .exits(1);
    project.line("compare base next").exits(1);
}

#[test]
fn max_cost_is_decided_again_in_the_baseline_at_the_new_price() {
    let limited = "- {id: L, input: L, max_cost: 0.004}\n".to_owned();
    let project = with_baseline(&(limited + &cases(3, "")));
    let server = steady(tokens(1000, 100));
    project.write("agent.yaml", agent_file(&server, "m", DOUBLED));
    let ran = project.line("run . --repeats 5 --baseline base --out run --json");
    let summary = ran.exits(0).json();
    assert_eq!(summary["failed"], 5);
    assert_eq!(summary["comparison"]["newly_failing"], json!([]));
    project.line("run . --repeats 5 --out alone").exits(1);
    project.line("compare base alone").exits(0);

    std::fs::remove_dir_all(project.path("cases")).unwrap();
    project.line("compare base run").exits(0);
    project
        .line("compare base alone")
        .exits(2)
        .says("the prices by which");
}

#[test]
fn a_run_is_resumed_and_merged_at_one_price() {
    let server = steady(tokens(1000, 100));
    for (check, code) in [("", 0), ("max_cost: 1", 2)] {
        let project = project(&cases(20, check), &agent_file(&server, "m", PRICE));
        project.line("run . --max-cost 0.003 --out run").exits(3);
        project.line("run . --partition 1/2 --out one").exits(0);
        project.write("agent.yaml", agent_file(&server, "m", DOUBLED));
        project.line("run . --partition 2/2 --out two").exits(0);
        project.line("run . --resume --out run").exits(code);
        project.line("merge one two --out whole").exits(code);
        if code == 0 {
            assert_eq!(cost_of(&project, "run")["agent"], 0.12);
            assert_eq!(cost_of(&project, "whole")["agent"], 0.06);
        }
    }
}

#[test]
fn a_category_named_cost_keeps_its_tolerance() {
    let project = project(&cases(1, "category: cost"), "command: [echo, ok]");
    project.write("suite.yaml", GATE);
    project.line("run . --out base").exits(0);
    project.line("run . --baseline base").exits(0);
}
