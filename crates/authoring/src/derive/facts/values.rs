//! New values for a fact. The agent may rank or compare what it reads, so a number or date keeps its
//! place among the others that it sees.

use callsheet_files::json::{as_text, for_each_leaf};
use callsheet_text::Passage;
use jiff::ToSpan;
use jiff::civil::Date;
use serde_json::{Value, json};

use super::fact::{Fact, number};
use crate::audit::Solution;

/// How many other records are looked at for a value to borrow.
const MOST_RECORDS: usize = 50;

/// Proposes values for a fact that the agent meets nowhere else in the trial, best first.
pub(super) fn replacements(solution: &Solution, fact: &Fact) -> Vec<Value> {
    let suite = solution.suite;
    let responses: Vec<_> = solution.trace.calls().map(|call| &call.response).collect();
    let results = json!(responses);
    // The values that the agent sees under the same key, in any record.
    let mut peers: Vec<String> = Vec::new();
    for_each_leaf(&results, &mut |keys, leaf| {
        if keys.last().copied() == fact.path.last().map(String::as_str) {
            peers.push(leaf.into_owned());
        }
    });
    let given = solution.given();
    let returned = Passage::new(&results.to_string().replace(',', ", "));
    let policy = Passage::new(suite.instructions().unwrap_or_default());

    let mut values = if let Some(old) = fact.value.as_f64() {
        let mut bounds: Vec<f64> = peers.iter().filter_map(|text| text.parse().ok()).collect();
        bounds.extend(given.numbers().chain(policy.numbers()));
        bounds.push(0.0);
        nearby_numbers(old, &bounds)
    } else if let Some((old, time)) = fact.value.as_str().and_then(split_date) {
        let texts = peers
            .iter()
            .map(String::as_str)
            .chain(suite.setup.now.as_str());
        let bounds: Vec<Date> = texts.filter_map(split_date).map(|(date, _)| date).collect();
        nearby_dates(old, time, &bounds)
    } else if peers.iter().all(|peer| fact.value == **peer) {
        texts_of_other_records(solution, fact)
    } else {
        // The agent may have picked the record by this text.
        Vec::new()
    };
    values.retain(|value| {
        let Some(text) = as_text(value) else {
            return false;
        };
        let is_met = given.mentions(&text)
            || returned.mentions(&text)
            || (value.is_number() && policy.mentions(&text));
        !text.trim().is_empty() && !is_met
    });
    values
}

fn nearby_numbers(old: f64, bounds: &[f64]) -> Vec<Value> {
    let unit = if old.fract() != 0.0 && old.abs() < 10.0 {
        0.01
    } else {
        1.0
    };
    let mut numbers = Vec::new();
    for share in [0.2, 0.1, 0.03, 0.0] {
        let step = (old.abs() * share / unit).round().max(1.0) * unit;
        for new in [old + step, old - step] {
            if keeps_place(&old, &new, bounds) {
                numbers.push(number(new));
            }
        }
    }
    numbers
}

/// Splits an ISO date from the time that may follow it.
fn split_date(text: &str) -> Option<(Date, &str)> {
    let (date, time) = text.split_at_checked("2026-01-01".len())?;
    Some((date.parse().ok()?, time))
}

fn nearby_dates(old: Date, time: &str, bounds: &[Date]) -> Vec<Value> {
    let mut dates = Vec::new();
    for days in [3_i32, -3, 1, -1] {
        if let Ok(new) = old.checked_add(days.days())
            && new.month() == old.month()
            && keeps_place(&old, &new, bounds)
        {
            dates.push(format!("{new}{time}").into());
        }
    }
    dates
}

/// Borrows the same field's text from the other records of the collection.
fn texts_of_other_records(solution: &Solution, fact: &Fact) -> Vec<Value> {
    let records = solution.suite.setup.fixtures.records(&fact.collection);
    let mut texts = Vec::new();
    for (_, record) in records.take(MOST_RECORDS) {
        let mut value: &Value = record;
        for key in &fact.path {
            value = &value[key];
        }
        if value.is_string() {
            texts.push(value.clone());
        }
    }
    texts
}

/// Whether the new value is on the same side of every bound as the old one.
fn keeps_place<T: PartialOrd>(old: &T, new: &T, bounds: &[T]) -> bool {
    bounds
        .iter()
        .all(|bound| bound == old || old.partial_cmp(bound) == new.partial_cmp(bound))
}
