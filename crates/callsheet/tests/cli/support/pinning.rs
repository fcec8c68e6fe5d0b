//! Turns what the binary prints and writes into text that is the same on every run.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{Project, Ran, repo};

/// The widest line of JSON that is not broken up.
const WIDTH: usize = 200;

/// The JSON keys below which every number or text is a time or a duration.
const TIMED: [&str; 3] = ["started", "seconds", "latency"];

/// Times and durations in text, and what stands for each.
static TIMES: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let patterns = [
        // Progress is printed every few seconds, so a fast machine prints none.
        (
            r"(?m)^\d+/\d+ (trials|calls), \d+ failed, \d+ in error\n",
            "",
        ),
        (
            r"(Latency\W+median )[\d.]+ m?s(, 95th percentile )[\d.]+ m?s",
            "$1[time]$2[time]",
        ),
        (
            r"(Time a trial\W+)[\d.]+ m?s → [\d.]+ m?s( \([^)]*\))?",
            "$1[time] → [time]",
        ),
        // These are the end of a trial's heading, JUnit's attribute and the CSV's `seconds`.
        (r"(?m), [\d.]+ m?s(\)?)$", ", [time]$1"),
        (r#" time="[\d.]+""#, r#" time="[time]""#),
        (r"(,(true|false),\d+,\d*,\d*,)[\d.]+,", "$1[time],"),
    ];
    patterns
        .map(|(pattern, stand_in)| (Regex::new(pattern).unwrap(), stand_in))
        .into()
});

impl Project {
    /// Copies a folder of the repository to `name`.
    pub fn copy(&self, folder: &str, name: &str) {
        for entry in std::fs::read_dir(repo(folder)).unwrap() {
            let file = entry.unwrap().file_name().into_string().unwrap();
            let (from, to) = (format!("{folder}/{file}"), format!("{name}/{file}"));
            if Path::new(&repo(&from)).is_dir() {
                self.copy(&from, &to);
            } else {
                self.write(&to, std::fs::read(repo(&from)).unwrap());
            }
        }
    }

    /// Runs a command whose arguments hold no spaces.
    pub fn line(&self, line: &str) -> Ran {
        let mut command = self.command(&line.split(' ').collect::<Vec<_>>());
        // With no key, the stand-ins for private values differ each time.
        Ran::of(command.env("CALLSHEET_SANITISE_KEY", "5f0c9a7e31b84d26a1c3e8f7049b6d52"))
    }

    /// Runs such a command with `input` on its stdin.
    pub fn answering(&self, line: &str, input: &str) -> Ran {
        self.write("input.txt", input);
        let input = std::fs::File::open(self.path("input.txt")).unwrap();
        Ran::of(
            self.command(&line.split(' ').collect::<Vec<_>>())
                .stdin(input),
        )
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Runs a command, and gives its exit code, stdout and stderr.
    pub fn printed(&self, line: &str) -> String {
        let ran = self.line(line);
        let stdout = if line.contains("--json") {
            laid_out(&ran.json())
        } else {
            ran.stdout
        };
        let (stdout, stderr) = (without_times(stdout), without_times(ran.stderr));
        let mut text = format!(
            "$ callsheet {line}\nexit {}\n--- stdout\n{stdout}",
            ran.code
        );
        if !stderr.is_empty() {
            text += &format!("--- stderr\n{stderr}");
        }
        let scratch = self.path("").canonicalize().unwrap();
        text.replace(scratch.to_str().unwrap(), "[scratch]") + "\n"
    }

    /// The same for several commands in turn.
    pub fn all_printed(&self, lines: &[&str]) -> String {
        lines.iter().map(|line| self.printed(line)).collect()
    }

    /// A run's trials, in the order of their cases, wordings and repeats.
    pub fn sorted_trials(&self, run: &str) -> Vec<Value> {
        let mut trials = self.trials(run);
        trials.sort_by_key(|trial| {
            (
                trial["case"].to_string(),
                trial["variation"].as_u64(),
                trial["repeat"].as_u64(),
            )
        });
        trials
    }
}

fn without_times(mut text: String) -> String {
    for (pattern, stand_in) in TIMES.iter() {
        text = pattern.replace_all(&text, *stand_in).into_owned();
    }
    text
}

/// JSON without its times and durations, with each small part on one line.
pub fn laid_out(value: &Value) -> String {
    let mut value = value.clone();
    hide_times(&mut value, false);
    indented(&value, 0) + "\n"
}

fn hide_times(value: &mut Value, is_timed: bool) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                hide_times(field, is_timed || TIMED.contains(&key.as_str()));
            }
        }
        Value::Array(items) => {
            for item in items {
                hide_times(item, is_timed);
            }
        }
        Value::Number(_) | Value::String(_) if is_timed => *value = "[time]".into(),
        _ => {}
    }
}

fn indented(value: &Value, depth: usize) -> String {
    let (compact, margin) = (value.to_string(), "  ".repeat(depth));
    if compact.len() <= WIDTH {
        return compact;
    }
    let mut lines = Vec::new();
    if let Value::Object(fields) = value {
        for (key, field) in fields {
            lines.push(format!("{margin}  {key:?}: {}", indented(field, depth + 1)));
        }
        return format!("{{\n{}\n{margin}}}", lines.join(",\n"));
    }
    if let Value::Array(items) = value {
        for item in items {
            lines.push(format!("{margin}  {}", indented(item, depth + 1)));
        }
        return format!("[\n{}\n{margin}]", lines.join(",\n"));
    }
    compact
}

/// The named fields of an object on one line, with text unquoted.
pub fn row(object: &Value, keys: &[&str]) -> String {
    let mut cells = Vec::new();
    for key in keys {
        cells.push(
            object[key]
                .as_str()
                .map_or(object[key].to_string(), str::to_owned),
        );
    }
    cells.join("  ") + "\n"
}
