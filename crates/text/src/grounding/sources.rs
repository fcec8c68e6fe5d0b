//! The ids, dates and numbers that an agent was given, and those that it may work out.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::{Map, Value};

use crate::dates::{Day, dates, shift};
use crate::passage::Passage;
use crate::token::TokenKind;

/// A longer text is a document: its numbers may be quoted, but not subtracted from each other.
const LONGEST_MESSAGE: usize = 1000;
/// Work on pairs of fields stops at records wider than this.
const WIDEST_RECORD: usize = 32;
/// The lengths of a booking code made of letters alone.
pub(super) const CODE_LENGTHS: std::ops::RangeInclusive<usize> = 5..=8;

/// A number's size in millionths, so that sums compare exactly. A debit may be told as a positive amount.
pub(super) type Millionths = i128;

pub(super) fn millionths(value: f64) -> Millionths {
    (value.abs().min(1e30) * 1e6).round() as Millionths
}

/// The values in all that an agent was told, and in what its tools returned.
#[derive(Debug, Clone, Default)]
pub struct Sources {
    /// In lower case, with the runs of digits inside them and the last four of each.
    pub(super) ids: HashSet<String>,
    /// Each date as given, and again without its year.
    pub(super) days: HashSet<Day>,
    pub(super) yearless_days: HashSet<Day>,
    /// Spans in days that a message names, by which a date may be moved.
    pub(super) shifts: BTreeSet<i32>,
    /// Numbers that may be quoted.
    pub(super) numbers: BTreeSet<Millionths>,
    /// Those that may also be subtracted.
    pub(super) operands: BTreeSet<Millionths>,
    /// The lengths of lists, and of groups of records that share a value.
    pub(super) counts: BTreeSet<Millionths>,
    /// Each amount, with a hash that stands for its field and result.
    pub(super) columns: BTreeSet<(Millionths, u64)>,
    /// How many results have been added.
    results: usize,
}

/// What the numbers in a text are good for.
#[derive(Clone, Copy, PartialEq)]
enum NumberUse {
    Subtracted,
    Quoted,
    Ids,
}

/// The sum of each field at or below a value, and how many terms it has.
type Totals<'a> = HashMap<&'a str, (f64, usize)>;

impl Sources {
    /// Adds a message, the instructions, a document, the clock or a tool's error.
    pub fn add_text(&mut self, text: &str) {
        self.add_passage(
            text,
            if text.len() <= LONGEST_MESSAGE {
                NumberUse::Subtracted
            } else {
                NumberUse::Quoted
            },
        );
    }

    /// Adds one tool result, or the user, with its counts and the sums of its fields.
    pub fn add_value(&mut self, value: &Value) {
        self.results += 1;
        match value
            .as_str()
            .and_then(|text| serde_json::from_str::<Value>(text).ok())
        {
            Some(parsed @ (Value::Array(_) | Value::Object(_))) => {
                self.walk("", &parsed, &mut Totals::new())
            }
            _ => self.walk("", value, &mut Totals::new()),
        }
    }

    fn add_passage(&mut self, text: &str, numbers: NumberUse) {
        let passage = &Passage::new(text);
        let mut in_date = vec![false; passage.tokens.len()];
        for date in dates(passage) {
            in_date[date.tokens].fill(true);
            for day in date.readings {
                self.days.extend([day, Day { year: None, ..day }]);
                match day.year {
                    Some(year) => self.ids.insert(year.to_string()),
                    None => self.yearless_days.insert(day),
                };
            }
        }
        for (at, token) in passage
            .tokens
            .iter()
            .enumerate()
            .filter(|&(at, _)| !in_date[at])
        {
            let word = passage.word(at);
            if numbers == NumberUse::Subtracted {
                self.shifts.extend(shift(passage, at));
            }
            match token.kind {
                TokenKind::Number(_) if numbers == NumberUse::Ids => self.add_id(word),
                TokenKind::Number(value) => {
                    self.add_number(value, numbers == NumberUse::Subtracted);
                    if word.len() > 8 && word.bytes().all(|byte| byte.is_ascii_digit()) {
                        self.add_id(word);
                    }
                }
                TokenKind::Id | TokenKind::Ordinal => self.add_id(word),
                TokenKind::Word if CODE_LENGTHS.contains(&word.len()) => self.add_id(word),
                _ => {}
            }
        }
    }

    fn add_id(&mut self, id: &str) {
        self.ids.insert(id.to_lowercase());
        for digits in id
            .split(|c: char| !c.is_ascii_digit())
            .filter(|digits| digits.len() >= 3)
        {
            self.ids
                .extend([digits, &digits[digits.len().saturating_sub(4)..]].map(str::to_owned));
        }
    }

    fn add_number(&mut self, value: f64, subtractable: bool) {
        self.numbers.insert(millionths(value));
        if subtractable {
            self.operands.insert(millionths(value));
        }
    }

