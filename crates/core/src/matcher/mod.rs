//! The one language of `where`, `args`, `when` and `reply.json`.
//!
//! A matcher is the user's value, checked once when it is read and then interpreted as it stands.

mod coercion;
mod pairing;
mod read;
mod template;

use std::borrow::Cow;
use std::cmp::Ordering;

use callsheet_files::input::{Item, Key, Shape};
use callsheet_files::json::{as_text, order};
use callsheet_text::folded;
pub(crate) use coercion::spelled_number;
pub(crate) use pairing::best_pairing;
pub use read::read_regex;
use regex::Regex;
use serde::Serialize;
use serde_json::{Map, Value};

pub use template::{Arguments, Bindings, Template, check_argument};
use template::{Resolved, is_operator, resolve, unescape};

/// The operators that compare by order.
pub(crate) const BOUNDS: [&str; 4] = ["$gt", "$gte", "$lt", "$lte"];

/// A pattern for a JSON value.
#[derive(Debug, Clone, Serialize)]
#[serde(transparent)]
pub struct Matcher {
    pattern: Value,
    /// The `$regex` operands in the pattern, compiled.
    #[serde(skip)]
    regexes: Vec<Regex>,
}

/// Whether a value meets a condition. It is `None` for a condition on an argument that the call left out,
/// which is then dropped.
type Outcome = Option<bool>;

impl Default for Matcher {
    /// Matches every record.
    fn default() -> Self {
        Self {
            pattern: Value::Object(Map::new()),
            regexes: Vec::new(),
        }
    }
}

impl Matcher {
    /// A key whose value is a matcher of a map.
    pub(crate) const fn key(name: &'static str) -> Key {
        Key::new(name, Shape::OBJECT).about(
            "Matches the keys that it names. A value may use $in, $not, $gt, $gte, $lt, $lte, $regex, \
             $text, $contains, $unordered, $exists or $any.",
        )
    }

    pub fn read(item: Item, arguments: Arguments) -> Self {
        let mut regexes = Vec::new();
        read::check(item, arguments, &mut regexes);
        Self {
            pattern: item.value(),
            regexes,
        }
    }

    /// Reads a matcher of records or of a call's arguments.
    pub fn read_map(item: Option<Item>, arguments: Arguments) -> Self {
        item.filter(|item| item.entries().is_some())
            .map(|item| Self::read(item, arguments))
            .unwrap_or_default()
    }

    /// Reads a pattern that a program made.
    pub fn of(pattern: &Value) -> Option<Self> {
        callsheet_files::input::read_value(pattern, "", |item| {
            Some(Self::read(item, Arguments::None))
        })
        .ok()
    }

    /// Doubles the dollar signs in a value's strings, so that they stand for themselves in a matcher.
    pub fn escaped(value: Value) -> Value {
        match value {
            Value::String(text) => text.replace('$', "$$").into(),
            Value::Array(items) => items.into_iter().map(Self::escaped).collect(),
            Value::Object(fields) => {
                let escape = |(key, field): (String, Value)| {
                    if key == "$regex" {
                        (key, field)
                    } else {
                        (key, Self::escaped(field))
                    }
                };
                fields.into_iter().map(escape).collect()
            }
            other => other,
        }
    }

    pub fn pattern(&self) -> &Value {
        &self.pattern
    }

    pub fn is_empty(&self) -> bool {
        self.pattern.as_object().is_some_and(Map::is_empty)
    }

    pub fn matches(&self, value: &Value, bindings: Bindings) -> bool {
        self.test(&self.pattern, Some(value), bindings) != Some(false)
    }

    /// Reads `"500"` in a value as 500 where the pattern has a number, and likewise for other types.
    pub(crate) fn coerced(&self, mut value: Value) -> Value {
        coercion::coerce(&self.pattern, &mut value);
        value
    }

    /// A record stored under `id` has that id, whether or not it has the field.
    pub fn matches_record(&self, id: &str, record: &Value, bindings: Bindings) -> bool {
        match &self.pattern {
            Value::Object(fields) => {
                self.test_map(fields, Some(record), Some(id), bindings) != Some(false)
            }
            _ => self.matches(record, bindings),
        }
    }

