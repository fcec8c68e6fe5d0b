//! Imports a suite's tools from a description that a team already has.

mod from_agent;
mod imported;
mod mcp_client;
mod mcp_server;
mod openapi;
mod schema;
mod tool_list;

pub use imported::ImportedTools;
pub use mcp_client::list_mcp_tools;
pub use mcp_server::McpServer;

use callsheet_files::input::Problem;
use serde_json::Value;

use openapi::add_operations;
use tool_list::add_tools;

impl ImportedTools {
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
