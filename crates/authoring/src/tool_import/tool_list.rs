//! Reads a list of tools as MCP, OpenAI or Anthropic write it, alone or in the message that carried it.

use callsheet_files::prose::listed;
use serde_json::{Value, json};

use super::from_agent::seems_to_write;
use super::imported::ImportedTools;

pub(super) fn add_tools(document: &Value, imported: &mut ImportedTools) -> Result<(), String> {
    let mut without_hints = Vec::new();
    for (number, entry) in (1..).zip(entries(document)) {
        let tool = entry.get("function").unwrap_or(entry);
        match (tool["name"].as_str(), entry["type"].as_str()) {
            (Some(name), _) => {
                let description = tool["description"].as_str().unwrap_or_default();
                let writes = writes(name, tool);
                if writes && is_mcp(tool) && !has_hints(tool) {
                    without_hints.push(format!("`{name}`"));
                }
                imported.add(
                    name,
                    description,
                    parameters(tool),
                    writes,
                    "no behaviour yet",
                );
            }
            (None, Some(kind)) if kind != "function" => imported
                .notes
                .push(format!("`{kind}` is left out: its provider runs it")),
            (None, _) => return Err(format!("tool {number} has no `name`")),
        }
    }
    if !without_hints.is_empty() {
        imported.notes.push(format!(
            "an MCP tool with no hints may write, so these are marked `writes`; remove that from any that only \
             reads: {}",
            listed(without_hints, ", ")
        ));
    }
    let has_text_at = |path| document.pointer(path).is_some_and(Value::is_string);
    if has_text_at("/result/nextCursor") || has_text_at("/nextCursor") {
        let note = "this is one page of a longer list: give the server's URL to get all of it";
        imported.notes.push(note.to_owned());
    }
    Ok(())
}

/// Finds the list of tools. A document that is one tool counts as a list of one.
fn entries(document: &Value) -> &[Value] {
    for path in ["/result/tools", "/tools", "/functions", ""] {
        if let Some(Value::Array(list)) = document.pointer(path) {
            return list;
        }
    }
    let tool_keys = ["function", "parameters", "inputSchema"];
    if tool_keys.iter().any(|key| document.get(key).is_some()) {
        return std::slice::from_ref(document);
    }
    &[]
}

fn parameters(tool: &Value) -> Value {
    let schemas = ["inputSchema", "parameters", "input_schema"].map(|key| &tool[key]);
    let found = schemas.into_iter().find(|schema| schema.is_object());
    let mut parameters = found.cloned().unwrap_or(json!({}));
    parameters["type"] = json!("object");
    parameters
}

/// By MCP's specification, a tool may have effects unless it says that it only reads. Other formats do not
/// say, so the name decides: a write that is not marked could be made twice and still pass.
fn writes(name: &str, tool: &Value) -> bool {
    if is_mcp(tool) {
        tool["annotations"]["readOnlyHint"] != true
    } else {
        seems_to_write(name)
    }
}

fn is_mcp(tool: &Value) -> bool {
    tool.get("inputSchema").is_some() || tool.get("annotations").is_some()
}

fn has_hints(tool: &Value) -> bool {
    let hints = &tool["annotations"];
    hints["readOnlyHint"].is_boolean() || hints["destructiveHint"].is_boolean()
}
