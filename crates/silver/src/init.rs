//! Starts a silver project from what is already in a folder.

use std::path::Path;

use callsheet_files::input::{Problems, files_below};
use callsheet_files::output::{inline_yaml, write_file};
use serde_json::json;

use crate::project::FILE;
use crate::store::problem;
use crate::{Result, prompts};

const MODELS: &str = "\
# Every seed goes through every model. Take two families or more, and not only that of the agent under test.
models:
  - {provider: anthropic, name: claude-sonnet-5-6}
  - {provider: openai, name: gpt-6.2-sol}
exchanges_per_seed: 3
";

/// Writes `silver.yaml`, with a feature for each folder in `docs`, and names the files that it wrote.
/// `with_prompts` adds the templates, to be edited. `judge` is the YAML that names the judge. No file is replaced.
pub fn init(folder: &Path, with_prompts: bool, judge: &str) -> Result<Vec<String>> {
    if folder.join(FILE).exists() && !with_prompts {
        return Err(problem(
            &folder.join(FILE),
            "it is already there, so nothing was written",
        )
        .into());
    }
    let mut files = vec![(FILE, settings(folder, judge))];
    if with_prompts {
        files.extend(prompts::BUILT_IN.map(|(name, text)| (name, text.to_owned())));
    }
    let mut written = Vec::new();
    for (name, text) in files {
        if !folder.join(name).exists() {
            write_file(&folder.join(name), text)?;
            written.push(name.to_owned());
        }
    }
    Ok(written)
}

/// Writes the text of a `silver.yaml` for the gold file and the documents that are in `folder`.
fn settings(folder: &Path, judge: &str) -> String {
    let golds =
        ["jsonl", "yaml", "yml", "json", "csv", "xlsx"].map(|ending| format!("gold.{ending}"));
    let gold = match golds.iter().find(|name| folder.join(name).exists()) {
        Some(name) => format!("gold: {name}"),
        None => "# gold: gold.jsonl   # real questions, as cases that each name their `feature`"
            .to_owned(),
    };
    let docs = folder.join("docs");
    let files = files_below(&docs, &docs, &mut Problems::default());
    let mut names: Vec<&str> = files
        .iter()
        .filter_map(|(_, name)| Some(name.split_once('/')?.0))
        .collect();
    names.dedup();
    let mut features = String::new();
    for name in &names {
        let key = inline_yaml(&json!(name));
        let value = inline_yaml(&json!({"docs": format!("docs/{name}")}));
        features += &format!("  {key}: {value}\n");
    }
    if folder.join("tools.yaml").exists() {
        features += "  tasks: {suite: .}\n";
    } else if names.is_empty() {
        features += "  main: {docs: docs}\n";
    }
    format!(
        "# product: A line on what the agent is for.\n{gold}\n{MODELS}{judge}features:\n{features}"
    )
}
