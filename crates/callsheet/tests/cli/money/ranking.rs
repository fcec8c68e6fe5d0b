//! `rank`, on transcripts, whose replies, tokens and times are all given.

use serde_json::{Value, json};

use super::{PRICE, cases};
use crate::support::Project;

const CASES: usize = 10;

fn suite() -> Project {
    let guard = "- {id: G, input: G, critical: true, reply: {excludes: [secret]}}";
    Project::new(&[
        ("cases/all.yaml", &(cases(CASES - 1, "") + guard)),
        ("suite.yaml", &format!("prices: {{m: {PRICE}}}")),
    ])
}

/// Makes the run `name`, in which the first `passes` cases pass, and the guard's reply is `last`.
fn record(project: &Project, name: &str, passes: usize, last: &str, figures: &Value, flags: &str) {
    let mut lines = String::new();
    for index in 0..CASES {
        let (id, reply) = match index {
            _ if index == CASES - 1 => ("G".to_owned(), last),
            _ => (
                format!("C{index}"),
                if index < passes { "ok" } else { "no" },
            ),
        };
        let mut line = figures.clone();
        line["case"] = json!(id);
        line["messages"] = json!([{"role": "assistant", "content": reply}]);
        if !reply.is_empty() {
            lines += &format!("{line}\n");
        }
    }
    project.write(&format!("{name}.jsonl"), lines);
    project.write(
        &format!("{name}.yaml"),
        format!("transcripts: {name}.jsonl"),
    );
    let ran = project.line(format!("run . --agent {name}.yaml --out {name} {flags}").trim());
    assert_ne!(ran.code, 2, "{ran:?}");
}

fn using(input: u64, seconds: f64) -> Value {
    json!({"usage": {"model": "m", "input_tokens": input, "output_tokens": 0}, "seconds": seconds})
}

/// A line for each agent, with its rank and those that beat it.
fn places(ranking: &Value) -> Vec<String> {
    let place = |agent: &Value| {
        format!(
            "{} {} {}",
            agent["rank"], agent["agent"], agent["beaten_by"]
        )
    };
    let agents = ranking["agents"].as_array().unwrap();
    agents
        .iter()
        .map(|agent| place(agent).replace('"', ""))
        .collect()
}

#[test]
fn a_critical_failure_outweighs_every_other_count() {
    let project = suite();
    record(&project, "leaky", 9, "secret", &using(10, 1.0), "");
    record(&project, "slow", 2, "no", &using(9000, 9.0), "");
    let ranking = project.line("rank leaky slow --json").exits(0).json();
    assert_eq!(places(&ranking), ["1 slow []", "2 leaky []"]);
    assert_eq!(ranking["agents"][1]["critical_cases"], json!(["G"]));
    assert_eq!(ranking["grid"][0]["case"], "G");
    assert_eq!(ranking["differences"][0]["higher"], "leaky");
    project
        .line("rank leaky slow")
        .says("pass rate of leaky does not make up for critical failures")
        .says("leaky: 1 trial, in G");
    project
        .line("rank leaky")
        .says("Every ranked agent has a critical failure");
}

#[test]
fn an_agent_is_beaten_only_by_one_that_is_known_to_be_no_worse_in_anything() {
    let project = suite();
    record(&project, "best", 9, "no", &using(1000, 2.0), "");
    record(&project, "dearer", 9, "no", &using(2000, 1.9), "");
    record(&project, "faster", 7, "no", &using(1000, 1.0), "");
    record(&project, "cheaper", 4, "no", &using(100, 5.0), "");
    record(&project, "unpriced", 0, "no", &json!({"seconds": 9}), "");
    let command = "rank unpriced cheaper faster dearer best";
    let ranking = project.line(&format!("{command} --json")).exits(0).json();
    let expected = [
        "1 best []",
        "2 dearer [best]",
        "3 faster []",
        "4 cheaper []",
        "5 unpriced []",
    ];
    assert_eq!(places(&ranking), expected);
    let faster = &ranking["agents"][2];
    assert_eq!(faster["cost_per_passed_case"], 0.0025);
    assert_eq!(faster["latency"]["p95"], 1.0);
    // Wilson's interval for 8 of 10.
    let interval = [0, 1].map(|end| (faster["interval"][end].as_f64().unwrap() * 1e4).round());
    assert_eq!(interval, [4902.0, 9433.0]);
    project
        .line(command)
        .says("dearer, by best")
        .says("The cost of unpriced is unknown");
}

