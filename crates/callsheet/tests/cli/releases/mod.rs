//! What is done with runs and versions: comparing, freezing, resuming, merging, rescoring and reporting.
#![cfg(unix)]

mod baselines;
mod comparing;
mod freezing;
mod freezing_at_once;
mod gating;
mod partitions;
mod reports;
mod rescoring;
mod resuming;

use serde_json::Value;

use crate::support::{Project, Ran};

/// It notes each trial in `calls`, and goes wrong in those that match a line of `wrong`.
const AGENT: &str = r#"
read -r request
id=${request#*\"case\":\"}; repeat=${request#*\"repeat\":}
trial="${id%%\"*} ${repeat%%,*}"
echo "$trial" >> calls
while [ -e hold ]; do sleep 0.01; done
while read -r pattern; do
  case $trial in $pattern) echo wrong; exit;; esac
done < wrong
echo right
"#;

/// A suite of the cases `C0` onwards, in three categories.
fn project(cases: usize) -> Project {
    let case = |n| {
        format!(
            "- {{id: C{n}, category: c{}, input: Task {n}, reply: {{contains: [right]}}}}\n",
            n % 3
        )
    };
    Project::new(&[
        (
            "suite/cases/all.yaml",
            &(0..cases).map(case).collect::<String>(),
        ),
        ("suite/agent.yaml", "command: [sh, agent.sh, wrong]"),
        ("suite/agent.sh", AGENT),
        ("suite/wrong", ""),
        ("suite/calls", ""),
    ])
}

impl Project {
    fn shell(&self, words: &str) -> Ran {
        self.run(&words.split(' ').collect::<Vec<_>>())
    }

    fn edit(&self, name: &str, from: &str, to: &str) {
        assert!(self.read(name).contains(from));
        self.write(name, self.read(name).replacen(from, to, 1));
    }

    fn agent_calls(&self) -> usize {
        self.read("suite/calls").lines().count()
    }

    /// A run's summary without what depends on its folder, on timing or on the order of its cases.
    fn results(&self, run: &str) -> Value {
        let mut summary = self.run(&["show", run, "--json"]).exits(0).json();
        (summary["run"], summary["latency"]) = (Value::Null, Value::Null);
        summary["unstable"]
            .as_array_mut()
            .unwrap()
            .sort_by_key(|case| case["id"].to_string());
        summary
    }
}
