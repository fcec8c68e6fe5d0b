//! Finds the JSON objects in a reply, and reads their keys forgivingly.

use callsheet_files::input::same_name;
use callsheet_files::json::{as_text, shortened};
use callsheet_models::pool::Answer;
use callsheet_text::{slug, without_reasoning};
use serde_json::{Map, Value};

/// An object that a model wrote. Its keys are matched whatever their case or separators.
#[derive(Default)]
pub(crate) struct ReplyObject(Map<String, Value>);

/// Finds every whole object in a reply that has one of these keys. Code fences, talk around the JSON,
/// and objects that are broken or cut off are passed over.
pub(crate) fn objects_in(reply: &str, keys: &[&str]) -> Vec<ReplyObject> {
    let reply = without_reasoning(reply);
    let mut rest = &*reply;
    let mut found = Vec::new();
    while let Some(start) = rest.find('{') {
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter();
        if let Some(Ok(value)) = values.next() {
            collect(value, keys, &mut found);
            rest = &rest[start + values.byte_offset()..];
        } else {
            rest = &rest[start + 1..];
        }
    }
    found
}

/// Says why a reply has fewer of some `thing` than were asked for.
pub(crate) fn why_missing(answer: &Answer, thing: &str, written: usize, asked: usize) -> String {
    if answer.cut_off {
        "the reply was cut off: raise the model's `max_tokens`".to_owned()
    } else if written == 0 {
        format!(
            "the reply has no {thing}: \"{}\"",
            shortened(&answer.text, 120)
        )
    } else {
        format!("the reply has {written} of {asked} {thing}s")
    }
}

fn collect(value: Value, keys: &[&str], found: &mut Vec<ReplyObject>) {
    let is_sought = |own: &String| keys.iter().any(|key| same_name(own, key));
    match value {
        Value::Object(map) if map.keys().any(is_sought) => found.push(ReplyObject(map)),
        Value::Object(map) => {
            for (_, inner) in map {
                collect(inner, keys, found);
            }
        }
        Value::Array(items) => {
            for inner in items {
                collect(inner, keys, found);
            }
        }
        _ => {}
    }
}

impl ReplyObject {
    pub fn get(&self, key: &str) -> &Value {
        self.0
            .iter()
            .find(|(own, _)| same_name(own, key))
            .map_or(&Value::Null, |(_, value)| value)
    }

    /// Reads a list. A single value counts as a list of one.
    pub fn list(&self, key: &str) -> &[Value] {
        let value = self.get(key);
        value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
    }

    /// Reads a list of objects, leaving out whatever else is in it.
    pub fn objects(&self, key: &str) -> Vec<ReplyObject> {
        let maps = self.list(key).iter().filter_map(Value::as_object);
        maps.cloned().map(ReplyObject).collect()
    }

    /// Reads a list of texts, leaving out the blank ones.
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

    /// Reads a text. A list is joined with commas.
    pub fn text(&self, key: &str) -> String {
        self.texts(key).join(", ")
    }

    /// Reads a text, unless it is blank or only says that there is none.
    pub fn optional_text(&self, key: &str) -> Option<String> {
        let text = self.text(key);
        let is_blank = !text.contains(char::is_alphanumeric)
            || ["none", "n-a", "null"].contains(&slug(&text).as_str());
        (!is_blank).then_some(text)
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        match self.text(key).to_lowercase().as_str() {
            "true" | "yes" => Some(true),
            "false" | "no" => Some(false),
            _ => self.get(key).as_bool(),
        }
    }
}
