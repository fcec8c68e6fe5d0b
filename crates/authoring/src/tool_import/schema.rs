//! OpenAPI's schemas as plain JSON Schema, with each `$ref` written out.

use serde_json::{Map, Value, json};

/// How deep schemas may nest. It keeps `tools.yaml` within the nesting that a suite may have.
pub(super) const MAX_DEPTH: usize = 16;
/// The most schemas in one tool. References that share targets could grow it exponentially.
const MAX_SCHEMAS: usize = 2000;

/// The keywords that mean the same in OpenAPI and JSON Schema. Any other is dropped.
const SHARED_KEYWORDS: &str = "type title description enum const default format pattern minimum maximum exclusiveMinimum \
    exclusiveMaximum multipleOf minLength maxLength minItems maxItems uniqueItems minProperties maxProperties";

/// Follows `$ref` until it reaches something else.
pub(super) fn resolved<'a>(document: &'a Value, mut value: &'a Value) -> Result<&'a Value, String> {
    for _ in 0..MAX_DEPTH {
        let Some(reference) = value["$ref"].as_str() else {
            return Ok(value);
        };
        let pointer = reference.strip_prefix('#').ok_or_else(|| {
            format!(
                "`{reference}` is in another file, which is not read: bundle the description into one file"
            )
        })?;
        let pointer = percent_encoding::percent_decode_str(pointer).decode_utf8_lossy();
        value = document
            .pointer(&pointer)
            .ok_or_else(|| format!("`{reference}` is not defined"))?;
    }
    Err(format!("{} leads only to other references", value["$ref"]))
}

/// Copies a document's schemas with each `$ref` replaced by its target, within limits.
pub(super) struct Inliner<'a> {
    pub document: &'a Value,
    /// Whether some part was replaced by a schema that accepts anything.
    pub is_cut: bool,
    max_depth: usize,
    written: usize,
    /// The schemas that the current one is inside.
    open: Vec<&'a Value>,
}

impl<'a> Inliner<'a> {
    pub fn new(document: &'a Value, max_depth: usize) -> Self {
        Self {
            document,
            is_cut: false,
            max_depth,
            written: 0,
            open: Vec::new(),
        }
    }

    /// Whether it has written as many schemas as one tool may have.
    pub fn is_full(&self) -> bool {
        self.written > MAX_SCHEMAS
    }

    /// Converts one schema. The result is always a map.
    pub fn inline(&mut self, written: &'a Value) -> Result<Value, String> {
        let source = resolved(self.document, written)?;
        self.written += 1;
        let is_cycle = self.open.iter().any(|outer| std::ptr::eq(*outer, source));
        if is_cycle || self.open.len() > self.max_depth || self.is_full() {
            self.is_cut = true;
            return Ok(json!({}));
        }
        self.open.push(source);
        let mut schema = self.keywords(source)?;
        self.open.pop();
        if let Some(description) = written.get("description") {
            schema.insert("description".into(), description.clone());
        }
        modernise(source, &mut schema);
        Ok(schema.into())
    }

    fn keywords(&mut self, source: &'a Value) -> Result<Map<String, Value>, String> {
        let mut schema = Map::new();
        let mut read_only = Vec::new();
        for (key, value) in source.as_object().into_iter().flatten() {
            let value = match (key.as_str(), value) {
                ("properties", Value::Object(fields)) => {
                    let mut properties = Map::new();
                    for (name, field) in fields {
                        if field["readOnly"] == true
                            || resolved(self.document, field)?["readOnly"] == true
                        {
                            read_only.push(json!(name));
                        } else {
                            properties.insert(name.clone(), self.inline(field)?);
                        }
                    }
                    properties.into()
                }
                ("allOf" | "anyOf" | "oneOf" | "prefixItems", Value::Array(parts)) => parts
                    .iter()
                    .map(|part| self.inline(part))
                    .collect::<Result<_, _>>()?,
                ("items" | "additionalProperties", Value::Object(_)) => self.inline(value)?,
                ("required", Value::Array(_)) | ("additionalProperties", Value::Bool(_)) => {
                    value.clone()
                }
                _ if SHARED_KEYWORDS.split(' ').any(|plain| plain == key) => value.clone(),
                _ => continue,
            };
            // With no discriminator, or cut short, the alternatives may overlap.
            schema.insert(if key == "oneOf" { "anyOf" } else { key }.to_owned(), value);
        }
        if let Some(Value::Array(required)) = schema.get_mut("required") {
            required.retain(|name| !read_only.contains(name));
        }
        if let Some(Value::Array(parts)) = schema.shift_remove("allOf") {
            for part in parts {
                merge(&mut schema, part);
            }
        }
        Ok(schema)
    }
}

/// Joins a part of `allOf` to the whole. Where both set a limit, the first stands.
fn merge(schema: &mut Map<String, Value>, part: Value) {
    let Value::Object(part) = part else { return };
    for (key, value) in part {
        match (schema.get_mut(&key), value) {
            (None, value) => {
                schema.insert(key, value);
            }
            (Some(Value::Object(own)), value) => merge(own, value),
            (Some(Value::Array(own)), Value::Array(mut more)) if key == "required" => {
                more.retain(|name| !own.contains(name));
                own.extend(more);
            }
            _ => {}
        }
    }
}

/// Rewrites what Swagger 2 and OpenAPI 3.0 say in their own way.
fn modernise(source: &Value, schema: &mut Map<String, Value>) {
    for (flag, bound) in [
        ("exclusiveMinimum", "minimum"),
        ("exclusiveMaximum", "maximum"),
    ] {
        if let Some(is_exclusive) = source[flag].as_bool() {
            schema.shift_remove(flag);
            if is_exclusive && let Some(limit) = schema.shift_remove(bound) {
                schema.insert(flag.to_owned(), limit);
            }
        }
    }
    let Some(kind) = schema.get_mut("type").filter(|kind| kind.is_string()) else {
        return;
    };
    let is_array = kind == "array";
    if kind == "file" {
        *kind = json!("string");
    }
    if source["nullable"] == true || source["x-nullable"] == true {
        *kind = json!([kind, "null"]);
    }
    // This allows no less, and OpenAI refuses an array without it.
    if is_array {
        schema.entry("items").or_insert(json!({}));
    }
}
