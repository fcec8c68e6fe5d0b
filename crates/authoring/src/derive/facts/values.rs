//! New values for a fact. The agent may rank or compare what it reads, so a number or date keeps its
//! place among the others that it sees.

use callsheet_files::json::{as_text, for_each_leaf, normalised};
use callsheet_text::Passage;
use jiff::ToSpan;
use jiff::civil::Date;
use serde_json::{Value, json};

use super::find::Fact;
use crate::audit::Solution;

/// How many other records are looked at for a value to borrow.
const MOST_RECORDS: usize = 50;

/// Without the error that adding floats leaves.
pub(super) fn number(value: f64) -> Value {
    normalised(json!((value * 1e6).round() / 1e6))
}

/// Values that the agent meets nowhere else in the trial, best first.
pub(super) fn others(solution: &Solution, fact: &Fact) -> Vec<Value> {
    let suite = solution.suite;
    let mut rivals: Vec<String> = Vec::new();
    let results = json!(
        solution
            .trace
            .calls()
            .map(|call| &call.response)
            .collect::<Vec<_>>()
    );
    for_each_leaf(&results, &mut |keys, leaf| {
        rivals.extend(
            (keys.last().copied() == fact.path.last().map(String::as_str))
                .then(|| leaf.into_owned()),
        );
    });
    let (given, returned) = (
        solution.given(),
        Passage::new(&results.to_string().replace(',', ", ")),
    );
    let policy = Passage::new(suite.instructions().unwrap_or_default());
    let day = |text: &str| text.get(.."2026-01-01".len())?.parse::<Date>().ok();

    let mut others: Vec<Value> = match (fact.value.as_f64(), fact.value.as_str().and_then(day)) {
        (Some(old), _) => {
            let rivals = rivals.iter().filter_map(|text| text.parse().ok());
            let marks: Vec<f64> = rivals
                .chain(given.numbers())
                .chain(policy.numbers())
                .chain([0.0])
                .collect();
            let unit = if old.fract() != 0.0 && old.abs() < 10.0 {
                0.01
            } else {
                1.0
            };
            let steps = [0.2, 0.1, 0.03, 0.0]
                .map(|share| (old.abs() * share / unit).round().max(1.0) * unit);
            let news = steps.into_iter().flat_map(|step| [old + step, old - step]);
            news.filter(|new| keeps_place(&old, new, &marks))
                .map(number)
                .collect()
        }
        (_, Some(old)) => {
            let marks: Vec<Date> = rivals
                .iter()
                .map(String::as_str)
                .chain(suite.setup.now.as_str())
                .filter_map(day)
                .collect();
            let time = &fact.value.as_str().unwrap_or_default()["2026-01-01".len()..];
            let news = [3, -3, 1, -1]
                .into_iter()
                .filter_map(|days: i32| old.checked_add(days.days()).ok());
            let news =
                news.filter(|new| new.month() == old.month() && keeps_place(&old, new, &marks));
            news.map(|new| format!("{new}{time}").into()).collect()
        }
        // Text may be what the agent picked the record by, unless there was only one.
        _ if rivals.iter().any(|rival| fact.value != **rival) => Vec::new(),
        _ => {
            let records = suite
                .setup
                .fixtures
                .records(&fact.collection)
                .take(MOST_RECORDS);
            let field = |record: &Value| {
                fact.path
                    .iter()
                    .try_fold(record, |value, key| value.get(key))
                    .cloned()
            };
            records
                .filter_map(|(_, record)| field(record))
                .filter(Value::is_string)
                .collect()
        }
    };
    others.retain(|new| {
        let is_met = |text: &str| {
            given.mentions(text)
                || returned.mentions(text)
                || new.is_number() && policy.mentions(text)
        };
        as_text(new).is_some_and(|text| !text.trim().is_empty() && !is_met(&text))
    });
    others
}

fn keeps_place<T: PartialOrd>(old: &T, new: &T, marks: &[T]) -> bool {
    marks
        .iter()
        .all(|mark| mark == old || old.partial_cmp(mark) == new.partial_cmp(mark))
}
