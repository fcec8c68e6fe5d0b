//! Makes up a value that fits a JSON Schema.

use serde_json::{Map, Value};

use super::api::{items, text};

/// A schema that refers to itself ends here, and a wide one cannot take long.
const MAX_VALUES: usize = 500;
const MAX_DEPTH: usize = 12;

/// The least that a schema requires.
pub(super) struct Example {
    pub value: Value,
    /// Whether it has one of several named values, by which a program may choose what to do.
    pub makes_a_choice: bool,
    pub has_booleans: bool,
}

struct Maker<'a> {
    root: &'a Value,
    boolean: bool,
    values_made: usize,
    makes_a_choice: bool,
    has_booleans: bool,
}

impl Example {
    /// `boolean` is the value of each boolean in it.
    pub fn of(schema: &Value, boolean: bool) -> Self {
        let mut maker = Maker {
            root: schema,
            boolean,
            values_made: 0,
            makes_a_choice: false,
            has_booleans: false,
        };
        Self {
            value: maker.make(schema, 0),
            makes_a_choice: maker.makes_a_choice,
            has_booleans: maker.has_booleans,
        }
    }
}

impl Maker<'_> {
    fn make(&mut self, schema: &Value, depth: usize) -> Value {
        self.values_made += 1;
        if depth > MAX_DEPTH || self.values_made > MAX_VALUES {
            return Value::Null;
        }
        let root = self.root;
        let pointer = text(&schema["$ref"]).strip_prefix('#');
        let referred = pointer.and_then(|pointer| root.pointer(pointer));
        let mut combined = ["anyOf", "oneOf", "allOf"].iter();
        if let Some(inner) = referred.or(combined.find_map(|key| schema[key].get(0))) {
            return self.make(inner, depth + 1);
        }
        if let Some(first) = schema.get("const").or(schema["enum"].get(0)) {
            self.makes_a_choice = true;
            return first.clone();
        }
        // Gemini writes types in capitals.
        let kind = schema["type"].get(0).unwrap_or(&schema["type"]);
        match text(kind).to_lowercase().as_str() {
            "string" => "none".into(),
            "integer" | "number" => schema.get("minimum").cloned().unwrap_or(0.into()),
            "boolean" => {
                self.has_booleans = true;
                self.boolean.into()
            }
            "array" => Value::Array(Vec::new()),
            "null" => Value::Null,
            _ => {
                let mut fields = Map::new();
                for name in items(&schema["required"]).iter().map(text) {
                    let field = self.make(&schema["properties"][name], depth + 1);
                    fields.insert(name.to_owned(), field);
                }
                fields.into()
            }
        }
    }
}
