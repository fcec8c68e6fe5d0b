//! The behaviour `recorded`: a tool answers as it once did to the same arguments.

use std::sync::Arc;

use callsheet_files::json::{as_text, unpacked};
use callsheet_files::redact::HIDDEN;
use serde_json::Value;

use crate::call_failure::CallFailure;
use crate::matcher::{Bindings, Matcher};
use crate::store::Store;
use crate::suite::{Behaviour, Tool};
use crate::trace::{ToolError, Trace};

/// What picks among the recordings that have a call's arguments.
pub(super) struct RecordingChoice {
    /// The id of the trial's case, and then that of the case that it was derived from.
    case_ids: Arc<[String]>,
    /// How often the tool has run with these arguments in this trial.
    earlier_calls: usize,
}

impl RecordingChoice {
    pub fn new(tool: &Tool, args: &Value, case_ids: &Arc<[String]>, so_far: &Trace) -> Self {
        let mut earlier_calls = 0;
        if matches!(tool.behaviour, Behaviour::Recorded(_)) {
            let args = tool.recording_args(args);
            earlier_calls = so_far
                .calls()
                .filter(|call| call.ran && call.tool == tool.name)
                .filter(|call| tool.recording_args(&call.args) == args)
                .count();
        }
        Self {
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
    let mut of_tool = Vec::new();
    for (_, record) in store.find(collection, &Matcher::default(), bindings) {
        let is_for_this_case = record
            .get("only_for")
            .is_none_or(|id| choice.case_ids.iter().any(|own| is_id(id, own)));
        if record["tool"] == *tool.name && is_for_this_case {
            let args = record.get("args").cloned().map(unpacked);
            of_tool.push((record, args.map(|args| tool.recording_args(&args))));
        }
    }
    let fitting = |is_same_phrase: fn(&str, &str) -> bool| -> Vec<&Arc<Value>> {
        let fits = |args: &Value| agree(args, &asked, is_same_phrase);
        let found = of_tool
            .iter()
            .filter(|(_, args)| args.as_ref().is_none_or(fits));
        found.map(|(record, _)| *record).collect()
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
        None if !fitting(|_, _| true).is_empty() => {
            ToolError::new(ToolError::NOT_FOUND, ToolError::RECORDED_IN_OTHER_WORDS)
        }
        None => ToolError::new(
            ToolError::NOT_FOUND,
            "no result was recorded for these arguments",
        ),
    };
    Err(CallFailure::Tool(error))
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
