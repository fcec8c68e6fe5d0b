//! A trace's calls in a few words.

use callsheet_core::trace::ChangeKind;
use callsheet_core::trace::{Call, Change, Response};
use callsheet_files::output::inline_yaml;
use serde_json::Value;

use crate::figures::count;

/// What a call asked for: `invoice_create {customerId: C100, amount: 1200}`.
pub fn request(call: &Call) -> String {
    format!("{} {}", call.tool, inline_yaml(&call.args))
}

/// What came of a call: `2 records`, `INV-2 created` or `timeout, after INV-1 was committed`.
pub fn outcome(call: &Call) -> String {
    let outcome = match &call.response {
        Response::Error(error) if !call.changes.is_empty() => {
            let ids: Vec<&str> = call.changes.iter().map(|change| &*change.id).collect();
            format!("{}, after {} was committed", error.kind, ids.join(", "))
        }
        Response::Error(error) if call.committed => {
            format!("{}, after the write was committed", error.kind)
        }
        Response::Error(error) if call.fault.is_some() => format!("{} (injected)", error.kind),
        Response::Error(error) => format!("{}: {}", error.kind, error.message),
        Response::Result(_) if !call.changes.is_empty() => {
            let changes: Vec<String> = call.changes.iter().map(describe_change).collect();
            changes.join(", ")
        }
        Response::Result(Value::Array(records)) if records.iter().all(Value::is_object) => {
            count(records.len(), "record")
        }
        Response::Result(result) => inline_yaml(result),
    };
    if call.drift.is_some() {
        format!("(drift) {outcome}")
    } else {
        outcome
    }
}

fn describe_change(change: &Change) -> String {
    format!("{} {}", change.id, ChangeKind::of(change).name())
}
