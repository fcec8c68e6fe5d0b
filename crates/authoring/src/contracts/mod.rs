//! Drafts a suite's tools from a description that a team already has.

pub mod mcp_client;
mod openapi;
mod schema;

use std::path::Path;

use callsheet_core::suite::Schema;
use callsheet_files::input::{self, Problem, Problems};
use serde_json::{Value, json};

/// Entries for `tools.yaml`, each with `todo` in place of a behaviour.
#[derive(Debug, Default)]
pub struct Draft {
    pub tools: Vec<Value>,
    /// Where a contract is not what its source says.
    pub notes: Vec<String>,
}

impl Draft {
    pub fn read(path: &Path) -> Result<Self, Problems> {
        let (name, mut problems) = (path.display().to_string(), Problems::default());
        let document = input::read_document(path, &name, &mut problems, |item| item.value());
        Ok(Self::of(&problems.or_value(document)?, &name)?)
    }

    /// `document` is OpenAPI, MCP's list of tools or OpenAI's, alone or in the message that carried it.
    pub fn of(document: &Value, name: &str) -> Result<Self, Problem> {
        let mut draft = Self::default();
        let is_openapi = ["openapi", "swagger"]
            .iter()
            .any(|key| document.get(key).is_some());
        let added = if is_openapi {
            openapi::add(document, &mut draft)
        } else {
            draft.add_listed(document)
        };
        added.map_err(|cause| Problem::in_file(name, cause))?;
        if draft.tools.is_empty() {
            return Err(Problem::in_file(name, "no tool is described here").help(
                "give an OpenAPI file, an MCP server's URL or `tools/list` result, or OpenAI tool JSON",
            ));
        }
        Ok(draft)
    }

    fn add_listed(&mut self, document: &Value) -> Result<(), String> {
        let lists = ["/result/tools", "/tools", "/functions", ""];
        let list = lists
            .iter()
            .find_map(|path| document.pointer(path)?.as_array());
        let is_tool = ["function", "parameters", "inputSchema"]
            .iter()
            .any(|key| document.get(key).is_some());
        let entries = list.map_or(
            if is_tool {
                std::slice::from_ref(document)
            } else {
                &[]
            },
            Vec::as_slice,
        );
        for (number, entry) in (1..).zip(entries) {
            let tool = entry.get("function").unwrap_or(entry);
            let Some(name) = tool["name"].as_str() else {
                let kind = entry["type"].as_str().filter(|kind| *kind != "function");
                let kind = kind.ok_or(format!("tool {number} has no `name`"))?;
                self.notes
                    .push(format!("`{kind}` is left out: its provider runs it"));
                continue;
            };
            let schemas = ["inputSchema", "parameters", "input_schema"].map(|key| &tool[key]);
            let mut parameters = schemas
                .into_iter()
                .find(|schema| schema.is_object())
                .cloned()
                .unwrap_or(json!({}));
            parameters["type"] = json!("object");
            let hints = &tool["annotations"];
            let writes = hints["readOnlyHint"]
                .as_bool()
                .map_or(hints["destructiveHint"] == true, |reads| !reads);
            self.add(
                name,
                tool["description"].as_str().unwrap_or_default(),
                parameters,
                writes,
                "no behaviour yet",
            );
        }
        if ["/result/nextCursor", "/nextCursor"]
            .iter()
            .any(|path| document.pointer(path).is_some_and(Value::is_string))
        {
            self.notes.push(
                "this is one page of a longer list: give the server's URL to get all of it".into(),
            );
        }
        Ok(())
    }

    fn add(&mut self, name: &str, description: &str, parameters: Value, writes: bool, todo: &str) {
        if let Err(cause) = Schema::new(parameters.clone()) {
            self.notes
                .push(format!("`{name}` needs its `parameters` mended: {cause}"));
        }
        let mut tool = json!({"name": name, "description": description, "parameters": parameters});
        if writes {
            tool["writes"] = json!(true);
        }
        tool["todo"] = json!(todo);
        self.tools.push(tool);
    }
}
