//! The ids, dates and numbers that an agent was given, and those that it may work out.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::{Map, Value};

use super::dotted_times::{dotted_times, is_called_time};
use super::quantity::{Millionths, Quantity, millionths};
use crate::calendar::is_ordinal_ending;
use crate::currencies::currency;
use crate::dates::{Day, dates, shift};
use crate::digit_runs::digit_runs;
use crate::normalize::{is_among, leading_digits};
use crate::passage::Passage;
use crate::token::TokenKind;

/// A longer text is a document: its numbers may be quoted, but few of them are worked with.
const LONGEST_MESSAGE: usize = 1000;
/// Records wider than this are not grouped by their fields.
const WIDEST_RECORD: usize = 32;
/// Words that name a day which only a calendar can find.
const RELATIVE_DATES: &str = "monday tuesday wednesday thursday friday saturday sunday weekend weekly fortnight \
    month months monthly quarter year years";
/// The lengths of a booking code made of letters alone.
pub(super) const CODE_LENGTHS: std::ops::RangeInclusive<usize> = 5..=8;

/// How a source gives a number.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Given {
    pub is_negative: bool,
    pub quantity: Quantity,
}

/// The values in all that an agent was told, and in what its tools returned.
#[derive(Debug, Clone, Default)]
pub struct Sources {
    /// In lower case, with the runs of digits inside them and the last four of each.
    pub(super) ids: HashSet<String>,
    /// What each id has before its first digit.
    pub(super) id_prefixes: HashSet<String>,
    /// Each date as given, and again without its year.
    pub(super) days: HashSet<Day>,
    pub(super) yearless_days: HashSet<Day>,
    /// Spans in days that a message names, by which a date may be moved.
    pub(super) shifts: BTreeSet<i32>,
    /// Spans that a document or a record names, which may or may not apply to a date.
    pub(super) possible_shifts: BTreeSet<i32>,
    /// Whether a day is given in a way that is not read, such as "next Friday".
    pub(super) has_unread_dates: bool,
    /// Whether a number may be a date and time.
    pub(super) has_timestamps: bool,
    /// Times of day, in seconds since midnight.
    pub(super) times: BTreeSet<u32>,
    /// Numbers that may be hours, as in "at 3".
    pub(super) bare_hours: BTreeSet<u32>,
    /// Numbers that may be quoted, with the ways in which each is given.
    pub(super) numbers: BTreeMap<Millionths, Vec<Given>>,
    /// The sum of each field of a result, over all its records and over those that share a value.
    pub(super) sums: BTreeSet<Millionths>,
    /// The numbers that may be added and subtracted.
    pub(super) terms: BTreeSet<Millionths>,
    /// Those that a term may be multiplied by.
    pub(super) factors: BTreeSet<Millionths>,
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
    Operands,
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
                NumberUse::Operands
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
                self.walk("", None, &parsed, &mut Totals::new())
            }
            _ => self.walk("", None, value, &mut Totals::new()),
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
        for run in digit_runs(passage) {
            if !in_date[run.tokens.start] {
                self.ids.extend(run.spellings);
            }
        }
        for (at, token) in passage.tokens.iter().enumerate() {
            if in_date[at] {
                continue;
            }
            let word = passage.word(at);
            match numbers {
                NumberUse::Operands => self.shifts.extend(shift(passage, at)),
                NumberUse::Quoted => self.possible_shifts.extend(shift(passage, at)),
                NumberUse::Ids => {}
            }
            if word.contains('.') && is_called_time(passage, at) {
                self.times
                    .extend(dotted_times(passage, at).into_iter().flatten());
            }
            match token.kind {
                TokenKind::Number(_) if numbers == NumberUse::Ids => self.add_id(word),
                TokenKind::Number(value) => self.add_written_number(passage, at, value, numbers),
                TokenKind::Time(seconds) => self.add_time(passage, at, seconds),
                TokenKind::Id | TokenKind::Ordinal => self.add_id(word),
                TokenKind::Word => {
                    self.has_unread_dates |=
                        numbers == NumberUse::Operands && is_among(word, RELATIVE_DATES);
                    if CODE_LENGTHS.contains(&word.len()) {
                        self.ids.insert(word.to_lowercase());
                    }
                }
                TokenKind::Unit => {}
            }
        }
    }

    fn add_written_number(&mut self, passage: &Passage, at: usize, value: f64, numbers: NumberUse) {
        let quantity = Quantity::at(passage, at);
        self.add_number(value, quantity);
        // A document's many numbers would make any amount seem worked out, so only its prices and rates count.
        if numbers == NumberUse::Operands
            || matches!(quantity, Quantity::Money(_) | Quantity::Percent)
        {
            self.add_operand(value, quantity);
        }
        let word = passage.word(at);
        // "401k" is also written "401(k)".
        if word.ends_with('k') || (word.len() > 8 && word.bytes().all(|byte| byte.is_ascii_digit()))
        {
            self.add_id(word);
        }
        if (1.0..=12.0).contains(&value)
            && is_among(
                passage.previous_word(at),
                "at by after before around from to until",
            )
        {
            self.bare_hours.insert(value as u32);
        }
    }

    fn add_time(&mut self, passage: &Passage, at: usize, seconds: u32) {
        let token = passage.tokens[at];
        self.times.insert(seconds);
        // "3:30" may be in the afternoon.
        if token.unit.is_none() && passage.word(at).find(':') == Some(1) {
            self.times.insert(seconds + 12 * 3600);
        }
        // A timetable's "01:30+1" is on the next day.
        if passage.gap(at + 1) == "+" && passage.word(at + 1) == "1" {
            self.possible_shifts.insert(1);
        }
    }

    fn add_id(&mut self, id: &str) {
        self.ids.extend([id.to_lowercase(), without_separators(id)]);
        let prefix = id_prefix(id);
        if !prefix.is_empty() {
            self.id_prefixes.insert(prefix);
        }
        for digits in id
            .split(|c: char| !c.is_ascii_digit())
            .filter(|digits| digits.len() >= 3)
        {
            self.ids
                .extend([digits, &digits[digits.len().saturating_sub(4)..]].map(str::to_owned));
        }
        // "24MP" is also written "24 MP".
        let (number, unit) = id.split_at(leading_digits(id));
        if unit.len() <= 3
            && unit.starts_with(char::is_alphabetic)
            && !is_ordinal_ending(unit)
            && !number.is_empty()
        {
            self.ids.insert(number.to_owned());
        }
    }

    fn add_number(&mut self, value: f64, quantity: Quantity) {
        let given = Given {
            is_negative: value < 0.0,
            quantity,
        };
        let ways = self.numbers.entry(millionths(value)).or_default();
        if !ways.contains(&given) {
            ways.push(given);
        }
    }

    fn add_operand(&mut self, value: f64, quantity: Quantity) {
        if quantity.is_factor() {
            self.factors.insert(millionths(value));
        } else {
            self.terms.insert(millionths(value));
        }
    }

    /// Adds the number that a field of a record holds.
    fn add_amount(&mut self, field: &str, amount: f64, quantity: Quantity) {
        self.add_number(amount, quantity);
        self.add_operand(amount, quantity);
        // It may be a phone or account number, which a reply writes in groups.
        if amount >= 1e6 && amount.fract() == 0.0 {
            self.add_id(&amount.to_string());
        }
        let name = field.to_ascii_lowercase();
        if name.ends_with("cents") {
            self.add_number(amount / 100.0, quantity);
            self.add_operand(amount / 100.0, quantity);
        }
        if name.contains("days") && (1.0..=366.0).contains(&amount) {
            self.possible_shifts.insert(amount as i32);
        }
        let column = BuildHasherDefault::<DefaultHasher>::default().hash_one((self.results, field));
        self.columns.insert((millionths(amount), column));
    }

    /// Adds a value that is held by `field`, and adds its amounts to the `totals` of its parent.
    /// `currency` is the one that its record names.
    fn walk<'a>(
        &mut self,
        field: &'a str,
        currency: Option<&'static str>,
        value: &'a Value,
        totals: &mut Totals<'a>,
    ) {
        let mut below = Totals::new();
        self.has_timestamps |= !is_id_field(field) && value.as_f64().is_some_and(may_be_timestamp);
        match value {
            Value::Array(items) => {
                for item in items {
                    self.walk(field, currency, item, &mut below);
                }
                self.add_list(items.iter());
            }
            Value::Object(fields) => {
                let currency = currency_of(fields).or(currency);
                for (name, item) in fields {
                    if name.contains(|c: char| c.is_ascii_digit() || c.is_uppercase()) {
                        self.add_passage(name, NumberUse::Quoted);
                    }
                    self.walk(name, currency, item, &mut below);
                }
                if fields.values().all(|item| item.is_object()) {
                    self.add_list(fields.values());
                }
            }
            Value::Number(_) | Value::String(_) => match (amount(field, value), value) {
                (Some(amount), _) => {
                    self.add_amount(field, amount, quantity_of(field, value, currency));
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
                self.sums.insert(millionths(sum));
                self.add_operand(sum, Quantity::Unknown);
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
            for (sum, _) in totals.into_values() {
                self.sums.insert(millionths(sum));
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

/// What a field's number measures, as far as its name and its text say.
fn quantity_of(field: &str, value: &Value, currency: Option<&'static str>) -> Quantity {
    if let Value::String(text) = value {
        let quantity = Quantity::at(&Passage::new(text), 0);
        if quantity != Quantity::Unknown {
            return quantity;
        }
    }
    if is_among(
        field.rsplit('_').next().unwrap_or(field),
        "qty quantity count",
    ) {
        return Quantity::Count;
    }
    currency.map_or(Quantity::Unknown, Quantity::BesideCurrency)
}

/// The currency that a record names for its amounts.
fn currency_of(record: &Map<String, Value>) -> Option<&'static str> {
    currency(record.get("currency")?.as_str()?)
}

/// Whether a number may be the seconds or milliseconds from 1970 to a day of this century.
fn may_be_timestamp(number: f64) -> bool {
    (1e9..4e9).contains(&number) || (1e12..4e12).contains(&number)
}

/// What comes before an id's first digit, in lower case: "inv-".
pub(super) fn id_prefix(id: &str) -> String {
    id[..id.find(|c: char| c.is_ascii_digit()).unwrap_or(0)].to_lowercase()
}

/// An id in lower case, without the separators that stand beside a letter or in a long number.
pub(super) fn without_separators(id: &str) -> String {
    // "INV-1-2" is not "INV-12".
    let digit_groups = id
        .split(|c: char| !c.is_ascii_digit())
        .filter(|digits| !digits.is_empty());
    if digit_groups.count() > 1 && id.len() < 10 {
        return id.to_lowercase();
    }
    id.replace(['-', '_'], "").to_lowercase()
}
