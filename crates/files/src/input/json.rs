//! JSON and JSON Lines to nodes. Values are borrowed from the text, which gives their line and spelling.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::node::{Entry, Kind, Node};
use super::yaml::reject_repeated_keys;
use super::{MAX_DEPTH, Problem, Syntax};

/// Tells the line of slices of one text, asked for in order.
struct Lines<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

impl<'a> Lines<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            offset: 0,
            line: 1,
        }
    }

    fn of(&mut self, slice: &str) -> usize {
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
    let mut lines = Lines::new(text);
    let mut records = Vec::new();
    for value in values(text) {
        let value = value.map_err(|error| problem(name, &error))?.get();
        let items = if value.starts_with('[') {
            serde_json::from_str::<Vec<&RawValue>>(value).ok()
        } else {
            None
        };
        let items = items.map_or(vec![value], |items| {
            items.into_iter().map(RawValue::get).collect()
        });
        records.extend(items.into_iter().map(|item| (lines.of(item), item)));
    }
    Ok(records)
}

pub fn problem(name: &str, error: &serde_json::Error) -> Problem {
    let Syntax { line, message } = syntax(error);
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

fn syntax(error: &serde_json::Error) -> Syntax {
    let message = format!(
        "this is not valid JSON: {} at column {}",
        cause(error),
        error.column()
    );
    Syntax {
        line: error.line(),
        message,
    }
}

fn values(text: &str) -> impl Iterator<Item = serde_json::Result<&RawValue>> {
    serde_json::Deserializer::from_str(text).into_iter()
}

pub(super) fn parse(text: &str, each: &mut dyn FnMut(Node)) -> Result<(), Syntax> {
    let mut lines = Lines::new(text);
    if let Some(at) = too_deep_at(text) {
        let message = format!("lists and maps are nested more than {MAX_DEPTH} deep");
        return Err(Syntax {
            line: lines.of(&text[at..]),
            message,
        });
    }
    for value in values(text) {
        each(node(value.map_err(|error| syntax(&error))?, &mut lines)?);
    }
    Ok(())
}

/// Found first, since each level of nesting reads its text again.
fn too_deep_at(text: &str) -> Option<usize> {
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    text.bytes().position(|byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > MAX_DEPTH
    })
}

fn node(raw: &RawValue, lines: &mut Lines) -> Result<Node, Syntax> {
    let text = raw.get();
    let line = lines.of(text);
    let invalid = |error| Syntax {
        line,
        message: format!("this is not valid JSON: {}", cause(&error)),
    };
    let kind = match text.as_bytes().first() {
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(text).map_err(invalid)?;
            Kind::List(
                items
                    .into_iter()
                    .map(|item| node(item, lines))
                    .collect::<Result<_, _>>()?,
            )
        }
        Some(b'{') => {
            let Pairs::<&RawValue>(pairs) = serde_json::from_str(text).map_err(invalid)?;
            let entry = |(key, raw)| {
                node(raw, lines).map(|value| Entry {
                    key,
                    line: value.line,
                    value,
                })
            };
            let entries = pairs
                .into_iter()
                .map(entry)
                .collect::<Result<Vec<_>, _>>()?;
            reject_repeated_keys(&entries)?;
            Kind::Map(entries)
        }
        Some(b'"') => Kind::Text(serde_json::from_str(text).map_err(invalid)?),
        _ => Kind::Bare(text.to_owned()),
    };
    Ok(Node { line, kind })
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
