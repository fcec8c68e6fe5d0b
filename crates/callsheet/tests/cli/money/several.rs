//! Several agents or settings in one command.

use serde_json::{Value, json};

use super::{PRICE, agent_file, answer, cases, project, steady, tokens};
use crate::judge::prompt;
use crate::support::model::ScriptedModel;

fn column(ranking: &Value, key: &str) -> Value {
    let agents = ranking["agents"].as_array().unwrap();
    agents.iter().map(|agent| agent[key].clone()).collect()
}

/// | Model | A call, in millionths of a dollar | 20 calls | Passes | A passed case |
/// |---|---|--:|--:|--:|
/// | large | 1,200 × 5 + 800 × 0.5 + 300 × 25 = 13,900 | $0.278 | 20 | $0.0139 |
/// | small | 1,000 × 0.2 + 100 × 1 = 300 | $0.006 | 16 | $0.000375 |
/// | old | 1,500 × 10 + 200 × 30 = 21,000 | $0.42 | 10 | $0.042 |
#[test]
fn one_command_compares_three_priced_models() {
    let server = ScriptedModel::start(|request| {
        let name = request["model"].as_str().unwrap();
        let mut cached = tokens(2000, 300);
        cached["prompt_tokens_details"] = json!({"cached_tokens": 800});
        let (passes, usage) = match name {
            "large" => (20, cached),
            "small" => (16, tokens(1000, 100)),
            _ => (10, tokens(1500, 200)),
        };
        let case: u32 = prompt(request)[1..].parse().unwrap();
        answer(name, if case < passes { "ok" } else { "no" }, &usage)
    });
    let project = project(&cases(20, ""), &agent_file(&server, "old", ""));
    let prices = "prices:
  large: {input: 5, output: 25, cached_input: 0.5}
  small: {input: 0.2, output: 1}
  old: {input: 10, output: 30}";
    project.write("suite.yaml", prices);
    let ran = project.line("run . --set model=old,small,large --out all --json");
    let ranking = ran.exits(1).json();
    assert_eq!(server.requests().len(), 60);
    let names = json!(["agent model=large", "agent model=small", "agent model=old"]);
    assert_eq!(column(&ranking, "agent"), names);
    assert_eq!(column(&ranking, "pass_rate"), json!([1.0, 0.8, 0.5]));
    assert_eq!(
        column(&ranking, "cost_per_passed_case"),
        json!([0.0139, 0.000375, 0.042])
    );
    let totals = [0, 1, 2].map(|run| ranking["runs"][run]["cost"]["agent"].clone());
    assert_eq!(totals, [0.42, 0.006, 0.278]);

    // With one trial a case, the test is the sign test: 2 × 0.5 to the power of the cases that differ.
    let pairs = ranking["differences"].as_array().unwrap();
    let p_values: Vec<f64> = pairs
        .iter()
        .map(|pair| pair["p_value"].as_f64().unwrap())
        .collect();
    assert_eq!(p_values, [2.0 / 16.0, 2.0 / 1024.0, 2.0 / 64.0]);
    // The last would be significant by itself, but two pairs could reach 5%, and so share it.
    assert_eq!(pairs[0]["p_needed"], 0.025);
    let findings: Vec<&Value> = pairs.iter().map(|pair| &pair["significant"]).collect();
    assert_eq!(findings, [false, true, false]);
    assert_eq!(ranking["grid"].as_array().unwrap().len(), 10);

    let again = project.line("rank all --json").exits(0).json();
    assert_eq!(again["agents"], ranking["agents"]);
    project
        .line("rank all")
        .says("agent model=large ranks first")
        .says("cannot be told from that of agent model=small on these trials")
        .says("$0.000375");
}

