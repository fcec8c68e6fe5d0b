//! A tool for each operation of an OpenAPI 3 or Swagger 2 document.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::Draft;
use super::schema::{Inliner, MAX_DEPTH, resolved};

const READS: [&str; 3] = ["get", "head", "options"];
const WRITES: [&str; 4] = ["post", "put", "patch", "delete"];
/// What providers take, less room for a number that tells two apart.
const LONGEST_NAME: usize = 60;

pub(super) fn add(document: &Value, draft: &mut Draft) -> Result<(), String> {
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
            let name = name(
                operation["operationId"].as_str(),
                &format!("{method} {path}"),
                &mut names,
            );
            let (parameters, is_cut) =
                bounded(document, item, operation).map_err(|cause| format!("{route}: {cause}"))?;
            if is_cut {
                draft.notes.push(format!(
                    "`{name}` has a recursive or very large schema: its deepest parts accept anything"
                ));
            }
            let mut texts: Vec<&str> = ["summary", "description"]
                .iter()
                .filter_map(|key| operation[key].as_str())
                .map(str::trim)
                .collect();
            texts.dedup();
            draft.add(&name, texts.join("\n\n").trim(), parameters, writes, &route);
        }
    }
    Ok(())
}

fn name(id: Option<&str>, route: &str, taken: &mut HashSet<String>) -> String {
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
    let numbered = (2..).map(|number| format!("{name}_{number}"));
    std::iter::once(name.clone())
        .chain(numbered)
        .find(|name| taken.insert(name.clone()))
        .unwrap_or_default()
}

/// The arguments' schema, as deep as it can be within the limit of size, and whether any of it was cut.
fn bounded(document: &Value, item: &Value, operation: &Value) -> Result<(Value, bool), String> {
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

/// Headers and cookies are left out, since a client sets them and an agent does not.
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
    let (mut properties, mut required) = (Map::new(), Vec::new());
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
                required.extend(
                    (parameter["required"] == true || place == "path").then(|| json!(name)),
                );
                properties.insert(name, schema);
            }
        }
    }
    if let Some(schema) = schema_of(body) {
        let schema = inliner.inline(schema)?;
        let is_plain = ["oneOf", "anyOf", "allOf"]
            .iter()
            .all(|key| schema.get(key).is_none());
        let fields = schema["properties"].as_object();
        match fields
            .filter(|fields| is_plain && !fields.keys().any(|name| properties.contains_key(name)))
        {
            Some(fields) => {
                properties.extend(fields.clone());
                required.extend(schema["required"].as_array().into_iter().flatten().cloned());
            }
            None => {
                let name = if properties.contains_key("body") {
                    "request_body"
                } else {
                    "body"
                };
                required.extend((body["required"] == true).then(|| json!(name)));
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

/// Of several media types, JSON's.
fn schema_of(owner: &Value) -> Option<&Value> {
    let media = || {
        owner["content"]
            .as_object()?
            .iter()
            .min_by_key(|(kind, _)| !kind.contains("json"))
    };
    owner.get("schema").or_else(|| media()?.1.get("schema"))
}
