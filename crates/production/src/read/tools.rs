//! Tool definitions, as the providers and the tracing libraries spell them.

use callsheet_core::chat::fields::{list, take, take_text};
use callsheet_core::model::ToolContract;
use callsheet_files::json::unpacked;
use serde_json::Value;

/// The tools in a list, without those that have no name.
pub(super) fn definitions(tools: Value) -> Vec<ToolContract> {
    list(tools).into_iter().filter_map(definition).collect()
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
            &["/function/parameters", "parameters", "input_schema"],
        )),
    })
}
