//! The rules that all JSON values follow here: numbers by value, ids as text, dates by the calendar.

use std::borrow::Cow;
use std::cmp::Ordering;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use serde_json::Value;

/// The largest whole number that a float holds exactly.
const MAX_EXACT_FLOAT: f64 = 9_007_199_254_740_992.0;

/// Rewrites `1200.0` as `1200`, so that `==` and digests compare numbers by value.
pub fn normalise(value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number
                .as_f64()
                .filter(|float| float.fract() == 0.0 && float.abs() <= MAX_EXACT_FLOAT)
            {
                *value = Value::from(whole as i64);
            }
        }
        Value::Array(items) => {
            for item in items {
                normalise(item);
            }
        }
        Value::Object(fields) => {
            for field in fields.values_mut() {
                normalise(field);
            }
        }
        _ => {}
    }
}

/// The value with `1200.0` written as `1200` throughout, so that numbers compare by value.
pub fn normalised(mut value: Value) -> Value {
    normalise(&mut value);
    value
}

/// A string or a number as text.
pub fn as_text(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::String(text) => Some(Cow::Borrowed(text)),
        Value::Number(number) => Some(Cow::Owned(number.to_string())),
        _ => None,
    }
}

/// Follows a dotted path. The empty path leads to the value itself.
pub fn at_path<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    let mut found = value;
    for step in path.split('.').filter(|step| !step.is_empty()) {
        found = match found {
            Value::Array(items) => items.get(step.parse::<usize>().ok()?)?,
            _ => found.get(step)?,
        };
    }
    Some(found)
}

/// Calls `visit` with each string and number, and the keys that lead to it.
pub fn for_each_leaf<'a>(value: &'a Value, visit: &mut impl FnMut(&[&'a str], Cow<'a, str>)) {
    fn walk<'a>(
        value: &'a Value,
        keys: &mut Vec<&'a str>,
        visit: &mut impl FnMut(&[&'a str], Cow<'a, str>),
    ) {
        match value {
            Value::Array(items) => {
                for item in items {
                    walk(item, keys, visit);
                }
            }
            Value::Object(fields) => {
                for (key, field) in fields {
                    keys.push(key);
                    walk(field, keys, visit);
                    keys.pop();
                }
            }
            _ => {
                if let Some(text) = as_text(value) {
                    visit(keys, text);
                }
            }
        }
    }
    walk(value, &mut Vec::new(), visit);
}

/// Applies a JSON merge patch (RFC 7396).
pub fn merge_patch(target: &mut Value, patch: &Value) {
    let Value::Object(changes) = patch else {
        target.clone_from(patch);
        return;
    };
    if !target.is_object() {
        *target = Value::Object(Default::default());
    }
    let Value::Object(fields) = target else {
        return;
    };
    for (key, change) in changes {
        if change.is_null() {
            fields.shift_remove(key);
        } else {
            merge_patch(fields.entry(key).or_insert(Value::Null), change);
        }
    }
}

/// Reads an ISO date, or date and time. One with no offset is in UTC.
pub fn instant(text: &str) -> Option<Timestamp> {
    if text.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    if let Ok(with_offset) = text.parse() {
        return Some(with_offset);
    }
    let civil: DateTime = text.parse().ok()?;
    Some(civil.to_zoned_datetime(TimeZone::UTC).ok()?.timestamp())
}

/// Orders two numbers or two ISO dates. A bare date equals every time on that day.
pub fn order(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => match (left.as_i128(), right.as_i128()) {
            (Some(left), Some(right)) => Some(left.cmp(&right)),
            _ => left.as_f64()?.partial_cmp(&right.as_f64()?),
        },
        (Value::String(left), Value::String(right))
            if left.len().min(right.len()) == "2026-01-01".len() =>
        {
            let day = |text: &str| text.get(.."2026-01-01".len())?.parse::<Date>().ok();
            Some(day(left)?.cmp(&day(right)?))
        }
        (Value::String(left), Value::String(right)) => Some(instant(left)?.cmp(&instant(right)?)),
        _ => None,
    }
}

/// The first `most` characters, with an ellipsis if there were more.
pub fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The map or list that a text holds as JSON.
pub fn embedded(text: &str) -> Option<Value> {
    if !text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    serde_json::from_str(text).ok().map(normalised)
}

/// Reads a count, also as dataframes and exporters write one: `3.0` or `"3"`.
pub fn whole(value: &Value) -> Option<u64> {
    let text = as_text(value)?;
    if let Ok(count) = text.parse() {
        return Some(count);
    }
    let number: f64 = text.parse().ok()?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
}

/// The map or list that a string holds as JSON, or else the value as it is.
pub fn unpacked(value: Value) -> Value {
    value.as_str().and_then(embedded).unwrap_or(value)
}
