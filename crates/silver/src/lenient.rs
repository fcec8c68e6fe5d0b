//! Reads what models write, which is seldom exactly what was asked for.

use callsheet_files::input::same_name;
use callsheet_files::json::as_text;
pub(crate) use callsheet_text::slug;
use callsheet_text::{without_reasoning, words};
use serde_json::{Map, Value, json};

pub(crate) struct Object(pub Map<String, Value>);

/// Every whole object in a reply that has one of these keys. Fences, talk around the JSON, and an object that
/// is broken or cut off cost nothing but themselves.
pub(crate) fn objects(reply: &str, keys: &[&str]) -> Vec<Object> {
    let reply = without_reasoning(reply);
    let (mut rest, mut found) = (&*reply, Vec::new());
    while let Some(start) = rest.find('{') {
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter();
        let value = values.next().and_then(Result::ok);
        rest = &rest[start + value.as_ref().map_or(1, |_| values.byte_offset())..];
        collect(value.unwrap_or_default(), keys, &mut found);
    }
    found
}

fn collect(value: Value, keys: &[&str], found: &mut Vec<Object>) {
    match value {
        Value::Object(map)
            if map
                .keys()
                .any(|own| keys.iter().any(|key| same_name(own, key))) =>
        {
            found.push(Object(map));
        }
        Value::Object(map) => map
            .into_iter()
            .for_each(|(_, inner)| collect(inner, keys, found)),
        Value::Array(items) => items
            .into_iter()
            .for_each(|inner| collect(inner, keys, found)),
        _ => {}
    }
}

impl Object {
    pub fn get(&self, key: &str) -> &Value {
        self.0
            .iter()
            .find(|(own, _)| same_name(own, key))
            .map_or(&Value::Null, |(_, value)| value)
    }

    /// One value is a list of one.
    pub fn list(&self, key: &str) -> &[Value] {
        let value = self.get(key);
        value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
    }

    pub fn texts(&self, key: &str) -> Vec<String> {
        let texts = self
            .list(key)
            .iter()
            .filter(|value| !value.is_null())
            .filter_map(as_text);
        texts
            .map(|text| text.trim().to_owned())
            .filter(|text| !text.is_empty())
            .collect()
    }

    pub fn text(&self, key: &str) -> String {
        self.texts(key).join(", ")
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        match self.text(key).to_lowercase().as_str() {
            "true" | "yes" => Some(true),
            "false" | "no" => Some(false),
            _ => self.get(key).as_bool(),
        }
    }
}

/// The one of `known` that a model meant: the same but for case and punctuation, or the only one a slip away.
pub(crate) fn respelled<'a>(
    written: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let bare = |name: &str| words(name).concat();
    let digits = |name: &str| name.replace(|c: char| !c.is_numeric(), "");
    let (sought, known): (String, Vec<&str>) = (bare(written), known.into_iter().collect());
    let only = |fits: &dyn Fn(&str) -> bool| {
        let mut fitting = known.iter().copied().filter(|name| fits(name));
        fitting.next().filter(|_| fitting.next().is_none())
    };
    // Another number is another thing, however alike the names are.
    let is_slip = |name: &str| {
        digits(name) == digits(written)
            && strsim::normalized_damerau_levenshtein(&bare(name), &sought) >= 0.85
    };
    only(&|name| name == written)
        .or_else(|| only(&|name| bare(name) == sought))
        .or_else(|| only(&is_slip))
}

/// A JSON Schema as strict providers want it: every key required, and no other allowed.
pub(crate) fn object_schema(properties: &[(&str, Value)]) -> Value {
    let required: Vec<&str> = properties.iter().map(|(key, _)| *key).collect();
    let properties: Map<_, _> = properties
        .iter()
        .map(|(key, schema)| ((*key).to_owned(), schema.clone()))
        .collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

pub(crate) fn list_schema(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

pub(crate) fn text_schema() -> Value {
    json!({"type": "string"})
}
