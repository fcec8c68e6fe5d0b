//! Takes keys out of a trace before it is stored or shown to a judge, without changing its verdict.
//!
//! The checks are run on the raw trace first, and the trace keeps what they found. Scoring it at once, after
//! a resume, or in a rescore then gives the same verdict.

use std::borrow::Cow;

use callsheet_files::json::for_each_leaf;
use callsheet_files::redact::{
    HIDDEN, hide_in_message, hide_keys, holds_known_key, key_like_values,
};
use serde_json::json;

use super::content::rewrite_content;
use crate::score::raw_findings;
use crate::suite::{Case, Suite};
use crate::trace::{Response, Step, Trace};

/// The trace without the keys that the agent told, sent or printed.
pub fn redact_keys(suite: &Suite, case: &Case, mut trace: Trace) -> Trace {
    let mut messages = vec![&mut trace.log];
    if let Some(breakdown) = &mut trace.breakdown {
        messages.push(&mut breakdown.message);
    }
    if let Some(cause) = &mut trace.interruption {
        messages.push(cause);
    }
    for message in messages {
        if let Cow::Owned(redacted) = hide_in_message(message) {
            *message = redacted;
        }
    }

    let Some(unknown_keys) = keys_in_steps(suite, case, &trace.steps) else {
        return trace;
    };
    let mut redacted = hide_in_trace(&trace, &unknown_keys);
    redacted.raw_findings = raw_findings(suite, case, &trace, &redacted);
    // A finding's message may quote the key.
    hide_in_trace(&redacted, &unknown_keys)
}

/// A text about the steps so far, such as a simulator's prompt, without the keys in them.
pub fn without_keys(text: String, suite: &Suite, case: &Case, steps: &[Step]) -> String {
    match keys_in_steps(suite, case, steps) {
        Some(unknown_keys) => hide_keys(&text, &unknown_keys).into_owned(),
        None => text,
    }
}

fn hide_in_trace(trace: &Trace, unknown_keys: &[String]) -> Trace {
    let mut value = json!(trace);
    rewrite_content(&mut value, &mut |text| hide_keys(text, unknown_keys));
    serde_json::from_value(value).unwrap_or_else(|error| Trace {
        interruption: Some(format!(
            "the trace holds a key that could not be hidden: {error}"
        )),
        ..Trace::default()
    })
}

/// Gives `None` if the steps hold no key. Otherwise it gives those of the keys that are known only by their look.
///
/// A value that only looks like a key is the suite's own fiction if the agent was given it, and then it stays.
fn keys_in_steps(suite: &Suite, case: &Case, steps: &[Step]) -> Option<Vec<String>> {
    let mut given: Vec<Cow<str>> = Vec::new();
    let mut has_known_key = false;
    let mut unknown_keys = Vec::new();
    for step in steps {
        let (from_agent, to_agent) = texts_of(step);
        has_known_key |= from_agent
            .iter()
            .chain(&to_agent)
            .any(|text| holds_known_key(text.as_bytes()));
        for value in from_agent.iter().flat_map(|text| key_like_values(text)) {
            let was_given = given.iter().any(|text| text.contains(value))
                || is_in_documents(suite, case, value);
            if !was_given && value != HIDDEN {
                unknown_keys.push(value.to_owned());
            }
        }
        given.extend(to_agent);
    }
    unknown_keys.sort_unstable();
    unknown_keys.dedup();
    (has_known_key || !unknown_keys.is_empty()).then_some(unknown_keys)
}

/// The texts in a step: those that came from the agent, and those that went to it.
fn texts_of(step: &Step) -> (Vec<Cow<'_, str>>, Vec<Cow<'_, str>>) {
    let mut from_agent = Vec::new();
    let mut to_agent = Vec::new();
    match step {
        Step::History(message) => to_agent.push(Cow::from(message.text_with_calls())),
        Step::User { text, .. } => to_agent.push(Cow::from(text)),
        Step::Reply { text, raw, .. } | Step::Aside { text, raw, .. } => {
            from_agent.push(Cow::from(raw.as_ref().unwrap_or(text)))
        }
        Step::Handoff { from, to, .. } => from_agent.extend(from.iter().chain([to]).map(Cow::from)),
        Step::Approval { tool, args, .. } => {
            from_agent.push(Cow::from(tool));
            for_each_leaf(args, &mut |_, leaf| from_agent.push(leaf));
        }
        Step::Retrieval { contexts, .. } => {
            for context in contexts {
                from_agent.extend(context.names().chain([&context.text]).map(Cow::from));
            }
        }
        Step::Call(call) => {
            from_agent.push(Cow::from(&call.tool));
            for_each_leaf(&call.args, &mut |_, leaf| from_agent.push(leaf));
            if let Some(recorded) = &call.drift {
                from_agent.push(Cow::from(recorded));
            }
            // What a real tool returned is no fiction of the suite's.
            let texts = if call.answered_by.is_world() {
                &mut to_agent
            } else {
                &mut from_agent
            };
            match &call.response {
                Response::Result(result) => for_each_leaf(result, &mut |_, leaf| texts.push(leaf)),
                Response::Error(error) => texts.push(Cow::from(&error.message)),
            }
        }
    }
    (from_agent, to_agent)
}

fn is_in_documents(suite: &Suite, case: &Case, value: &str) -> bool {
    suite
        .instructions()
        .is_some_and(|text| text.contains(value))
        || suite
            .documents_of(case)
            .any(|(_, document)| document.text.contains(value))
}
