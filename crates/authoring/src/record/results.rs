//! The results of a run's live calls, as the records that a `recorded` tool answers from.

use std::collections::HashMap;

use callsheet_core::real_result::is_failure;
use callsheet_core::suite::WorldSetup;
use callsheet_core::trace::{AnsweredBy, Call, Response, ToolError};
use callsheet_files::digest::Digest;
use callsheet_files::input::MAX_DEPTH;
use callsheet_files::redact::{HIDDEN, is_secret};
use callsheet_runs::{Run, RunError};
use indexmap::IndexMap;
use serde_json::{Value, json};

/// A shorter value under a name such as `key` is data.
const SHORTEST_SECRET: usize = 8;
/// The file around a value takes up the other levels.
const MAX_VALUE_DEPTH: usize = MAX_DEPTH - 8;

/// A tool's name, and a digest of the arguments that must agree.
type Request = (String, String);

/// The records of each tool that has any.
///
/// The first case to make a request gives the answers for all. A case that got other answers keeps its own.
pub(super) fn of_live_tools(
    setup: &WorldSetup,
    run: &Run,
) -> Result<HashMap<String, Vec<Value>>, RunError> {
    let mut by_request: IndexMap<Request, IndexMap<String, Vec<Call>>> = IndexMap::new();
    // The trace holds no key that is known by its value or its look: those were hidden before it was stored.
    for trial in run.trials(&run.outcomes)? {
        let trial = trial?;
        let mut in_trial: IndexMap<Request, Vec<Call>> = IndexMap::new();
        for call in trial.trace.calls().filter(|call| has_real_result(call)) {
            if let Some(tool) = setup.tools.get(&call.tool).filter(|tool| tool.is_live()) {
                let request = (
                    tool.name.clone(),
                    Digest::of(&tool.recording_args(&call.args)),
                );
                let mut call = call.clone();
                // A recorded write commits whenever it has a result.
                if tool.writes
                    && matches!(call.response, Response::Result(_))
                    && is_failure(&call.response)
                {
                    call.response =
                        Response::Error(ToolError::new(ToolError::FAILED, call.response.text()));
                }
                in_trial.entry(request).or_default().push(call);
            }
        }
        for (request, calls) in in_trial {
            let by_case = by_request.entry(request).or_default();
            let kept = by_case.entry(trial.case.clone()).or_default();
            if worth(&calls) > worth(kept) {
                *kept = calls;
            }
        }
    }
    let mut by_tool: HashMap<String, Vec<Value>> = HashMap::new();
    for ((tool, _), by_case) in by_request {
        let records = by_tool.entry(tool).or_default();
        let mut usual = None;
        for (case, mut calls) in by_case {
            // The last recording answers all later calls.
            while matches!(calls.as_slice(), [.., before, last] if before.response == last.response)
            {
                calls.pop();
            }
            let answers: Vec<Response> = calls.iter().map(|call| call.response.clone()).collect();
            if usual.as_ref() == Some(&answers) {
                continue;
            }
            let only_for = usual.is_some().then_some(case.as_str());
            usual.get_or_insert(answers);
            for call in calls {
                records.push(record_of(call, records.len() + 1, only_for));
            }
        }
    }
    Ok(by_tool)
}

/// What a case's fault made of a call is not the tool's answer.
fn has_real_result(call: &Call) -> bool {
    call.answered_by == AnsweredBy::LiveTool && !call.result_unseen && call.fault.is_none()
}

/// Of a case's trials, the one that ends without an error is kept, and then the one with the most calls.
fn worth(calls: &[Call]) -> (bool, usize) {
    let ends_well = calls
        .last()
        .is_some_and(|call| matches!(call.response, Response::Result(_)));
    (ends_well, calls.len())
}

fn record_of(call: Call, id: usize, only_for: Option<&str>) -> Value {
    let mut record = json!({"id": id, "tool": call.tool});
    if let Some(case) = only_for {
        record["only_for"] = case.into();
    }
    record["args"] = as_fixture(call.args);
    match call.response {
        Response::Result(result) => record["result"] = as_fixture(result),
        Response::Error(error) => record["error"] = error.message.into(),
    }
    record
}

/// The value without its secrets, and as JSON text if it nests too deeply for a fixture.
fn as_fixture(mut value: Value) -> Value {
    if hide_secrets(&mut value) > MAX_VALUE_DEPTH {
        return value.to_string().into();
    }
    value
}

/// Hides each text under a name such as `api_key`, and gives the depth of the value.
fn hide_secrets(value: &mut Value) -> usize {
    let mut depth = 0;
    match value {
        Value::Array(items) => {
            for item in items {
                depth = depth.max(hide_secrets(item));
            }
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                // A bare `key` is more often that of a ticket or a table.
                let is_key = |text: &str| {
                    text.len() >= SHORTEST_SECRET && name != "key" && is_secret(name, text)
                };
                if field.as_str().is_some_and(is_key) {
                    *field = HIDDEN.into();
                }
                depth = depth.max(hide_secrets(field));
            }
        }
        _ => {}
    }
    depth + 1
}
