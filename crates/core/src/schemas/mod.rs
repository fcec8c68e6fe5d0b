//! JSON Schemas of the files that users write, so that editors can complete and check them.
//!
//! They know each key's usual spelling only. The loaders read more, and they alone decide what is valid.

use callsheet_files::input::read_yaml;
use callsheet_files::json::for_each_leaf;
use serde_json::{Map, Value, json};

/// The kinds of file, each of which is a definition in `definitions.yaml`.
pub const FILES: [&str; 11] = [
    "suite",
    "tools",
    "fixtures",
    "cases",
    "agent",
    "transcripts",
    "labels",
    "silver",
    "persona",
    "scenario",
    "sanitise",
];

/// The schema of one of [`FILES`], with the definitions that it uses.
pub fn schema(file: &str) -> Option<Value> {
    let all = read_yaml(include_str!("definitions.yaml"))?;
    let (mut used, mut wanted) = (Map::new(), vec![file.to_owned()]);
    while let Some(name) = wanted.pop() {
        if !used.contains_key(&name) {
            let definition = all.get(&name)?;
            for_each_leaf(definition, &mut |_, text| {
                wanted.extend(text.strip_prefix("#/definitions/").map(str::to_owned))
            });
            used.insert(name, definition.clone());
        }
    }
    Some(json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": format!("Callsheet {file}"),
        "allOf": [{"$ref": format!("#/definitions/{file}")}],
        "definitions": used,
    }))
}
