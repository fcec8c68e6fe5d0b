//! One trace's spans as one conversation.
//!
//! A call is seen many times: in the model's answer, in every later request, in a tool span, and again in
//! each of those from a second tracing library. It comes out once.

use std::collections::{HashMap, HashSet};

use super::attributes::Span;
use super::span_tree::{ancestors, by_id, call_of};
use super::thread::MainThread;
use crate::conversation::{Conversation, Event, ObservedCall};

pub(super) fn conversation(trace: String, mut spans: Vec<Span>) -> Conversation {
    // An exporter that retries delivers a span twice.
    let mut delivered = HashSet::new();
    spans.retain(|span| span.id.clone().is_none_or(|id| delivered.insert(id)));
    spans.sort_by_key(|span| (span.time.0, std::cmp::Reverse(span.time.1)));
    let thread = MainThread::of(&spans);
    let originals = original_tool_spans(&spans);

    let mut whole = Conversation {
        trace: Some(trace),
        instructions: thread.instructions.clone(),
        started: spans.first().map_or(0, |span| span.time.0),
        ..Conversation::default()
    };
    // The calls that tool spans record, each with the index of its first span.
    let mut executed: Vec<(usize, ObservedCall)> = Vec::new();
    let mut named_tools = Vec::new();
    let mut this_turn = None;
    for (index, span) in spans.into_iter().enumerate() {
        let mut seen = *span.activity.seen;
        whole.session = whole.session.or(seen.session.take());
        whole.case = whole.case.or(seen.case.take());
        whole.context.append(&mut seen.context);
        if thread.spans.contains(&index) {
            thread.restore_user_words(&mut seen);
            whole.continue_with(seen, true);
            this_turn = this_turn.or(whole.events.iter().rposition(Event::is_user));
        } else if let (Some(original), Some(Event::Call(call))) =
            (originals.get(&index), seen.events.first())
        {
            match executed.iter_mut().rfind(|(known, _)| known == original) {
                Some((_, known)) => known.complete_from(call.clone()),
                None => executed.push((index, call.clone())),
            }
            named_tools.append(&mut seen.tools);
        }
    }
    whole.add_tools(named_tools);
    add_executed(
        &mut whole.events,
        this_turn.unwrap_or(0),
        executed.into_iter().map(|(_, call)| call),
    );
    let known: HashSet<&String> = whole
        .all_calls()
        .filter_map(|call| call.id.as_ref())
        .collect();
    if thread.calls_beside.iter().any(|id| !known.contains(id)) {
        whole.note_unread("the calls of a second agent in the trace");
    }
    whole
}

/// For each tool span, the first span that records the same call.
fn original_tool_spans(spans: &[Span]) -> HashMap<usize, usize> {
    let by_id = by_id(spans);
    let mut originals: HashMap<usize, usize> = HashMap::new();
    // The calls that have not ended yet, each with the libraries that have recorded it.
    let mut running: Vec<(usize, Vec<&Option<String>>)> = Vec::new();
    for (index, span) in spans.iter().enumerate() {
        let Some(call) = call_of(span) else { continue };
        let same_tool =
            |above: &usize| call_of(&spans[*above]).is_some_and(|other| other.tool == call.tool);
        let wrapper = ancestors(spans, &by_id, index)
            .find(same_tool)
            .and_then(|above| originals.get(&above).copied());
        running.retain(|(other, _)| spans[*other].time.1 >= span.time.0);
        // With no id, two like calls at once from one library are two calls: that is how a write is doubled.
        let twin = running.iter_mut().find(|(other, scopes)| {
            let has_one_id = |other: &ObservedCall| {
                other.id.is_some() && call.id.is_some() && other.args == call.args
            };
            call_of(&spans[*other]).is_some_and(|other| {
                other.is_same(call) && (has_one_id(other) || !scopes.contains(&&span.scope))
            })
        });
        let mut twin_index = None;
        if let Some((other, scopes)) = twin {
            scopes.push(&span.scope);
            twin_index = Some(*other);
        }
        let original = wrapper.or(twin_index).unwrap_or(index);
        if original == index {
            running.push((index, vec![&span.scope]));
        }
        originals.insert(index, original);
    }
    originals
}

/// Pairs tool spans with the calls that the model asked for from `start` on, and adds those that it did not.
fn add_executed(
    events: &mut Vec<Event>,
    start: usize,
    executed: impl Iterator<Item = ObservedCall>,
) {
    let mut unpaired: Vec<usize> = (start..events.len()).collect();
    let mut unasked = Vec::new();
    for call in executed {
        let find = |fits: &dyn Fn(&ObservedCall) -> bool| {
            unpaired
                .iter()
                .position(|index| matches!(&events[*index], Event::Call(asked) if fits(asked)))
        };
        // A framework may fill in defaults or give the call an id of its own.
        let found = find(&|asked| asked.is_same(&call))
            .or_else(|| find(&|asked| asked.tool == call.tool))
            // A handoff's span names the agent, and not the tool that the model called.
            .or_else(|| find(&|asked| call.is_handoff && asked.result == call.result))
            .or_else(|| find(&|asked| call.is_handoff && asked.is_named_as_handoff()));
        match found.map(|found| &mut events[unpaired.remove(found)]) {
            Some(Event::Call(asked)) => asked.complete_from(call),
            _ => unasked.push(Event::Call(call)),
        }
    }
    let end = events.len() - usize::from(events.last().is_some_and(Event::is_reply));
    events.splice(end..end, unasked);
}
