//! The hosted models that the docs, the examples, the templates and the help name.

use std::path::Path;

use callsheet_core::model_names::{ANTHROPIC, BEDROCK, GEMINI, OPENAI};
use callsheet_files::input::{Problems, files_below};
use regex::Regex;

use crate::support::repo;

const FOLDERS: [&str; 4] = [
    "docs",
    "examples",
    "crates/callsheet/assets",
    "crates/callsheet/src",
];
const FILES: [&str; 2] = ["README.md", "crates/silver/src/init.rs"];

#[test]
fn only_current_models_are_named_and_none_with_a_temperature() {
    let mut paths: Vec<_> = FILES.iter().map(|file| repo(file).into()).collect();
    for folder in FOLDERS {
        let below = files_below(
            Path::new(&repo(folder)),
            Path::new(""),
            &mut Problems::default(),
        );
        paths.extend(below.into_iter().map(|(path, _)| path));
    }
    let model =
        Regex::new(r"\b(\w+\.anthropic\.)?(gpt-\d|o\d-|claude-([a-z]+-)?\d|gemini-\d)[\w.-]*")
            .unwrap();
    let (mut named, mut wrong) = (0, Vec::new());
    for path in paths {
        let shown = path.display().to_string();
        // A recording names the model that made it.
        if shown.ends_with(".jsonl") || shown.contains("node_modules") {
            continue;
        }
        for line in std::fs::read_to_string(&path).unwrap_or_default().lines() {
            for found in model.find_iter(line) {
                let name = found.as_str().trim_end_matches('.');
                let is_file = name.ends_with(".yaml") || name.ends_with(".jsonl");
                let is_current = [OPENAI, ANTHROPIC, GEMINI, BEDROCK].contains(&name);
                named += 1;
                if !is_file && (!is_current || line.contains("temperature")) {
                    wrong.push(format!("{shown}: {line}"));
                }
            }
        }
    }
    assert!(named > 10 && wrong.is_empty(), "{wrong:#?}");
}
