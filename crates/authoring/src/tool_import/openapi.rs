//! A tool for each operation of an OpenAPI 3 or Swagger 2 document.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::imported::ImportedTools;
use super::schema::{Inliner, MAX_DEPTH, resolved};

const READS: [&str; 3] = ["get", "head", "options"];
const WRITES: [&str; 4] = ["post", "put", "patch", "delete"];
/// The longest name that providers take, minus room for a number that tells two tools apart.
const LONGEST_NAME: usize = 60;

/// Adds a tool for each operation of a document.
pub(super) fn add_operations(document: &Value, imported: &mut ImportedTools) -> Result<(), String> {
    let mut names = HashSet::new();
    let paths = document["paths"].as_object().into_iter().flatten();
    for (path, item) in paths.filter(|(path, _)| !path.starts_with("x-")) {
        let item = resolved(document, item).map_err(|cause| format!("{path}: {cause}"))?;
        for (method, operation) in item.as_object().into_iter().flatten() {
            let writes = WRITES.contains(&method.as_str());
            if !writes && !READS.contains(&method.as_str()) {
                continue;
            }
            let route = format!("{} {path}", method.to_uppercase());
            let name = unique_name(
                operation["operationId"].as_str(),
                &format!("{method} {path}"),
                &mut names,
            );
            let (parameters, is_cut) = bounded_arguments(document, item, operation)
                .map_err(|cause| format!("{route}: {cause}"))?;
            if is_cut {
                imported.notes.push(format!(
                    "`{name}` has a recursive or very large schema: its deepest parts accept anything"
                ));
            }
            let mut texts: Vec<&str> = ["summary", "description"]
                .iter()
                .filter_map(|key| operation[key].as_str())
                .map(str::trim)
                .collect();
            texts.dedup();
            imported.add(&name, texts.join("\n\n").trim(), parameters, writes, &route);
        }
    }
    Ok(())
}

/// Names a tool after its `operationId`, or else its route, with a number if that name is taken.
fn unique_name(id: Option<&str>, route: &str, taken: &mut HashSet<String>) -> String {
    let legal = |text: &str| {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c));
        let name = words
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join("_");
        name.chars().take(LONGEST_NAME).collect::<String>()
    };
    let name = id
        .map(legal)
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| legal(route));
    let mut unique = name.clone();
    let mut number = 1;
    while !taken.insert(unique.clone()) {
        number += 1;
        unique = format!("{name}_{number}");
    }
    unique
}

/// Builds the arguments' schema as deep as the limit of size allows, and says whether any was cut.
fn bounded_arguments(
    document: &Value,
    item: &Value,
    operation: &Value,
) -> Result<(Value, bool), String> {
    let mut depth = MAX_DEPTH;
    loop {
        let mut inliner = Inliner::new(document, depth);
        let schema = arguments(&mut inliner, item, operation)?;
        if !inliner.is_full() || depth == 1 {
            return Ok((schema, inliner.is_cut));
        }
        depth /= 2;
    }
}

/// Builds one schema of an operation's parameters and body. Headers and cookies are left out, since
/// a client sets them and an agent does not.
fn arguments<'a>(
    inliner: &mut Inliner<'a>,
    item: &'a Value,
    operation: &'a Value,
) -> Result<Value, String> {
    let mut parameters = IndexMap::new();
    for parameter in [item, operation]
        .into_iter()
        .filter_map(|owner| owner["parameters"].as_array())
        .flatten()
    {
        let parameter = resolved(inliner.document, parameter)?;
        let name = callsheet_files::json::as_text(&parameter["name"])
            .ok_or("a parameter has no `name`")?;
        parameters.insert(
            (name, parameter["in"].as_str().unwrap_or_default()),
            parameter,
        );
    }
    let mut properties = Map::new();
    let mut required = Vec::new();
    let mut body = resolved(inliner.document, &operation["requestBody"])?;
    for ((name, place), parameter) in parameters {
        match place {
            "body" => body = parameter,
            "header" | "cookie" => {}
            _ => {
                // In Swagger 2, a parameter is its own schema.
                let mut schema = inliner.inline(schema_of(parameter).unwrap_or(parameter))?;
                if let Some(description) = parameter["description"].as_str() {
                    schema["description"] = json!(description);
                }
                let name = if properties.contains_key(&*name) {
                    format!("{place}_{name}")
                } else {
                    name.into_owned()
                };
                if parameter["required"] == true || place == "path" {
                    required.push(json!(name));
                }
                properties.insert(name, schema);
            }
        }
    }
    if let Some(schema) = schema_of(body) {
        let schema = inliner.inline(schema)?;
        let is_plain = ["oneOf", "anyOf", "allOf"]
            .iter()
            .all(|key| schema.get(key).is_none());
        // A body's fields become arguments of their own, unless their names are taken.
        match schema["properties"].as_object() {
            Some(fields)
                if is_plain && !fields.keys().any(|name| properties.contains_key(name)) =>
            {
                properties.extend(fields.clone());
                if let Some(names) = schema["required"].as_array() {
                    required.extend_from_slice(names);
                }
            }
            _ => {
                let name = if properties.contains_key("body") {
                    "request_body"
                } else {
                    "body"
                };
                if body["required"] == true {
                    required.push(json!(name));
                }
                properties.insert(name.to_owned(), schema);
            }
        }
    }
    let mut schema = json!({"type": "object", "properties": properties});
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    Ok(schema)
}

/// Finds the schema of a parameter or a body. Of several media types, it takes JSON's.
fn schema_of(owner: &Value) -> Option<&Value> {
    let media = || {
        owner["content"]
            .as_object()?
            .iter()
            .min_by_key(|(kind, _)| !kind.contains("json"))
    };
    owner.get("schema").or_else(|| media()?.1.get("schema"))
}
