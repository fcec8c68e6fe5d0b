//! Copies the world of a feature's `suite` into the suite that its tasks are put in, which then stands alone.

use std::path::{Component, Path, PathBuf};

use callsheet_core::suite::Suite;
use callsheet_files::input::{Problems, read_document, read_text, same_name, yaml_value};
use callsheet_files::output::yaml;
use serde_json::{Map, Value, json};

use crate::Result;
use crate::store::{problem, shown};

const POLICY_FILE: &str = "policy.md";
const FIXTURES_FILE: &str = "fixtures/records.json";

/// Prepares the path and text of the tools, their scripts, the fixtures and the policy in `folder`.
pub(crate) fn files(source: &Suite, folder: &Path) -> Result<Vec<(PathBuf, String)>> {
    let mut files = vec![(folder.join(FIXTURES_FILE), fixtures_text(source))];
    if let Some(policy) = source.instructions() {
        files.push((folder.join(POLICY_FILE), policy.to_owned()));
    }
    let Some(tool) = source.setup.tools.values().next() else {
        return Ok(files);
    };
    let tools_file = source.folder.join(&*tool.at.file);
    let mut names = vec![tool.at.file.to_string()];
    for tool in document(&tools_file)?.as_array().into_iter().flatten() {
        let Some(script) = field(tool, "script").and_then(Value::as_str) else {
            continue;
        };
        let is_below = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !Path::new(script).components().all(is_below) {
            let message =
                format!("`{script}` is outside the suite, so it cannot be copied with it");
            return Err(problem(&tools_file, message)
                .help("move it into the suite's folder")
                .into());
        }
        if !names.iter().any(|name| name == script) {
            names.push(script.to_owned());
        }
    }
    for name in names {
        let from = source.folder.join(&name);
        files.push((folder.join(name), read_text(&from, &shown(&from))?));
    }
    Ok(files)
}

/// Writes all the fixtures as one file, so that a record which leaves the source leaves the copy too.
fn fixtures_text(source: &Suite) -> String {
    let fixtures = &source.setup.fixtures;
    let mut collections = Vec::new();
    for name in fixtures.names() {
        let mut lines = Vec::new();
        for (id, record) in fixtures.records(name) {
            lines.push(format!("    {}: {record}", json!(id)));
        }
        collections.push(format!(
            "  {}: {{\n{}\n  }}",
            json!(name),
            lines.join(",\n")
        ));
    }
    format!("{{\n{}\n}}\n", collections.join(",\n"))
}

/// Gives the text of a `suite.yaml` with the source's clock, policy and rules of scoring. The text is
/// left as it is if it has them already.
pub(crate) fn with_settings(source: &Suite, text: String) -> Result<String> {
    let Some(Value::Object(before)) = yaml_value(&text) else {
        return Ok(text);
    };
    let written = written_settings(source)?;
    let mut settings = before.clone();
    settings.insert("clock".to_owned(), source.setup.now.clone());
    let policy = source.instructions().map(|_| json!(POLICY_FILE));
    set(&mut settings, "instructions", policy);
    for key in ["sensitive", "on_denied"] {
        set(&mut settings, key, field(&written, key).cloned());
    }
    // The rest of `scoring` may be tuned in the copy, so only what it lacks is added.
    let scoring = field(&written, "scoring").and_then(Value::as_object);
    for (key, value) in scoring.into_iter().flatten() {
        if let Value::Object(own) = settings.entry("scoring").or_insert(json!({}))
            && !own.keys().any(|other| same_name(other, key))
        {
            own.insert(key.clone(), value.clone());
        }
    }
    Ok(if settings == before {
        text
    } else {
        yaml(&Value::Object(settings))
    })
}

fn set(settings: &mut Map<String, Value>, key: &str, value: Option<Value>) {
    match value {
        Some(value) => settings.insert(key.to_owned(), value),
        None => settings.shift_remove(key),
    };
}

/// Reads the source's `suite.yaml` as it was written, or gives null if it has none.
fn written_settings(source: &Suite) -> Result<Value> {
    for entry in source.folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if ["suite.yaml", "suite.yml", "suite.json"].contains(&name.as_str()) {
            return document(&entry.path());
        }
    }
    Ok(Value::Null)
}

fn document(path: &Path) -> Result<Value> {
    let mut problems = Problems::default();
    let value = read_document(path, &shown(path), &mut problems, |item| item.value());
    problems.or_value(value)
}

/// Finds a key in any of the spellings that a suite's files allow.
fn field<'a>(map: &'a Value, key: &str) -> Option<&'a Value> {
    let mut fields = map.as_object()?.iter();
    fields.find_map(|(own, value)| same_name(own, key).then_some(value))
}
