//! JSON and JSON Lines to nodes. Values are borrowed from the text, which gives their line and spelling.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::node::{
    Content, Entry, MAX_DEPTH, Node, RECORDS_AT_ONCE, SyntaxError, TopLists, reject_repeated_keys,
};
use super::problem::Problem;

/// Tells the line of slices of one text, asked for in order.
struct LineCounter<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            offset: 0,
            line: 1,
        }
    }

    fn line_of(&mut self, slice: &str) -> usize {
        let offset = slice.as_ptr().addr() - self.text.as_ptr().addr();
        self.line += self.text.as_bytes()[self.offset..offset]
            .iter()
            .filter(|byte| **byte == b'\n')
            .count();
        self.offset = offset;
        self.line
    }
}

/// The text of each record in JSON Lines or in a JSON list, with its line.
pub fn records<'a>(text: &'a str, name: &str) -> Result<Vec<(usize, &'a str)>, Problem> {
    let mut lines = LineCounter::new(text);
    let mut records = Vec::new();
    for value in values(text) {
        let value = value.map_err(|error| problem(name, &error))?.get();
        if value.starts_with('[')
            && let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(value)
        {
            for item in items {
                records.push((lines.line_of(item.get()), item.get()));
            }
        } else {
            records.push((lines.line_of(value), value));
        }
    }
    Ok(records)
}

/// A JSON error as a problem on its line of the file `name`.
pub fn problem(name: &str, error: &serde_json::Error) -> Problem {
    let SyntaxError { line, message } = syntax(error);
    Problem::at_line(name, line, message)
}

/// An error's message without its position.
pub fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message
        .rsplit_once(" at line ")
        .map_or(message.as_str(), |(cause, _)| cause)
        .to_owned()
}

fn syntax(error: &serde_json::Error) -> SyntaxError {
    let message = format!(
        "this is not valid JSON: {} at column {}",
        cause(error),
        error.column()
    );
    SyntaxError {
        line: error.line(),
        message,
    }
}

fn values(text: &str) -> impl Iterator<Item = serde_json::Result<&RawValue>> {
    serde_json::Deserializer::from_str(text).into_iter()
}

/// Calls `each` with every value at the top of the text.
pub(super) fn parse(
    text: &str,
    top_lists: TopLists,
    each: &mut dyn FnMut(Node),
) -> Result<(), SyntaxError> {
    let mut lines = LineCounter::new(text);
    if let Some(offset) = too_deep_at(text) {
        return Err(SyntaxError::too_deep(lines.line_of(&text[offset..])));
    }
    for value in values(text) {
        let value = value.map_err(|error| syntax(&error))?;
        if top_lists == TopLists::Whole || !value.get().starts_with('[') {
            each(node(value, &mut lines)?);
            continue;
        }
        let line = lines.line_of(value.get());
        let items: Vec<&RawValue> =
            serde_json::from_str(value.get()).map_err(|error| syntax(&error))?;
        for piece in items.chunks(RECORDS_AT_ONCE) {
            let content = list_of(piece, &mut lines)?;
            each(Node { line, content });
        }
    }
    Ok(())
}

/// The offset at which the nesting gets too deep, if it does. This is looked for before
/// parsing, since each level of nesting reads its text again.
fn too_deep_at(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let mut in_string = false;
    let mut escaped = false;
    for (offset, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Some(offset);
        }
    }
    None
}

fn node(raw: &RawValue, lines: &mut LineCounter) -> Result<Node, SyntaxError> {
    let text = raw.get();
    let line = lines.line_of(text);
    let invalid =
        |error| SyntaxError::new(line, format!("this is not valid JSON: {}", cause(&error)));
    let content = match text.as_bytes().first() {
        Some(b'[') => {
            let raw_items: Vec<&RawValue> = serde_json::from_str(text).map_err(invalid)?;
            list_of(&raw_items, lines)?
        }
        Some(b'{') => {
            let Pairs::<&RawValue>(pairs) = serde_json::from_str(text).map_err(invalid)?;
            let mut entries = Vec::with_capacity(pairs.len());
            for (key, raw_value) in pairs {
                let value = node(raw_value, lines)?;
                let line = value.line;
                entries.push(Entry { key, line, value });
            }
            reject_repeated_keys(&entries)?;
            Content::Map(entries)
        }
        Some(b'"') => Content::Text(serde_json::from_str(text).map_err(invalid)?),
        _ => Content::Bare(text.to_owned()),
    };
    Ok(Node { line, content })
}

fn list_of(raw_items: &[&RawValue], lines: &mut LineCounter) -> Result<Content, SyntaxError> {
    let mut items = Vec::with_capacity(raw_items.len());
    for item in raw_items {
        items.push(node(item, lines)?);
    }
    Ok(Content::List(items))
}

/// An object's entries, repeated keys and all.
struct Pairs<T>(Vec<(String, T)>);

/// The entries of a text that is one JSON object.
pub fn pairs<'a, T: Deserialize<'a>>(text: &'a str) -> Option<Vec<(String, T)>> {
    serde_json::from_str(text).ok().map(|Pairs(pairs)| pairs)
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Pairs<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Pairs(Vec::new()))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Pairs<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(pair) = map.next_entry()? {
            self.0.push(pair);
        }
        Ok(self)
    }
}
