//! Imports a suite's tools from a description that a team already has.

mod imported;
mod mcp_client;
mod openapi;
mod schema;
mod tool_list;

pub use imported::ImportedTools;
pub use mcp_client::list_mcp_tools;

use std::path::Path;

use callsheet_files::input;
use callsheet_files::input::{Problem, Problems};
use serde_json::Value;

use openapi::add_operations;
use tool_list::add_tools;

impl ImportedTools {
    /// Imports the tools that a file describes.
    pub fn read(path: &Path) -> Result<Self, Problems> {
        let name = path.display().to_string();
        let mut problems = Problems::default();
        let document = input::read_document(path, &name, &mut problems, |item| item.value());
        Ok(Self::of(&problems.or_value(document)?, &name)?)
    }

    /// Imports the tools of an OpenAPI document or of a list of tools. `name` is for messages.
    pub fn of(document: &Value, name: &str) -> Result<Self, Problem> {
        let mut imported = Self::default();
        let is_openapi = ["openapi", "swagger"]
            .iter()
            .any(|key| document.get(key).is_some());
        let added = if is_openapi {
            add_operations(document, &mut imported)
        } else {
            add_tools(document, &mut imported)
        };
        added.map_err(|cause| Problem::in_file(name, cause))?;
        if imported.tools.is_empty() {
            return Err(Problem::in_file(name, "no tool is described here").help(
                "give an OpenAPI file, an MCP server's URL or `tools/list` result, or OpenAI tool JSON",
            ));
        }
        Ok(imported)
    }
}
