//! `--max-cost`.

use serde_json::Value;

use super::{PRICE, agent_file, cases, cost_of, project, settings, steady, tokens};
use crate::judge::verdict;
use crate::support::model::ScriptedModel;

#[test]
fn a_run_stops_at_its_limit_and_is_resumed_with_a_higher_one() {
    let server = steady(tokens(1000, 100));
    let project = project(&cases(40, ""), &agent_file(&server, "m", PRICE));
    let run = |limit: &str| {
        project.line(&format!(
            "run . --concurrency 32 --resume --out run {limit}"
        ))
    };
    run("--max-cost 0.03")
        .exits(3)
        .says("$0.03 has been spent, and the limit is $0.03")
        .says("--resume --out run");
    assert_eq!(server.requests().len(), 10);
    run("--max-cost 0.03").exits(3);
    assert_eq!(server.requests().len(), 10);
    run("--max-cost 0.05").exits(3);
    assert_eq!(server.requests().len(), 17);
    run("--max-cost 0.12").exits(0);
    assert_eq!(server.requests().len(), 40);
    assert_eq!(cost_of(&project, "run")["total"], 0.12);
}

#[test]
fn an_unknown_cost_never_passes_a_limit() {
    let server = steady(Value::Null);
    let project = project(&cases(9, ""), &agent_file(&server, "m", ""));
    let ran = project.line("run . --max-cost 5").exits(2);
    ran.says("--max-cost cannot be kept, as `m` has no price");
    assert!(server.requests().is_empty());

    project.write("agent.yaml", agent_file(&server, "m", PRICE));
    project
        .line("run . --max-cost 5")
        .exits(3)
        .says("cannot be kept");
    assert_eq!(server.requests().len(), 1);
    project.line("run . --max-cost 5 --case C0").exits(3);

    project.write("agent.yaml", "command: [echo, ok]");
    project
        .line("run . --max-cost 5")
        .exits(3)
        .says("did not report");
    project.line("run . --max-cost 0").exits(2);
}

#[test]
fn what_comes_from_the_cache_is_not_paid_for() {
    let server = steady(tokens(1000, 100));
    let project = project(&cases(5, ""), &agent_file(&server, "m", PRICE));
    project.line("run . --cache").exits(0);
    let ran = project.line("run . --cache --max-cost 0.001").exits(0);
    ran.says("$0.015 (agent $0.015). This run paid $0.00");
}

#[test]
fn a_rescore_counts_only_its_judge() {
    let agent = steady(tokens(1_000_000, 0));
    let judge = ScriptedModel::start(|_| verdict(true));
    let project = project(
        &cases(5, "rubric: [Is polite]"),
        &agent_file(&agent, "m", PRICE),
    );
    project.line("run . --out run").exits(3);
    project.write(
        "judge.yaml",
        settings(&judge, "j", "{input: 1000, output: 0}"),
    );
    let rescore = "rescore run --suite . --judge judge.yaml --resume --out again --max-cost";
    project.line(&format!("{rescore} 0.02")).exits(3);
    assert_eq!(judge.requests().len(), 2);
    project.line(&format!("{rescore} 0.05")).exits(0);
    assert_eq!(cost_of(&project, "again")["paid"], 0.05);
}
