//! Tells which of a request's tools the provider runs, and whether their calls can be read.

use callsheet_models::observed::Wire;
use serde_json::Value;

use super::api::{items, text};
use super::listener::{OfferedTool, ToolKind};

/// The names of the tools that the provider may run for one request.
#[derive(Default)]
pub(super) struct HostedTools {
    /// Those whose calls a whole response shows.
    pub readable: Vec<String>,
    pub unreadable: Vec<String>,
}

impl HostedTools {
    pub fn of(wire: Wire, offered: &[OfferedTool], request: &Value) -> Self {
        let mut tools = Self::default();
        for tool in offered.iter().filter(|tool| tool.kind == ToolKind::Hosted) {
            if readable_types(wire)
                .iter()
                .any(|start| has_type(tool, start))
            {
                tools.readable.push(tool.name.clone());
            } else {
                tools.unreadable.push(tool.name.clone());
            }
        }
        if wire == Wire::Chat && turns_on_search(request) {
            tools.unreadable.push("web_search".to_owned());
        }
        tools
    }
}

/// The starts of the types of the hosted tools whose calls are read.
fn readable_types(wire: Wire) -> &'static [&'static str] {
    match wire {
        Wire::Chat => &[],
        Wire::Responses => &[
            "web_search",
            "file_search",
            "code_interpreter",
            "image_generation",
            "mcp",
            "shell",
            "tool_search",
        ],
        Wire::Anthropic => &[
            "web_search",
            "web_fetch",
            "code_execution",
            "mcp",
            "tool_search",
            "advisor",
        ],
        Wire::Gemini => &["googleSearch", "codeExecution", "urlContext"],
    }
}

/// Chat Completions has no tool for search. A setting or the model's name turns it on.
fn turns_on_search(request: &Value) -> bool {
    let model = text(&request["model"]);
    let name = model.rsplit('/').next().unwrap_or(model);
    !request["web_search_options"].is_null()
        || request["search_parameters"].is_object() && request["search_parameters"]["mode"] != "off"
        || items(&request["plugins"])
            .iter()
            .any(|plugin| plugin["id"] == "web")
        || name.contains("-search-")
        || name.ends_with(":online")
        || name.starts_with("sonar")
}

/// Gemini takes both `googleSearch` and `google_search`, and the others add a version to a type.
fn has_type(tool: &OfferedTool, start: &str) -> bool {
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    plain(&tool.own_type).starts_with(&plain(start))
}

/// The name under which a hosted tool of this type was offered, or else the type.
pub(super) fn offered_name(offered: &[OfferedTool], own_type: &str) -> String {
    let mut hosted = offered.iter().filter(|tool| tool.kind == ToolKind::Hosted);
    let tool = hosted.find(|tool| has_type(tool, own_type));
    tool.map_or(own_type, |tool| &tool.name).to_owned()
}
