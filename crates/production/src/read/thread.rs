//! Which spans of a trace are the talk with the user. A router, a guard, a tool or a sub-agent may call a
//! model too, and its "user" is then a program.

use std::collections::{HashMap, HashSet};

use super::attributes::{Span, SpanKind};
use super::span_tree::{ancestors, by_id, call_of};
use crate::conversation::{Conversation, Event, ObservedCall};

/// The spans in which the agent, or one that it handed off to, talks with the user.
#[derive(Default)]
pub(super) struct MainThread {
    pub spans: HashSet<usize>,
    /// Those of the longest exchange.
    pub instructions: Option<String>,
    /// The ids of the calls that were answered in exchanges beside the thread.
    pub calls_beside: Vec<String>,
    /// A prompt that a workflow wrote for its agent, and the user's words that led to it.
    rewritten: Option<(String, String)>,
}

impl MainThread {
    /// The spans must be in the order of their starts.
    pub fn of(spans: &[Span]) -> Self {
        let seen = |index: usize| &*spans[index].activity.seen;
        let outermost = talking(spans, SpanKind::Other)
            .into_iter()
            .find(|&index| seen(index).turns().next().is_some());
        let models = without_sub_agents(spans, talking(spans, SpanKind::Model));
        let exchanges = models.iter().map(|&index| seen(index));
        let main = exchanges
            .filter(|exchange| !exchange.events.is_empty())
            .max_by_key(|exchange| {
                (
                    !exchange.tools.is_empty(),
                    exchange.events.len(),
                    exchange.instructions.is_some(),
                )
            });
        let Some(main) = main else {
            return Self {
                spans: outermost.into_iter().chain(models).collect(),
                ..Self::default()
            };
        };

        let mut thread = Self {
            instructions: main.instructions.clone(),
            ..Self::default()
        };
        let agents = instructions_of_agents(spans, &models, main);
        for &index in &models {
            let exchange = seen(index);
            let only_continues =
                exchange.instructions.is_none() && exchange.turns().next().is_none();
            if only_continues || agents.contains(&exchange.instructions) {
                thread.spans.insert(index);
            } else {
                let answered = exchange.all_calls().filter(|call| call.result.is_some());
                thread
                    .calls_beside
                    .extend(answered.filter_map(|call| call.id.clone()));
            }
        }
        // The outermost span's input is taken for the user's words if some model was given them.
        if let Some(words) = outermost.and_then(|index| seen(index).turns().last())
            && let Some(prompt) = main.turns().last()
        {
            let was_told = |index: &usize| seen(*index).turns().any(|turn| turn.contains(words));
            if !thread.spans.iter().any(was_told) && models.iter().any(was_told) {
                thread.rewritten = Some((prompt.to_owned(), words.to_owned()));
            }
        }
        thread
    }

    /// Puts the user's words in the place of a prompt that a workflow wrote.
    pub fn restore_user_words(&self, exchange: &mut Conversation) {
        let Some((prompt, words)) = &self.rewritten else {
            return;
        };
        for event in &mut exchange.events {
            if let Event::User(text) = event
                && text == prompt
            {
                text.clone_from(words);
            }
        }
    }
}

/// The spans of one kind that have messages, read or not, and that no tool is running.
fn talking(spans: &[Span], kind: SpanKind) -> Vec<usize> {
    let by_id = by_id(spans);
    let is_tool = |above: usize| call_of(&spans[above]).is_some_and(|call| !may_hand_off(call));
    let mut indices = Vec::new();
    for (index, span) in spans.iter().enumerate() {
        let seen = &span.activity.seen;
        let talks =
            span.activity.kind == kind && !(seen.events.is_empty() && seen.unread.is_empty());
        if talks && !ancestors(spans, &by_id, index).any(is_tool) {
            indices.push(index);
        }
    }
    indices
}

fn may_hand_off(call: &ObservedCall) -> bool {
    call.is_handoff || call.is_named_as_handoff()
}

/// Leaves out the requests that a tool made, where the tool has no span above them. Such a request is
/// made between a call and its result, or its prompt is one of the call's arguments.
fn without_sub_agents(spans: &[Span], mut models: Vec<usize>) -> Vec<usize> {
    let mut last_mentions: HashMap<&String, usize> = HashMap::new();
    for &index in &models {
        let calls = spans[index].activity.seen.all_calls();
        last_mentions.extend(calls.filter_map(|call| Some((call.id.as_ref()?, index))));
    }
    let mut awaited: Option<&String> = None;
    let mut tasks: HashSet<&str> = HashSet::new();
    models.retain(|&index| {
        let exchange = &spans[index].activity.seen;
        let is_during_call = awaited.is_some_and(|id| {
            last_mentions[id] > index
                && exchange
                    .all_calls()
                    .all(|call| call.id.as_ref() != Some(id))
        });
        if is_during_call
            || exchange
                .turns()
                .next()
                .is_some_and(|prompt| tasks.contains(prompt))
        {
            return false;
        }
        let is_open = |call: &ObservedCall| call.result.is_none() && !may_hand_off(call);
        awaited = exchange
            .last_call()
            .filter(|call| is_open(call))
            .and_then(|call| call.id.as_ref());
        tasks.extend(exchange.tasks(is_open));
        true
    });
    models
}

/// The instructions of the agents that talk with the user: the main one's, those under which one of its
/// calls was made, and those on either side of a handoff.
fn instructions_of_agents<'a>(
    spans: &'a [Span],
    models: &[usize],
    main: &'a Conversation,
) -> HashSet<&'a Option<String>> {
    let main_calls: HashSet<&String> = main
        .all_calls()
        .filter_map(|call| call.id.as_ref())
        .collect();
    let mut agents = HashSet::from([&main.instructions]);
    let mut latest = None;
    let mut is_handed_off = false;
    for (index, span) in spans.iter().enumerate() {
        let exchange = &span.activity.seen;
        if models.binary_search(&index).is_ok() {
            let asked = exchange.last_call().filter(|call| call.result.is_none());
            let hands_off = asked.is_some_and(may_hand_off);
            let is_in_main = asked
                .and_then(|call| call.id.as_ref())
                .is_some_and(|id| main_calls.contains(id));
            if is_handed_off || hands_off || is_in_main {
                agents.insert(&exchange.instructions);
            }
            is_handed_off = hands_off;
            latest = Some(&exchange.instructions);
        } else if call_of(span).is_some_and(|call| call.is_handoff) {
            agents.extend(latest);
            is_handed_off = true;
        }
    }
    agents
}