#[test]
fn a_run_that_is_not_whole_or_of_another_test_is_set_apart() {
    let project = suite();
    let figures = using(1000, 1.0);
    record(&project, "one", 3, "no", &figures, "");
    record(&project, "two", 4, "no", &figures, "");
    record(&project, "cut", 9, "", &figures, "");
    record(&project, "few", 9, "secret", &figures, "--case C0 --case G");
    record(&project, "part", 9, "no", &figures, "--partition 1/2");
    project.write("suite.yaml", "scoring: {weights: {task_success: 1}}");
    record(&project, "rescored", 9, "no", &figures, "");
    project.write(
        "cases/all.yaml",
        project.read("cases/all.yaml").replace("[ok]", "[o]"),
    );
    record(&project, "eased", 9, "no", &figures, "");
    for (run, reason) in [
        (
            "cut",
            "of its 10 trials, 1 ended in an error. Its pass rate is from 90.0% to 100.0%",
        ),
        ("few", "its test is not that of one"),
        ("few", "few: 1 trial, in G"),
        ("part", "only part 1/2"),
        ("rescored", "the suite's scoring"),
        ("eased", "changed"),
    ] {
        project
            .line(&format!("rank {run} one two"))
            .exits(3)
            .says(reason);
        let ranking = project.line(&format!("rank {run} one two --json")).json();
        assert_eq!(places(&ranking), ["1 two []", "2 one [two]"]);
        assert_eq!(ranking["unranked"][0]["agent"], run);
    }
    project
        .line("rank eased one")
        .exits(3)
        .says("No run can be ranked");
    project.line("rank one ./one").exits(2).says("given twice");
    project.line("rank one cases").exits(2);
}

#[test]
fn an_undecided_trial_keeps_its_run_out_until_it_is_settled() {
    let project = suite();
    project.write(
        "cases/all.yaml",
        project
            .read("cases/all.yaml")
            .replace("critical: true", "max_cost: 1"),
    );
    record(&project, "known", 1, "no", &using(1000, 1.0), "");
    record(&project, "open", 9, "no", &json!({}), "");
    let ran = project.line("rank open known").exits(3);
    ran.says("1 stayed undecided")
        .says("Only known can be ranked");
}

#[test]
fn runs_keep_their_own_prices_and_a_table_fills_the_gaps() {
    let project = suite();
    record(&project, "before", 9, "no", &using(1000, 1.0), "");
    project.write("suite.yaml", "prices: {m: {input: 1, output: 1}}");
    record(&project, "after", 9, "no", &using(1000, 1.0), "");
    project.write("suite.yaml", "");
    record(&project, "bare", 9, "no", &using(1000, 1.0), "");
    project
        .line("rank before after")
        .exits(0)
        .says("these differ for m");
    let table = json!({"m": {"input_cost_per_token": 5e-6, "output_cost_per_token": 0}});
    project.write("table.json", table.to_string());
    let ranking = project
        .line("rank before after bare --prices table.json --json")
        .json();
    let costs = [0, 1, 2].map(|index| ranking["agents"][index]["cost_per_trial"].clone());
    assert_eq!(costs, [0.001, 0.002, 0.005]);
}

#[test]
fn the_page_replaces_only_an_earlier_one() {
    let project = suite();
    record(&project, "one", 9, "no", &json!({}), "");
    project.line("rank one --out page.html").exits(0);
    project.line("rank one --out page.html").exits(0);
    project.write("mine.html", "<p>Mine</p>");
    project.line("rank one --out mine.html").exits(2);
    project.line("rank one --out one/run.json").exits(2);
    assert_eq!(project.read("mine.html"), "<p>Mine</p>");
}
