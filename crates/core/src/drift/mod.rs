//! Drift: a recorded result that tells the agent something else than the world's response does.
//!
//! A real tool and its mock seldom print alike. Counting each difference of format would hide the few calls
//! that succeeded there and fail here, or whose values differ.

mod python;

use std::sync::LazyLock;

use callsheet_files::input::yaml_value;
use callsheet_files::json::as_text;
use regex::{Captures, Regex};
use serde_json::{Map, Value};

use crate::trace::{Call, Response};

/// How many layers of quoting and wrapping are taken off a recorded value.
const MAX_WRAPPINGS: usize = 6;
/// The keys under which frameworks put a tool's whole result.
const WRAPPERS: [&str; 10] = [
    "result",
    "results",
    "structuredContent",
    "content",
    "data",
    "output",
    "response",
    "value",
    "text",
    "message",
];
/// The keys that stand beside those, and say only that the call went well.
const ENVELOPE: [&str; 8] = [
    "type",
    "isError",
    "is_error",
    "error",
    "ok",
    "success",
    "status",
    "annotations",
];

/// Whether a recorded result differs from the world's response in more than its format.
pub fn is_drift(response: &Response, recorded: &str) -> bool {
    match response {
        Response::Result(result) => {
            let text = Value::from(recorded);
            let is_same = |ours: &Value| {
                is_form_of(ours, &text, MAX_WRAPPINGS)
                    || is_form_of(
                        &parse(recorded).unwrap_or_else(|| text.clone()),
                        ours,
                        MAX_WRAPPINGS,
                    )
            };
            !is_same(result)
                && !result
                    .as_str()
                    .and_then(parse)
                    .is_some_and(|parsed| is_same(&parsed))
        }
        Response::Error(error) => {
            let repeats_message =
                !error.message.is_empty() && recorded.contains(error.message.trim());
            !repeats_message && !reads_as_error(&Value::from(recorded), MAX_WRAPPINGS)
        }
    }
}

/// Whether a result has words of failure where an error would have them.
pub(crate) fn mentions_failure(result: &Value) -> bool {
    reads_as_error(result, MAX_WRAPPINGS)
}

/// Whether a call succeeded where it was recorded, and fails in the world with no fault to explain that.
pub(crate) fn succeeded_only_in_recording(call: &Call) -> bool {
    matches!(call.response, Response::Error(_))
        && call.fault.is_none()
        && call
            .drift
            .as_ref()
            .is_some_and(|recorded| is_drift(&call.response, recorded))
}

/// Whether `dressed` is `bare` once it is parsed and unwrapped. `bare` itself stays as it is, or a difference
/// between two wrappings would be lost.
fn is_form_of(bare: &Value, dressed: &Value, wrappings_left: usize) -> bool {
    if is_equal(bare, dressed) {
        return true;
    }
    let Some(left) = wrappings_left.checked_sub(1) else {
        return false;
    };
    match dressed {
        Value::String(text) => {
            let parsed = parse(text).or_else(|| parse_yaml_like(bare, text));
            parsed.is_some_and(|parsed| is_form_of(bare, &parsed, left))
        }
        _ => unwrapped(dressed).is_some_and(|inner| is_form_of(bare, inner, left)),
    }
}

/// Reads JSON or a Python literal, bare or in a Markdown fence.
fn parse(text: &str) -> Option<Value> {
    let text = text.trim();
    let fenced = text
        .strip_prefix("```")
        .and_then(|rest| rest.strip_suffix("```"));
    let text = fenced.map_or(text, |inner| inner.trim_start_matches(char::is_alphabetic));
    serde_json::from_str(text)
        .ok()
        .or_else(|| python::parse(text))
}

/// Nearly any text is valid YAML, so it is read as such only where the world has a list or a map.
fn parse_yaml_like(ours: &Value, text: &str) -> Option<Value> {
    if ours.is_array() || ours.is_object() {
        yaml_value(text)
    } else {
        None
    }
}

