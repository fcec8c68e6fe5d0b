//! Tool definitions, as the providers and the tracing libraries spell them.

use callsheet_core::chat::fields::{list, take, take_text};
use callsheet_core::model::ToolContract;
use serde_json::Value;

use super::json::unpacked;

/// The tools in a list, without those that have no name.
pub(super) fn definitions(tools: Value) -> Vec<ToolContract> {
    let mut found = Vec::new();
    for mut tool in list(tools) {
        // Gemini has all the functions in one tool.
        match take(
            &mut tool,
            &["functionDeclarations", "function_declarations"],
        ) {
            Value::Array(functions) => found.extend(functions.into_iter().filter_map(definition)),
            _ => found.extend(definition(tool)),
        }
    }
    found
}

/// Whether a message with a tool's role holds the tool's definition, and not a result.
pub(super) fn is_listed_definition(message: &Value) -> bool {
    let content = &message["content"];
    let has_schema = ["parameters", "input_schema", "toolSpec", "function"]
        .iter()
        .any(|key| content[key].is_object());
    message.as_object().is_some_and(|fields| fields.len() == 2) && has_schema
}

fn definition(mut tool: Value) -> Option<ToolContract> {
    // OpenInference's own attributes come before what the provider's definition says.
    let name = take_text(&mut tool, &["/tool/name"]);
    let description = take_text(&mut tool, &["/tool/description"]);
    if let schema @ (Value::Object(_) | Value::String(_)) = take(&mut tool, &["/tool/json_schema"])
    {
        tool = schema;
    }
    tool = unpacked(tool);
    if let bedrock @ Value::Object(_) = take(&mut tool, &["toolSpec"]) {
        tool = bedrock;
    }
    if tool["type"] == "object" {
        tool = Value::from_iter([("parameters", tool)]);
    }
    Some(ToolContract {
        name: name.or_else(|| take_text(&mut tool, &["/function/name", "name"]))?,
        description: description
            .or_else(|| take_text(&mut tool, &["/function/description", "description"]))
            .unwrap_or_default(),
        parameters: unpacked(take(
            &mut tool,
            &[
                "/function/parameters",
                "parameters",
                "input_schema",
                "/inputSchema/json",
                "inputSchema",
            ],
        )),
    })
}