    /// The fields of a map that do not match.
    pub fn mismatches<'a>(
        &'a self,
        value: &'a Value,
        bindings: Bindings<'a>,
    ) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let fields = self.pattern.as_object().into_iter().flatten();
        let fails = move |(key, pattern): &(&String, &Value)| {
            self.test_entry(key, pattern, Some(value), None, bindings) == Some(false)
        };
        fields
            .filter(fails)
            .map(|(key, pattern)| (key.as_str(), pattern))
    }

    /// The fields that are compared by order.
    pub fn ordered_fields(&self) -> impl Iterator<Item = &str> {
        let orders = |pattern: &Value| BOUNDS.iter().any(|name| pattern.get(name).is_some());
        let fields = self.pattern.as_object().into_iter().flatten();
        fields
            .filter(move |(_, pattern)| orders(pattern))
            .map(|(key, _)| key.as_str())
    }

    /// The fields that must equal one string or number, with that value as text. An index can narrow these.
    pub fn equalities<'a>(
        &'a self,
        bindings: Bindings<'a>,
    ) -> impl Iterator<Item = (&'a str, String)> {
        self.plain_fields()
            .filter_map(move |(key, pattern)| Some((key, operand_text(pattern, bindings)?)))
    }

    /// The fields that must contain a text, with that text.
    pub(crate) fn substrings<'a>(
        &'a self,
        bindings: Bindings<'a>,
    ) -> impl Iterator<Item = (&'a str, String)> {
        self.plain_fields().filter_map(move |(key, pattern)| {
            Some((key, operand_text(pattern.get("$contains")?, bindings)?))
        })
    }

    /// The pattern's fields whose names are neither operators nor escaped.
    fn plain_fields(&self) -> impl Iterator<Item = (&str, &Value)> {
        let fields = self.pattern.as_object().into_iter().flatten();
        fields
            .filter(|(key, _)| !key.contains('$'))
            .map(|(key, pattern)| (key.as_str(), pattern))
    }

    fn test(&self, pattern: &Value, value: Option<&Value>, bindings: Bindings) -> Outcome {
        match pattern {
            Value::Object(fields) => self.test_map(fields, value, None, bindings),
            Value::Array(patterns) => Some(value.and_then(Value::as_array).is_some_and(|items| {
                items.len() == patterns.len()
                    && patterns
                        .iter()
                        .zip(items)
                        .all(|(pattern, item)| self.holds(pattern, item, bindings))
            })),
            _ => with_operand(pattern, bindings, |wanted| {
                value.unwrap_or(&Value::Null) == wanted
            }),
        }
    }

    fn holds(&self, pattern: &Value, value: &Value, bindings: Bindings) -> bool {
        self.test(pattern, Some(value), bindings) != Some(false)
    }

    fn test_map(
        &self,
        fields: &Map<String, Value>,
        value: Option<&Value>,
        id: Option<&str>,
        bindings: Bindings,
    ) -> Outcome {
        let mut outcome = fields
            .is_empty()
            .then(|| id.is_some() || value.is_some_and(Value::is_object));
        for (key, pattern) in fields {
            match self.test_entry(key, pattern, value, id, bindings) {
                Some(false) => return Some(false),
                tested => outcome = outcome.or(tested),
            }
        }
        outcome
    }

    fn test_entry(
        &self,
        key: &str,
        pattern: &Value,
        value: Option<&Value>,
        id: Option<&str>,
        bindings: Bindings,
    ) -> Outcome {
        if is_operator(key) {
            return self.test_operator(key, pattern, value, bindings);
        }
        let field = value.and_then(|value| value.get(unescape(key).as_ref()));
        if key == "id"
            && let Some(id) = id.map(Cow::Borrowed).or_else(|| as_text(field?))
        {
            return self.test_id(pattern, &id, bindings);
        }
        self.test(pattern, field, bindings)
    }

    /// Ids compare as text: the id `7` is both the number and the string.
    fn test_id(&self, pattern: &Value, id: &str, bindings: Bindings) -> Outcome {
        if let Some(negated) = pattern.get("$not")
            && pattern.as_object().is_some_and(|map| map.len() == 1)
        {
            return self.test_id(negated, id, bindings).map(|matched| !matched);
        }
        let number = id
            .parse()
            .ok()
            .map(Value::Number)
            .filter(|number| as_text(number).as_deref() == Some(id));
        let as_string = self.test(pattern, Some(&Value::from(id)), bindings)?;
        Some(as_string || number.is_some_and(|number| self.holds(pattern, &number, bindings)))
    }

    fn test_operator(
        &self,
        operator: &str,
        operand: &Value,
        value: Option<&Value>,
        bindings: Bindings,
    ) -> Outcome {
        let ordered = |accept: fn(Ordering) -> bool| {
            with_operand(operand, bindings, |bound| {
                value
                    .and_then(|value| order(value, bound))
                    .is_some_and(accept)
            })
        };
        let text = value.and_then(as_text);
        let items = value.and_then(Value::as_array);
        match (operator, operand) {
            ("$any", _) => Some(value.is_some()),
            ("$exists", _) => with_operand(operand, bindings, |wanted| {
                *wanted == value.is_some_and(|value| !value.is_null())
            }),
            ("$not", _) => self.test(operand, value, bindings).map(|matched| !matched),
            ("$gt", _) => ordered(Ordering::is_gt),
            ("$gte", _) => ordered(Ordering::is_ge),
            ("$lt", _) => ordered(Ordering::is_lt),
            ("$lte", _) => ordered(Ordering::is_le),
            ("$in", Value::Array(options)) => {
                let mut outcomes = options
                    .iter()
                    .filter_map(|option| self.test(option, value, bindings))
                    .peekable();
                (outcomes.peek().is_some() || options.is_empty())
                    .then(|| outcomes.any(|matched| matched))
            }
            ("$in", _) => with_operand(operand, bindings, |options| match options {
                Value::Array(options) => value.is_some_and(|value| options.contains(value)),
                only => value == Some(only),
            }),
            ("$regex", _) => {
                let regex = self
                    .regexes
                    .iter()
                    .find(|regex| as_text(operand).as_deref() == Some(regex.as_str()));
                Some(
                    regex
                        .zip(text)
                        .is_some_and(|(regex, text)| regex.is_match(&text)),
                )
            }
            ("$text", _) => with_texts(operand, text, bindings, |text, wanted| {
                text.split_whitespace().eq(wanted.split_whitespace())
            }),
            ("$contains", _) => match items {
                Some(items) if items.is_empty() => {
                    self.test(operand, None, bindings).map(|_| false)
                }
                Some(items) => items
                    .iter()
                    .filter_map(|item| self.test(operand, Some(item), bindings))
                    .max(),
                None => with_texts(operand, text, bindings, |text, wanted| {
                    text.contains(wanted)
                }),
            },
            ("$unordered", Value::Array(patterns)) => Some(items.is_some_and(|items| {
                pair_all(patterns, items, |pattern, item| {
                    self.holds(pattern, item, bindings)
                })
            })),
            ("$unordered", _) => with_operand(operand, bindings, |wanted| {
                wanted
                    .as_array()
                    .zip(items)
                    .is_some_and(|(wanted, items)| pair_all(wanted, items, Value::eq))
            }),
            _ => Some(false),
        }
    }
}