#[test]
fn every_combination_gets_a_run_and_another_model_loses_the_files_price() {
    let server = steady(tokens(1000, 100));
    let project = project(&cases(1, ""), &agent_file(&server, "m", PRICE));
    let ran = project.line("run . --set model.name=m,other --set temperature=0,0.5 --json");
    let ranking = ran.exits(0).json();
    let asked = server.requests();
    let sent = asked
        .iter()
        .map(|request| format!("{} {}", request["model"], request["temperature"]));
    assert_eq!(
        sent.collect::<Vec<_>>(),
        [
            r#""m" 0.0"#,
            r#""m" 0.5"#,
            r#""other" 0.0"#,
            r#""other" 0.5"#
        ]
    );
    assert_eq!(
        column(&ranking, "cost_per_trial"),
        json!([0.003, 0.003, null, null])
    );
    assert_eq!(column(&ranking, "rank"), json!([1, 1, 3, 3]));
    assert_eq!(column(&ranking, "beaten_by")[3], json!([]));

    project.line("run . --set temperature=1 --out one").exits(0);
    assert_eq!(project.json("one/run.json")["agent"], "agent temperature=1");
}

#[test]
fn a_variable_is_set_as_it_was_typed_and_a_key_stays_out_of_the_names() {
    let agent = "command: [printenv, MODEL]\nenv: {MODEL: none}\nversions: {model: none}";
    let project = project(&cases(1, ""), agent);
    let secret = "API_KEY=made-up-key-0123456789abcdef";
    let ran = project.run(&[
        "run",
        ".",
        "--set",
        r"MODEL=ok\, 1.10,007",
        "--set",
        secret,
        "--json",
    ]);
    assert!(!format!("{ran:?}").contains("0123456789abcdef"), "{ran:?}");
    let ranking = ran.exits(1).json();
    assert_eq!(column(&ranking, "model"), json!([null, null]));
    for (index, value) in ["ok, 1.10", "007"].into_iter().enumerate() {
        let run = ranking["runs"][index]["run"].as_str().unwrap();
        assert_eq!(project.trials(run)[0]["trace"][1]["text"], value);
    }
}

#[test]
fn the_runs_share_one_limit_and_are_resumed_together() {
    let server = steady(tokens(1000, 100));
    let project = project(&cases(4, ""), &agent_file(&server, "a", PRICE));
    project.write("b/agent.yaml", agent_file(&server, "b", PRICE));
    project.write("c.yaml", agent_file(&server, "c", PRICE));
    let command = "run . --agent agent.yaml --agent b/agent.yaml --agent c.yaml --out all";
    project
        .line(&format!("{command} --max-cost 0.018"))
        .exits(3)
        .says("of its 4 trials, 2 did not run")
        .says("Only agent (all/agent) can be ranked")
        .says("--resume --out all");
    assert_eq!(server.requests().len(), 6);
    project
        .line(command)
        .exits(2)
        .says("finish it with --resume");
    project
        .line(&format!("{command} --resume --max-cost 0.036"))
        .exits(0);
    assert_eq!(server.requests().len(), 12);
}

#[test]
fn what_a_later_run_has_paid_counts_before_an_earlier_one_goes_on() {
    let server = steady(tokens(1000, 100));
    let project = project(&cases(4, ""), &agent_file(&server, "a", PRICE));
    project.write("late.yaml", agent_file(&server, "b", PRICE));
    project
        .line("run . --agent late.yaml --out all/late")
        .exits(0);
    let both = "run . --agent agent.yaml --agent late.yaml --out all --resume --max-cost 0.015";
    project.line(both).exits(3);
    assert_eq!(server.requests().len(), 5);
}

#[test]
fn a_mistake_in_any_agent_is_found_before_a_call() {
    let server = steady(tokens(1000, 100));
    let project = project(&cases(1, ""), &agent_file(&server, "m", PRICE));
    let five = "1,2,3,4,5";
    for (flags, message) in [
        ("--agent agent.yaml --agent lost.yaml", "no such agent file"),
        ("--set temperature=0,9", "must be a number from 0 to 2"),
        ("--set model.temprature=0,1", "did you mean `temperature`"),
        ("--set model.name.first=a,b", "cannot be set"),
        ("--set model=m,other --max-cost 1", "`other` has no price"),
        ("--set model=a,,b", "no empty part"),
        ("--set model=a --set model.name=b", "twice"),
        ("--agent reference --set model=a", "changes an agent file"),
        ("--set model=a,b --partition 1/2", "are for one agent"),
        (
            &format!("--set A={five} --set B={five} --set C={five}"),
            "125 runs",
        ),
    ] {
        project
            .line(&format!("run . {flags}"))
            .exits(2)
            .says(message);
    }
    assert!(server.requests().is_empty() && !project.path("runs").exists());
}
