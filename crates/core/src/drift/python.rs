//! Reads a value as Python's `repr` prints it, which is how many frameworks show a result to the model.

use callsheet_files::input::MAX_DEPTH;
use callsheet_files::json::as_text;
use serde_json::{Map, Value};

/// Gives the value if the whole text is one.
pub(super) fn parse(text: &str) -> Option<Value> {
    let mut reader = Reader { rest: text };
    let value = reader.value(0)?;
    reader.rest.trim().is_empty().then_some(value)
}

struct Reader<'a> {
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn value(&mut self, depth: usize) -> Option<Value> {
        if depth > MAX_DEPTH {
            return None;
        }
        for quote in ['\'', '"'] {
            if self.skip(quote) {
                return self.string(quote).map(Value::from);
            }
        }
        for (open, close) in [('[', ']'), ('(', ')'), ('{', '}')] {
            if self.skip(open) {
                let (items, fields) = self.contents(close, depth)?;
                let is_map = open == '{' && items.is_empty();
                return Some(if is_map { fields.into() } else { items.into() });
            }
        }
        match self.word() {
            "None" => Some(Value::Null),
            "True" => Some(true.into()),
            "False" => Some(false.into()),
            class if self.skip('(') => {
                let (items, fields) = self.contents(')', depth)?;
                instance(class, items, fields)
            }
            number => number.parse().ok().map(Value::Number),
        }
    }

    /// Reads up to a closing bracket: the plain items, and those written as `key: value` or `key=value`.
    fn contents(&mut self, close: char, depth: usize) -> Option<(Vec<Value>, Map<String, Value>)> {
        let mut items = Vec::new();
        let mut fields = Map::new();
        while !self.skip(close) {
            let start = self.rest;
            let keyword = self.word();
            if self.skip('=') {
                fields.insert(keyword.to_owned(), self.value(depth + 1)?);
            } else {
                self.rest = start;
                let item = self.value(depth + 1)?;
                if self.skip(':') {
                    fields.insert(as_text(&item)?.into_owned(), self.value(depth + 1)?);
                } else {
                    items.push(item);
                }
            }
            if !self.skip(',') && !self.rest.starts_with(close) {
                return None;
            }
        }
        Some((items, fields))
    }

    fn string(&mut self, quote: char) -> Option<String> {
        let mut text = String::new();
        let mut chars = self.rest.chars();
        loop {
            match chars.next()? {
                '\\' => text.push(match chars.next()? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'x' => code_point(&mut chars, 2)?,
                    'u' => code_point(&mut chars, 4)?,
                    'U' => code_point(&mut chars, 8)?,
                    other => other,
                }),
                c if c == quote => break,
                c => text.push(c),
            }
        }
        self.rest = chars.as_str();
        Some(text)
    }

    /// Reads a name or a number.
    fn word(&mut self) -> &'a str {
        let rest = self.rest.trim_start();
        let end = rest.find(|c: char| !c.is_alphanumeric() && !"_.+-".contains(c));
        let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
        self.rest = after;
        word
    }

    /// Passes over `mark` if it comes next.
    fn skip(&mut self, mark: char) -> bool {
        self.rest = self.rest.trim_start();
        let Some(after) = self.rest.strip_prefix(mark) else {
            return false;
        };
        self.rest = after;
        true
    }
}

fn code_point(chars: &mut std::str::Chars, digits: usize) -> Option<char> {
    let hex: String = chars.take(digits).collect();
    char::from_u32(u32::from_str_radix(&hex, 16).ok()?)
}

/// The data in an object such as `Order(id=7)`, `Decimal('1.50')` or `datetime.date(2026, 1, 31)`.
fn instance(class: &str, mut items: Vec<Value>, fields: Map<String, Value>) -> Option<Value> {
    let part = |index: usize| items.get(index).and_then(Value::as_u64).unwrap_or_default();
    let day = format!("{:04}-{:02}-{:02}", part(0), part(1), part(2));
    match class {
        "datetime.date" => Some(day.into()),
        "datetime.datetime" => {
            Some(format!("{day}T{:02}:{:02}:{:02}", part(3), part(4), part(5)).into())
        }
        _ if items.is_empty() => Some(fields.into()),
        // The name of an exception is what tells that the call failed.
        _ if class.ends_with("Error") || class.ends_with("Exception") => None,
        _ if items.len() == 1 && fields.is_empty() => items.pop(),
        _ => None,
    }
}