/// The string or number that an operand stands for, as text.
fn operand_text(operand: &Value, bindings: Bindings) -> Option<String> {
    match resolve(operand, bindings) {
        Resolved::Value(value) => Some(as_text(&value)?.into_owned()),
        Resolved::Omitted | Resolved::Missing => None,
    }
}

/// Applies `test` to what an operand stands for.
///
/// An argument sent as null was left out. A field that the user lacks matches nothing, or a missing
/// tenant would open every record.
fn with_operand(operand: &Value, bindings: Bindings, test: impl FnOnce(&Value) -> bool) -> Outcome {
    match resolve(operand, bindings) {
        Resolved::Value(value) if value.is_null() && !operand.is_null() => {
            let is_users_field = operand
                .as_str()
                .is_some_and(|name| name.starts_with("$user"));
            if is_users_field { Some(false) } else { None }
        }
        Resolved::Value(value) => Some(test(&value)),
        Resolved::Omitted => None,
        Resolved::Missing => Some(false),
    }
}

/// Compares a text with an operand, both without regard to letter case.
fn with_texts(
    operand: &Value,
    text: Option<Cow<str>>,
    bindings: Bindings,
    test: fn(&str, &str) -> bool,
) -> Outcome {
    with_operand(operand, bindings, |wanted| {
        text.zip(as_text(wanted))
            .is_some_and(|(text, wanted)| test(&folded(&text), &folded(&wanted)))
    })
}

/// Whether each item can be given a pattern of its own that it fits, with none left over.
fn pair_all(patterns: &[Value], items: &[Value], fits: impl Fn(&Value, &Value) -> bool) -> bool {
    patterns.len() == items.len()
        && best_pairing(items.len(), &vec![1; patterns.len()], |item, pattern| {
            fits(&patterns[pattern], &items[item])
        })
        .iter()
        .all(Option::is_some)
}
