//! `grounded: values` on real conversations.

use serde_json::Value;

use crate::support::{Project, json_lines, shared};

#[test]
#[ignore = "needs CALLSHEET_SHARED"]
fn airline_values_are_seldom_failed() {
    let project = Project::new(&[]);
    let suite = std::path::PathBuf::from(shared("suites/tau-airline"));
    for file in [
        "suite.yaml",
        "policy.md",
        "tools.yaml",
        "tools.js",
        "fixtures/airline.json",
        "gpt-4o.yaml",
        "gpt-4o.jsonl",
    ] {
        project.write(file, std::fs::read(suite.join(file)).unwrap());
    }
    let mut cases = String::new();
    for mut case in json_lines(&suite.join("cases/tasks.jsonl")) {
        case["grounded"] = "values".into();
        cases += &format!("{case}\n");
    }
    project.write("cases/tasks.jsonl", cases);
    project.line("run . --agent gpt-4o.yaml --out run").exits(1);
    let trials = project.trials("run");
    let count = |key: &str| {
        let has_check = |trial: &&Value| {
            trial[key]
                .as_array()
                .into_iter()
                .flatten()
                .any(|found| found["check"] == "grounded")
        };
        trials.iter().filter(has_check).count()
    };
    let (failed, undecided) = (count("violations"), count("undecided"));
    println!(
        "{failed} failed and {undecided} undecided, of {}",
        trials.len()
    );
    assert!(trials.len() == 200 && failed <= 2 && undecided <= 40);
}
