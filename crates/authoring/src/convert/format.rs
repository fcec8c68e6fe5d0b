//! Tells which tool wrote a file, by the keys of its records.

use callsheet_files::input::{Header, Key, Shape, same_name};
use serde_json::Value;

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
pub(super) enum Format {
    #[strum(serialize = "promptfoo")]
    Promptfoo,
    #[strum(serialize = "ADK")]
    Adk,
    DeepEval,
    Ragas,
    LangSmith,
}

/// A table's header names what the user says, or one of promptfoo's assertions.
pub(super) const HEADER: Header = Header {
    is_header: |words| words.iter().any(|word| is_telling_column(word)),
    has_plain_cells: true,
    ..Header::with_key(Key::new("input", Shape::Text))
};

fn is_telling_column(word: &str) -> bool {
    const NAMES: [&str; 5] = ["input", "inputs", "user_input", "question", "scenario"];
    const STARTS: [&str; 3] = ["__expected", "input_", "inputs."];
    // A whole row is one word when it is split at the wrong separator.
    let is_one_column = !word.contains([',', ';', '\t', '|']);
    NAMES.iter().any(|name| same_name(name, word))
        || is_one_column && STARTS.iter().any(|start| word.starts_with(start))
}

impl Format {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn of(name: &str, records: &[(usize, Value)]) -> Option<Self> {
        let keys = || {
            let maps = records.iter().filter_map(|(_, record)| record.as_object());
            maps.flat_map(|map| map.keys())
        };
        let has = |names: &[&str]| keys().any(|key| names.iter().any(|name| same_name(name, key)));
        let has_start = |start: &str| keys().any(|key| key.starts_with(start));

        let has_input = has(&["input", "inputs", "user_input", "question"]);
        let is_promptfoo = has(&["tests", "scenarios", "default_test", "providers", "targets"])
            || has(&["vars", "assert"]);
        // Any other file of queries and references is no conversation, and must not become one.
        let is_test_file = has(&["expected_tool_use"]) || name.ends_with(".test.json");
        let is_adk = has(&["eval_cases"])
            || has(&["name"]) && has(&["data"])
            || has(&["query"]) && is_test_file;

        if is_promptfoo && !has_input || has_start("__expected") {
            Some(Self::Promptfoo)
        } else if is_adk && !has_input {
            Some(Self::Adk)
        } else if has(&["inputs"]) || has_start("inputs.") {
            Some(Self::LangSmith)
        } else if has(&["user_input"])
            || has(&["question"]) && has(&["contexts", "ground_truth", "ground_truths"])
        {
            Some(Self::Ragas)
        } else if has(&["input", "scenario"]) {
            Some(Self::DeepEval)
        } else {
            has_start("input_").then_some(Self::LangSmith)
        }
    }
}
