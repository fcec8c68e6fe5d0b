//! A trace's steps in a few words.

use callsheet_core::trace::ChangeKind;
use callsheet_core::trace::{AnsweredBy, Approval, Call, Change, Response, Seen};
use callsheet_files::output::inline_yaml;
use serde_json::Value;

use crate::figures::count;

/// What a call asked for: `invoice_create {customerId: C100, amount: 1200}`.
pub fn request(call: &Call) -> String {
    let request = format!("{} {}", call.tool, inline_yaml(&call.args));
    match call.answered_by {
        _ if call.is_reported() => marked(request, Seen::Reported),
        AnsweredBy::LiveTool => format!("{request} (live)"),
        AnsweredBy::Transcript => format!("{request} (recorded result)"),
        AnsweredBy::World => request,
    }
}

/// A handoff: `triage → billing`.
pub fn handoff(from: Option<&str>, to: &str, seen: Seen) -> String {
    let text = match from {
        Some(from) => format!("{from} → {to}"),
        None => format!("to {to}"),
    };
    marked(text, seen)
}

/// A request for approval and its answer: `refund {order: A1}: granted`.
pub fn approval(tool: &str, args: &Value, answer: Approval, seen: Seen) -> String {
    let answer = match answer {
        Approval::Grant => "granted",
        Approval::Reject => "rejected",
    };
    marked(format!("{tool} {}: {answer}", inline_yaml(args)), seen)
}

/// Says so if only the agent's own word stands for a step.
pub fn marked(text: String, seen: Seen) -> String {
    if seen == Seen::Reported {
        format!("{text} (reported)")
    } else {
        text
    }
}

/// What came of a call: `2 records`, `INV-2 created` or `timeout, after INV-1 was committed`.
pub fn outcome(call: &Call) -> String {
    let outcome = match &call.response {
        _ if call.result_unseen && !call.ran => "asked for, result unseen".to_owned(),
        _ if call.result_unseen => "result unseen".to_owned(),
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
