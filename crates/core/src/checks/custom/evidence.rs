//! What a user's check is given of a trial.
//!
//! Only the running code knows which inputs it wants. So the evidence has two maps: `given` holds each input
//! that was seen whole, and `unseen` says of each other one why not. Code that wants one of those decides nothing.

use callsheet_files::redact::HIDDEN;
use serde_json::{Map, Value, json};

use crate::checks::common::finding::Finding;
use crate::checks::common::unseen::{calls_unseen, unseen_write};
use crate::checks::common::view::TrialView;
use crate::trace::{Call, ChangeKind, Response, Step, net_changes};

/// An input's value, or why it cannot be given.
type Input = Result<Value, String>;

pub(super) fn of(view: &TrialView) -> Value {
    let replies: Vec<&str> = view.replies().map(|(_, text)| text).collect();
    let inputs = [
        ("reply", Ok(json!(replies.last().unwrap_or(&"")))),
        ("replies", Ok(json!(replies))),
        ("calls", calls(view)),
        ("changes", changes(view)),
        ("contexts", contexts(view)),
    ];
    let mut given = Map::new();
    let mut unseen = Map::new();
    for (name, input) in inputs {
        match input.and_then(|value| unless_redacted(value, view)) {
            Ok(value) => given.insert(name.to_owned(), value),
            Err(reason) => unseen.insert(name.to_owned(), reason.into()),
        };
    }
    given.insert("case".to_owned(), view.case.written.clone());
    let mut evidence = json!({});
    evidence["given"] = given.into();
    evidence["unseen"] = unseen.into();
    evidence
}

/// A check that looks for a leaked key would pass a text from which the key has been taken.
fn unless_redacted(value: Value, view: &TrialView) -> Input {
    if !view.trace.raw_findings.is_empty() && value.to_string().contains(HIDDEN) {
        return Err("a key was hidden in it, so it is not what the agent sent".to_owned());
    }
    Ok(value)
}

fn calls(view: &TrialView) -> Input {
    all_calls_are_known(view)?;
    Ok(view.calls().map(|(_, call)| call_value(call)).collect())
}

fn all_calls_are_known(view: &TrialView) -> Result<(), String> {
    if view.trace.calls_unseen || !view.trace.untraced_tools.is_empty() {
        unless_undecided(calls_unseen(view, false))?;
    }
    match view.case.doubt_about_calls {
        Some(doubt) => Err(doubt.to_owned()),
        None => Ok(()),
    }
}

fn unless_undecided(finding: Finding) -> Result<(), String> {
    match finding {
        Finding::Undecided { reason, .. } => Err(reason),
        _ => Ok(()),
    }
}

fn call_value(call: &Call) -> Value {
    let mut value = json!({"tool": call.tool, "args": call.args, "committed": call.committed});
    // Null would pass for a result, so one that was not seen has neither key.
    if !call.result_unseen {
        (value["result"], value["error"]) = match &call.response {
            Response::Result(result) => (result.clone(), Value::Null),
            Response::Error(error) => (Value::Null, json!(error)),
        };
    }
    value
}

fn changes(view: &TrialView) -> Input {
    all_calls_are_known(view)?;
    if let Some(finding) = unseen_write(view, |_| true, false) {
        unless_undecided(finding)?;
    }
    let mut changes = Vec::new();
    for change in net_changes(view.steps()) {
        changes.push(json!({
            "kind": ChangeKind::of(&change).name(),
            "collection": change.collection,
            "id": change.id,
            "before": change.before,
            "after": change.after,
        }));
    }
    Ok(changes.into())
}

fn contexts(view: &TrialView) -> Input {
    let is_retrieval = |step: &Step| matches!(step, Step::Retrieval { .. });
    if !view.trace.steps.iter().any(is_retrieval) {
        return Err("this agent does not report its `contexts`".to_owned());
    }
    let mut values = Vec::new();
    for step in view.steps() {
        if let Step::Retrieval { contexts, .. } = step {
            for context in contexts {
                let text = Some(&context.text).filter(|text| !text.is_empty());
                values.push(json!({"id": context.id, "source": context.source, "text": text}));
            }
        }
    }
    Ok(values.into())
}