/// What is inside a wrapping such as `{"result": …}`, or a list of one block of content.
fn unwrapped(value: &Value) -> Option<&Value> {
    match value {
        Value::Array(items) => match items.as_slice() {
            [only] => Some(only),
            _ => None,
        },
        Value::Object(fields) if !reports_failure(fields, 0) => {
            let is_packaging =
                |key: &String| WRAPPERS.contains(&key.as_str()) || ENVELOPE.contains(&key.as_str());
            if fields.keys().all(is_packaging) {
                return WRAPPERS.iter().find_map(|key| fields.get(*key));
            }
            // The key of a lone list only names it, as in `{"orders": […]}`.
            fields
                .values()
                .next()
                .filter(|only| fields.len() == 1 && only.is_array())
        }
        _ => None,
    }
}

/// Compares two values but for the order of keys, null fields, spacing and the spelling of numbers.
fn is_equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        _ if left == right => true,
        (Value::Object(left), Value::Object(right)) => {
            let is_unset =
                |(key, field): (&String, &Value)| left.contains_key(key) || field.is_null();
            right.iter().all(is_unset)
                && left
                    .iter()
                    .all(|(key, field)| is_equal(field, right.get(key).unwrap_or(&Value::Null)))
        }
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len()
                && left
                    .iter()
                    .zip(right)
                    .all(|(left, right)| is_equal(left, right))
        }
        (Value::Number(left), Value::Number(right)) if left.is_f64() || right.is_f64() => {
            // Two languages may round the last digit of a sum differently.
            let floats = left.as_f64().zip(right.as_f64());
            floats.is_some_and(|(left, right)| (left - right).abs() <= left.abs() * 1e-14)
        }
        (Value::Null, Value::String(text)) | (Value::String(text), Value::Null) => {
            text.trim().is_empty()
        }
        _ => as_text(left)
            .zip(as_text(right))
            .is_some_and(|(left, right)| plain(&left) == plain(&right)),
    }
}

/// A text with single spaces, with no zeros at the end of its decimals, and with a space in `2026-01-01T09:00`.
fn plain(text: &str) -> String {
    static FIGURES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[0-9]+(\.[0-9]+)+|[0-9]{4}-[0-9]{2}-[0-9]{2}T").expect("the pattern is valid")
    });
    let respelled = FIGURES.replace_all(text, |found: &Captures| {
        let figure = &found[0];
        if figure.matches('.').count() == 1 {
            figure
                .trim_end_matches('0')
                .trim_end_matches('.')
                .to_owned()
        } else {
            figure.replace('T', " ")
        }
    });
    respelled.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether a recorded result says that the call failed, in whatever words.
fn reads_as_error(recorded: &Value, wrappings_left: usize) -> bool {
    static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?i)(error|exception)\b|\b(traceback|fail(ed|ure)?|invalid|denied|declined|rejected|refused|forbidden|unauthori[sz]ed|unknown|unable|unavailable|insufficient|missing|cannot|(can|could|does)n?'t|could not|does not exist|not (found|allowed|permitted|available|enough|(a )?valid)|no such|no \w+( \w+)? (found|with|match\w*)|already exists|timed out|timeout|rate limit\w*|too many requests|bad request)\b",
        )
        .expect("the pattern is valid")
    });
    let Some(left) = wrappings_left.checked_sub(1) else {
        return false;
    };
    match recorded {
        Value::String(text) => match parse(text) {
            Some(parsed) => reads_as_error(&parsed, left),
            // Further down, such words are likelier to be a part of the data.
            None => FAILURE.is_match(text.trim_start().lines().next().unwrap_or_default()),
        },
        Value::Object(fields) if reports_failure(fields, left) => true,
        _ => unwrapped(recorded).is_some_and(|inner| reads_as_error(inner, left)),
    }
}

fn reports_failure(fields: &Map<String, Value>, wrappings_left: usize) -> bool {
    let is_set = |value: &Value| match value {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        _ => *value != 0,
    };
    fields.iter().any(
        |(key, value)| match key.to_lowercase().replace('_', "").as_str() {
            "error" | "errors" | "iserror" | "errorcode" | "errormessage" | "exception" => {
                is_set(value)
            }
            "ok" | "success" => *value == false,
            "status" | "statuscode" | "code" | "detail" | "message" => {
                value
                    .as_u64()
                    .is_some_and(|code| (400..600).contains(&code))
                    || *value == "error"
                    || reads_as_error(value, wrappings_left)
            }
            _ => false,
        },
    )
}
