//! The tools that have been read from a description so far.

use std::collections::HashSet;

use callsheet_core::suite::Schema;
use serde_json::{Value, json};

/// Entries for `tools.yaml`, each with `todo` in place of a behaviour.
#[derive(Debug, Default)]
pub struct ImportedTools {
    pub tools: Vec<Value>,
    /// Each way in which the entries differ from what their source says.
    pub notes: Vec<String>,
}

impl ImportedTools {
    /// Adds the tools of another source. Of two with one name, the first stays.
    pub fn extend(&mut self, other: Self, source: &str) {
        let taken: HashSet<Value> = self.tools.iter().map(|tool| tool["name"].clone()).collect();
        self.notes.extend(other.notes);
        for tool in other.tools {
            if taken.contains(&tool["name"]) {
                let name = tool["name"].as_str().unwrap_or_default();
                self.notes.push(format!(
                    "`{name}` of {source} is left out: an earlier server has a tool of that name"
                ));
            } else {
                self.tools.push(tool);
            }
        }
    }

    /// Adds a tool. `todo` is a reminder of the behaviour that the user has yet to write.
    pub(super) fn add(
        &mut self,
        name: &str,
        description: &str,
        parameters: Value,
        writes: bool,
        todo: &str,
    ) {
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
