//! Makes entries for the tools that an agent offers its model, which say nothing of their effects.

use callsheet_core::model::ToolContract;
use serde_json::{Value, json};

use super::imported::ImportedTools;

/// A tool is taken to write unless its name has one of these, and no word that joins it to another verb.
const READING_WORDS: [&str; 28] = [
    "browse",
    "calculate",
    "check",
    "compare",
    "count",
    "describe",
    "details",
    "display",
    "estimate",
    "faq",
    "fetch",
    "find",
    "get",
    "info",
    "inspect",
    "list",
    "look",
    "lookup",
    "query",
    "read",
    "retrieve",
    "search",
    "show",
    "status",
    "think",
    "validate",
    "view",
    "weather",
];
/// `update_status`, `check_in` and `get_or_create` have a reading word, and write.
const WRITING_WORDS: [&str; 22] = [
    "add", "and", "cancel", "change", "clear", "create", "delete", "deposit", "edit", "execute",
    "in", "mark", "modify", "or", "out", "post", "remove", "run", "save", "send", "set", "update",
];

impl ImportedTools {
    /// A write gets a result that lets a case run at once. What a read returns, only the user can say.
    pub fn of_agent(tools: &[ToolContract]) -> Self {
        let mut imported = Self::default();
        for tool in tools {
            let mut parameters = match &tool.parameters {
                schema @ Value::Object(_) => schema.clone(),
                _ => json!({}),
            };
            make_standard(&mut parameters);
            parameters["type"] = json!("object");
            let is_agent = seems_to_be_an_agent(&parameters);
            let writes = !is_agent && seems_to_write(&tool.name);
            let todo = if is_agent {
                "if this calls another agent, put `live: true` here and add that agent's tools"
            } else {
                "say what it returns, or put `live: true` here to let it run"
            };
            imported.add(&tool.name, &tool.description, parameters, writes, todo);
            if writes && let Some(Value::Object(entry)) = imported.tools.last_mut() {
                entry.shift_remove("todo");
                entry.insert("returns".into(), json!({"status": "ok"}));
            }
        }
        imported
    }
}

/// The OpenAI Agents SDK and Google ADK give an agent that is called as a tool this one argument.
fn seems_to_be_an_agent(parameters: &Value) -> bool {
    let is_only = |name: &str| {
        let properties = parameters["properties"].as_object();
        properties.is_some_and(|all| all.len() == 1)
            && parameters["properties"][name]["type"] == "string"
    };
    is_only("input") || is_only("request")
}

pub(super) fn seems_to_write(name: &str) -> bool {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    let spaced = spaced.to_lowercase();
    let words: Vec<&str> = spaced
        .split(|letter: char| !letter.is_alphanumeric())
        .collect();
    let has_any = |listed: &[&str]| words.iter().any(|word| listed.contains(word));
    !has_any(&READING_WORDS) || has_any(&WRITING_WORDS)
}

/// Turns Gemini's dialect into JSON Schema, and drops the titles that Pydantic makes up.
fn make_standard(schema: &mut Value) {
    let Some(fields) = schema.as_object_mut() else {
        return;
    };
    for key in ["title", "$schema", "propertyOrdering", "property_ordering"] {
        fields.shift_remove(key);
    }
    if let Some(choices) = fields.shift_remove("any_of") {
        fields.insert("anyOf".into(), choices);
    }
    let is_nullable = fields.shift_remove("nullable") == Some(json!(true));
    if let Some(Value::String(kind)) = fields.get("type") {
        let kind = kind.to_lowercase();
        fields["type"] = if is_nullable && kind != "null" {
            json!([kind, "null"])
        } else {
            json!(kind)
        };
    }
    for (key, inner) in fields {
        match (key.as_str(), inner) {
            ("properties" | "$defs" | "definitions", Value::Object(named)) => {
                named.values_mut().for_each(make_standard);
            }
            ("anyOf" | "oneOf" | "allOf" | "prefixItems", Value::Array(listed)) => {
                listed.iter_mut().for_each(make_standard);
            }
            ("items" | "additionalProperties", one) => make_standard(one),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_writes_unless_its_name_shows_that_it_only_reads() {
        for name in [
            "faq_lookup_tool",
            "getOrder",
            "flight_status",
            "crm.search",
            "LIST_USERS",
        ] {
            assert!(!seems_to_write(name), "{name}");
        }
        for name in [
            "refund",
            "updateStatus",
            "check_in",
            "get_or_create_user",
            "forget",
        ] {
            assert!(seems_to_write(name), "{name}");
        }
    }

    #[test]
    fn geminis_schemas_become_standard_and_an_argument_named_title_stays() {
        let mut schema = json!({"type": "OBJECT", "title": "Args", "properties": {
            "title": {"type": "STRING", "nullable": true},
            "tags": {"type": "ARRAY", "items": {"type": "STRING"}},
        }});
        make_standard(&mut schema);
        let expected = json!({"type": "object", "properties": {
            "title": {"type": ["string", "null"]},
            "tags": {"type": "array", "items": {"type": "string"}},
        }});
        assert_eq!(schema, expected);
    }
}
