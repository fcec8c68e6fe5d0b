//! Finds the tools that a provider would refuse. One such tool makes it refuse every request.

use callsheet_core::model::{Provider, ToolContract};
use serde::Serialize;
use serde_json::Value;

use crate::tool_names::legal_name;

const MAX_TOOLS_ON_OPENAI: usize = 128;
const MAX_TOOLS_ON_GEMINI: usize = 512;
const MAX_ARGUMENT_NAME_LENGTH: usize = 64;

/// Something about a suite's tools that a provider refuses.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct RefusedTool {
    pub provider: Provider,
    /// `None` if it is about the tools together.
    pub tool: Option<String>,
    /// What is wrong, and how to mend it.
    pub cause: String,
}

/// Lists what this provider's own service is known to refuse about these tools.
pub fn refused_tools(provider: Provider, tools: &[ToolContract]) -> Vec<RefusedTool> {
    let mut refused = Vec::new();
    let mut refuse = |tool: Option<&ToolContract>, cause: String| {
        refused.push(RefusedTool {
            provider,
            tool: tool.map(|tool| tool.name.clone()),
            cause,
        });
    };
    let most = match provider {
        Provider::OpenAi | Provider::Azure => MAX_TOOLS_ON_OPENAI,
        Provider::Gemini => MAX_TOOLS_ON_GEMINI,
        Provider::Anthropic | Provider::Bedrock | Provider::Ollama => usize::MAX,
    };
    if tools.len() > most {
        let count = tools.len();
        refuse(
            None,
            format!("there are {count}, over the limit of {most}: remove some"),
        );
    }
    for tool in tools {
        for cause in causes(provider, tool) {
            refuse(Some(tool), cause);
        }
    }
    refused
}

fn causes(provider: Provider, tool: &ToolContract) -> Vec<String> {
    let schema = &tool.parameters;
    let mut causes = Vec::new();
    match provider {
        Provider::OpenAi | Provider::Azure => {
            let keywords = ["oneOf", "anyOf", "allOf", "enum", "not"];
            add_top_level_keywords(schema, &keywords, &mut causes);
            add_arrays_without_items(schema, "parameters", &mut causes);
        }
        // These are Claude's rules, and most agents on Bedrock use Claude.
        Provider::Anthropic | Provider::Bedrock => {
            add_top_level_keywords(schema, &["oneOf", "anyOf", "allOf"], &mut causes);
            add_argument_names(schema, &mut causes);
        }
        Provider::Gemini => {
            let shown = legal_name(&tool.name);
            if !shown.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
                causes.push("its name must start with a letter or `_`: rename it".to_owned());
            }
        }
        Provider::Ollama => {}
    }
    causes
}

fn add_top_level_keywords(schema: &Value, keywords: &[&str], causes: &mut Vec<String>) {
    for keyword in keywords {
        if schema.get(keyword).is_some() {
            causes.push(format!(
                "`{keyword}` stands at the top of its `parameters`: list the arguments under `properties` alone"
            ));
        }
    }
}

fn add_argument_names(schema: &Value, causes: &mut Vec<String>) {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-');
    for (name, _) in schema["properties"].as_object().into_iter().flatten() {
        if !(1..=MAX_ARGUMENT_NAME_LENGTH).contains(&name.len()) || !name.chars().all(is_allowed) {
            causes.push(format!(
                "the argument `{name}` must be named with 1 to 64 letters, digits, `_`, `.` and `-`: rename it"
            ));
        }
    }
}

/// Looks through a schema and all the schemas in it. `path` is its place in the tool.
fn add_arrays_without_items(schema: &Value, path: &str, causes: &mut Vec<String>) {
    let Value::Object(keywords) = schema else {
        return;
    };
    let is_array = match &schema["type"] {
        Value::Array(types) => types.iter().any(|kind| kind == "array"),
        kind => kind == "array",
    };
    if is_array && !keywords.contains_key("items") {
        causes.push(format!(
            "the array at `{path}` has no `items`: add `items: {{}}` to allow any"
        ));
    }
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties" | "$defs" | "definitions", Value::Object(named)) => {
                for (name, inner) in named {
                    add_arrays_without_items(inner, &format!("{path}.{keyword}.{name}"), causes);
                }
            }
            ("anyOf" | "oneOf" | "allOf" | "prefixItems", Value::Array(listed)) => {
                for (index, inner) in listed.iter().enumerate() {
                    add_arrays_without_items(inner, &format!("{path}.{keyword}.{index}"), causes);
                }
            }
            ("items" | "additionalProperties", inner) => {
                add_arrays_without_items(inner, &format!("{path}.{keyword}"), causes);
            }
            _ => {}
        }
    }
}
