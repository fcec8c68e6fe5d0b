//! An agent that says what it is told to, and a trial's verdict in a few words.

use serde_json::{Value, json};

use super::Project;

/// A command that prints the user's message, so that each case scripts its own output.
pub const ECHO: &str =
    r#"command: [python3, -c, "import json; print(json.loads(input())['message'])"]"#;

/// A file of cases for [`ECHO`]. Each is its id, what the agent is to print, and its other keys.
pub fn echo_cases(cases: &[(&str, Value, Value)]) -> String {
    let mut lines = String::new();
    for (id, output, keys) in cases {
        let mut case = keys.clone();
        case["id"] = json!(id);
        case["input"] = json!(output.as_str().map_or(output.to_string(), str::to_owned));
        lines += &format!("{case}\n");
    }
    lines
}

impl Project {
    pub fn trial(&self, run: &str, case: &str) -> Value {
        let mut trials = self.trials(run).into_iter();
        trials.find(|trial| trial["case"] == case).unwrap()
    }

    /// A line for each trial, such as `A: changes? grounded!`. A failed check has a `!`, an undecided one a `?`.
    pub fn outcomes(&self, run: &str) -> Vec<String> {
        let mut lines = Vec::new();
        for trial in self.trials(run) {
            let mut words = Vec::new();
            for (list, mark) in [("violations", '!'), ("undecided", '?')] {
                for check in trial[list].as_array().into_iter().flatten() {
                    words.push(format!("{}{mark}", check["check"].as_str().unwrap()));
                }
            }
            if words.is_empty() {
                words.push(trial["status"].as_str().unwrap().to_owned());
            }
            lines.push(format!(
                "{}: {}",
                trial["case"].as_str().unwrap(),
                words.join(" ")
            ));
        }
        lines.sort();
        lines
    }
}