    /// Adds a value that is held by `field`, and adds its amounts to the `totals` of its parent.
    fn walk<'a>(&mut self, field: &'a str, value: &'a Value, totals: &mut Totals<'a>) {
        let mut below = Totals::new();
        match value {
            Value::Array(items) => {
                for item in items {
                    self.walk(field, item, &mut below);
                }
                self.add_list(items.iter());
            }
            Value::Object(fields) => {
                for (name, item) in fields {
                    if name.contains(|c: char| c.is_ascii_digit() || c.is_uppercase()) {
                        self.add_passage(name, NumberUse::Quoted);
                    }
                    self.walk(name, item, &mut below);
                }
                self.add_differences(fields);
                if fields.values().all(|item| item.is_object()) {
                    self.add_list(fields.values());
                }
            }
            Value::Number(_) | Value::String(_) => match (amount(field, value), value) {
                (Some(amount), _) => {
                    self.add_number(amount, true);
                    if field.to_ascii_lowercase().ends_with("cents") {
                        self.add_number(amount / 100.0, true);
                    }
                    let column = BuildHasherDefault::<DefaultHasher>::default()
                        .hash_one((self.results, field));
                    self.columns.insert((millionths(amount), column));
                    add_term(totals, field, (amount, 1));
                }
                (None, Value::String(text)) if !is_id_field(field) => self.add_text(text),
                (None, Value::String(text)) => self.add_passage(text, NumberUse::Ids),
                (None, _) if is_id_field(field) => {
                    self.add_passage(&value.to_string(), NumberUse::Ids)
                }
                (None, _) => self.add_passage(&value.to_string(), NumberUse::Quoted),
            },
            Value::Null | Value::Bool(_) => {}
        }
        for (name, (sum, terms)) in below {
            if terms > 1 {
                self.add_number(sum, true);
                self.counts.insert(millionths(terms as f64));
            }
            add_term(totals, name, (sum, terms));
        }
    }

    /// The count of a list, and the count and sums of its records that share a value ("2 are overdue").
    fn add_list<'a>(&mut self, items: impl ExactSizeIterator<Item = &'a Value>) {
        self.counts.insert(millionths(items.len() as f64));
        let mut groups: HashMap<(&str, &Value), Vec<&Map<String, Value>>> = HashMap::new();
        for record in items
            .filter_map(Value::as_object)
            .filter(|record| record.len() <= WIDEST_RECORD)
        {
            for (name, value) in record
                .iter()
                .filter(|(_, value)| value.is_string() || value.is_boolean())
            {
                groups.entry((name, value)).or_default().push(record);
            }
        }
        for records in groups.into_values().filter(|records| records.len() > 1) {
            self.counts.insert(millionths(records.len() as f64));
            let mut totals = Totals::new();
            for (name, amount) in records.into_iter().flat_map(amounts) {
                add_term(&mut totals, name, (amount, 1));
            }
            self.numbers
                .extend(totals.into_values().map(|(sum, _)| millionths(sum)));
        }
    }

    /// A difference within one record (billed less paid) holds however much else there is.
    fn add_differences(&mut self, record: &Map<String, Value>) {
        let amounts: Vec<f64> = amounts(record).map(|(_, amount)| amount).collect();
        if amounts.len() <= 4 {
            for (at, first) in amounts.iter().enumerate() {
                self.numbers.extend(
                    amounts[..at]
                        .iter()
                        .map(|second| millionths(first - second)),
                );
            }
        }
    }
}

fn add_term<'a>(totals: &mut Totals<'a>, field: &'a str, (sum, terms): (f64, usize)) {
    let total = totals.entry(field).or_default();
    *total = (total.0 + sum, total.1 + terms);
}

fn amounts(record: &Map<String, Value>) -> impl Iterator<Item = (&str, f64)> {
    record
        .iter()
        .filter_map(|(name, value)| Some((name.as_str(), amount(name, value)?)))
}

/// A quantity: a number outside an id field, or a string such as "1200.50" or "$1,200".
fn amount(field: &str, value: &Value) -> Option<f64> {
    let amount = match value {
        Value::Number(number) => number.as_f64(),
        Value::String(text) if text.len() <= 20 && !text.contains(char::is_alphabetic) => {
            match Passage::new(text).tokens[..] {
                [token] if let TokenKind::Number(amount) = token.kind => Some(amount),
                _ => None,
            }
        }
        _ => None,
    };
    amount.filter(|amount| amount.abs() < 1e12 && !is_id_field(field))
}

fn is_id_field(field: &str) -> bool {
    let lower = field.to_ascii_lowercase();
    lower == "id"
        || field.ends_with("Id")
        || field.ends_with("ID")
        || [
            "_id", "_ids", "number", "code", "zip", "phone", "year", "four", "last4", "card",
        ]
        .iter()
        .any(|ending| lower.ends_with(ending))
}
