//! The tools that have been read from a description so far.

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
