//! Replaces one tool's `live: true` in the text of `tools.yaml`, and leaves every other byte as it is.

use callsheet_core::suite::Tool;
use callsheet_files::input::{Problem, same_name, yaml_value};
use serde_json::Value;

const LIVE: &str = "live";

/// The text, with `recorded: COLLECTION` in the place of the tool's `live: true`.
///
/// The same words may stand in a comment or a description, so an edit counts only if it reads back as meant.
pub(super) fn with_recorded(text: &str, tool: &Tool, collection: &str) -> Result<String, Problem> {
    let meant = yaml_value(text).and_then(|tools| edited_value(tools, &tool.name, collection));
    let earlier_lines = text
        .split_inclusive('\n')
        .take(tool.at.line.saturating_sub(1));
    let from: usize = earlier_lines.map(str::len).sum();
    let lower_case = text.to_ascii_lowercase();
    for (offset, _) in lower_case[from..].match_indices(LIVE) {
        if let Some(edited) = replaced_at(text, from + offset, collection)
            && meant.is_some()
            && yaml_value(&edited) == meant
        {
            return Ok(edited);
        }
    }
    let message = format!("the `live: true` of `{}` cannot be replaced", tool.name);
    Err(Problem::new(tool.at.clone(), message)
        .help("write it in the tool's own entry, and record again with this run as the agent"))
}

fn edited_value(mut tools: Value, tool: &str, collection: &str) -> Option<Value> {
    let entries = tools
        .as_array_mut()?
        .iter_mut()
        .filter_map(Value::as_object_mut);
    for entry in entries {
        if entry
            .iter()
            .any(|(key, name)| same_name(key, "name") && name == tool)
        {
            entry.retain(|key, _| !same_name(key, LIVE));
            entry.insert("recorded".to_owned(), collection.into());
        }
    }
    Some(tools)
}

/// Replaces the key that starts at `start` and the word after its colon. A quoted key gets a quoted value.
fn replaced_at(text: &str, start: usize, collection: &str) -> Option<String> {
    let after_key = &text[start + LIVE.len()..];
    let (quote, after_colon) = after_key.split_once(':')?;
    let value = after_colon.trim_start();
    let rest = value.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '"');
    if !["", "\"", "'"].contains(&quote.trim()) || rest.len() == value.len() {
        return None;
    }
    let space = &after_colon[..after_colon.len() - value.len()];
    let mark = quote.trim();
    Some(format!(
        "{}recorded{quote}:{space}{mark}{collection}{mark}{rest}",
        &text[..start]
    ))
}
