//! The behaviour `recorded`: a tool answers as it once did to the same arguments.

use std::collections::HashMap;
use std::sync::Arc;

use callsheet_files::digest::Digest;
use callsheet_files::json::{as_text, unpacked};
use callsheet_files::redact::HIDDEN;
use serde_json::Value;

use crate::call_failure::CallFailure;
use crate::fixtures::Collection;
use crate::matcher::{Bindings, Matcher};
use crate::store::Store;
use crate::suite::{Behaviour, Tool};
use crate::trace::ToolError;

/// What picks among the recordings that have a call's arguments.
pub(super) struct RecordingChoice {
    /// The id of the trial's case, and then that of the case that it was derived from.
    case_ids: Arc<[String]>,
    /// How often the tool has run with these arguments in this trial.
    earlier_calls: usize,
}

/// How often each tool with recordings has run in one trial, by its name and arguments.
#[derive(Default)]
pub(super) struct RecordedCalls(HashMap<(String, Value), usize>);

impl RecordedCalls {
    /// Counts a call that is about to run.
    pub fn next(&mut self, tool: &Tool, args: &Value, case_ids: &Arc<[String]>) -> RecordingChoice {
        let mut earlier_calls = 0;
        if matches!(tool.behaviour, Behaviour::Recorded(_)) {
            let key = (tool.name.clone(), tool.recording_args(args));
            let calls = self.0.entry(key).or_default();
            earlier_calls = *calls;
            *calls += 1;
        }
        RecordingChoice {
            case_ids: Arc::clone(case_ids),
            earlier_calls,
        }
    }
}

/// The nth call with these arguments gets the nth recording of it, or the last. One with no `args` fits any.
pub(super) fn answer(
    tool: &Tool,
    store: &Store,
    collection: &str,
    bindings: Bindings,
    choice: &RecordingChoice,
) -> Result<Value, CallFailure> {
    let asked = tool.recording_args(bindings.args);
    let fits = |record: &Value, is_same_phrase: fn(&str, &str) -> bool| {
        let is_for_this_case = record
            .get("only_for")
            .is_none_or(|id| choice.case_ids.iter().any(|own| is_id(id, own)));
        record["tool"] == *tool.name
            && is_for_this_case
            && recorded_args(tool, record).is_none_or(|args| agree(&args, &asked, is_same_phrase))
    };
    let likely = store.narrowed(collection, |base| {
        likely_positions(base, tool, &asked, &choice.case_ids)
    });
    let fitting = |is_same_phrase: fn(&str, &str) -> bool| -> Vec<&Arc<Value>> {
        let records = likely.iter().map(|(_, record)| *record);
        records
            .filter(|record| fits(record, is_same_phrase))
            .collect()
    };
    let has_other_words = || {
        let all = store.find(collection, &Matcher::default(), bindings);
        all.iter().any(|(_, record)| fits(record, |_, _| true))
    };
    let mut recordings = fitting(|_, _| false);
    if recordings.is_empty() {
        recordings = fitting(|left, right| plain(left) == plain(right));
    }
    for own in choice.case_ids.iter() {
        let is_own = |record: &&Arc<Value>| is_id(&record["only_for"], own);
        if recordings.iter().any(is_own) {
            recordings.retain(is_own);
        }
    }
    let error = match recordings.get(choice.earlier_calls).or(recordings.last()) {
        Some(record) => match record["error"].as_str() {
            Some(message) if record.get("result").is_none() => {
                ToolError::new(ToolError::FAILED, message)
            }
            _ => return Ok(unpacked(record["result"].clone())),
        },
        None if has_other_words() => {
            ToolError::new(ToolError::NOT_FOUND, ToolError::RECORDED_IN_OTHER_WORDS)
        }
        None => ToolError::new(
            ToolError::NOT_FOUND,
            "no result was recorded for these arguments",
        ),
    };
    Err(CallFailure::Tool(error))
}

fn recorded_args(tool: &Tool, record: &Value) -> Option<Value> {
    Some(tool.recording_args(&unpacked(record.get("args")?.clone())))
}

/// The positions of the recordings that may fit a call: those for every case or for this one, whose
/// arguments are alike or may fit any.
fn likely_positions(
    base: &Collection,
    tool: &Tool,
    asked: &Value,
    case_ids: &[String],
) -> Vec<usize> {
    let index = base.keyed_index(&tool.name, |record| {
        if record["tool"] != *tool.name {
            return None;
        }
        let args = recorded_args(tool, record).filter(|args| !has_hidden_key(args));
        let only_for = as_text(&record["only_for"]).unwrap_or_default();
        Some(index_key(&only_for, args.as_ref()))
    });
    let mut positions = Vec::new();
    for only_for in case_ids.iter().map(String::as_str).chain([""]) {
        for args in [Some(asked), None] {
            positions.extend(index.get(&index_key(only_for, args)).into_iter().flatten());
        }
    }
    positions
}

/// Arguments that agree, but for the letter case or spacing of a phrase, have the same key.
fn index_key(only_for: &str, args: Option<&Value>) -> String {
    let mut digest = Digest::default();
    if let Some(args) = args {
        digest.value(&with_plain_phrases(args));
    }
    digest.text(only_for).finish()
}

fn with_plain_phrases(args: &Value) -> Value {
    match args {
        Value::String(text) => plain(text).into(),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, field)| (name, with_plain_phrases(field)))
            .collect(),
        other => other.clone(),
    }
}

fn has_hidden_key(args: &Value) -> bool {
    match args {
        Value::Object(fields) => fields.values().any(has_hidden_key),
        other => other == HIDDEN,
    }
}

fn is_id(written: &Value, id: &str) -> bool {
    as_text(written).is_some_and(|written| written == id)
}

/// Whether two sets of arguments are equal, but for texts of several words that `is_same_phrase` accepts.
fn agree(recorded: &Value, asked: &Value, is_same_phrase: fn(&str, &str) -> bool) -> bool {
    match (recorded, asked) {
        _ if recorded == asked => true,
        // A key was taken out of the recording.
        (Value::String(left), _) if left == HIDDEN => true,
        (Value::String(left), Value::String(right)) => {
            (left.contains(' ') || right.contains(' ')) && is_same_phrase(left, right)
        }
        (Value::Object(left), Value::Object(right)) => {
            left.len() == right.len()
                && left.iter().all(|(name, value)| {
                    right
                        .get(name)
                        .is_some_and(|other| agree(value, other, is_same_phrase))
                })
        }
        _ => false,
    }
}

/// A phrase in lower case, with single spaces and without the mark that ends it.
fn plain(phrase: &str) -> String {
    let words: Vec<&str> = phrase.split_whitespace().collect();
    words
        .join(" ")
        .trim_end_matches(['.', '?', '!'])
        .to_lowercase()
}
