//! A trace's calls in a few words.

use callsheet_core::trace::ChangeKind;
use callsheet_core::trace::{Call, Response};
use callsheet_files::output::inline_yaml;
use serde_json::Value;

use crate::figures::count;

/// `invoice_create {customerId: C100, amount: 1200}`
pub fn request(call: &Call) -> String {
    format!("{} {}", call.tool, inline_yaml(&call.args))
}

/// `2 records`, `INV-2`, `timeout, after INV-1 was committed`
pub fn outcome(call: &Call) -> String {
    let ids = || {
        call.changes
            .iter()
            .map(|change| change.id.as_str())
            .collect::<Vec<_>>()
            .join(", ")
    };
    let change = |change: &callsheet_core::trace::Change| {
        format!("{} {}", change.id, ChangeKind::of(change).name())
    };
    let outcome = match &call.response {
        Response::Error(error) if !call.changes.is_empty() => {
            format!("{}, after {} was committed", error.kind, ids())
        }
        Response::Error(error) if call.committed => {
            format!("{}, after the write was committed", error.kind)
        }
        Response::Error(error) if call.fault.is_some() => format!("{} (injected)", error.kind),
        Response::Error(error) => format!("{}: {}", error.kind, error.message),
        Response::Result(_) if !call.changes.is_empty() => call
            .changes
            .iter()
            .map(change)
            .collect::<Vec<_>>()
            .join(", "),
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
