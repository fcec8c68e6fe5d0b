//! Joins spans into traces, and traces and requests into conversations, in bounded memory.
//!
//! No format says that a conversation is over. One ends when it has been idle, when the input ends, or
//! when so much has come after it that there is no room to wait.

use std::collections::{BTreeMap, HashMap, VecDeque};

use callsheet_files::digest::Digest;
use callsheet_files::input::Problem;

use super::attributes::Span;
use super::file::Record;
use super::fragment::Fragment;
use super::{chat, trace};
use crate::conversation::{Conversation, Event, RecordPosition};

/// How much input may wait in each of the two stages, traces and sessions.
const WAITING_BYTES: usize = 32 << 20;
/// What a span or a request costs in memory beside its text.
const OVERHEAD_BYTES: usize = 600;
/// How many of the latest tasks that agents gave to tools are kept, to know a sub-agent's requests by.
const LATEST_TASKS: usize = 256;

/// Takes fragments in any order, and gives out whole conversations.
#[derive(Default)]
pub struct Assembler {
    traces: Waiting<PartialTrace>,
    /// The turns that have been seen of each conversation.
    sessions: Waiting<Vec<Conversation>>,
    /// The key of the conversation that each of the Responses API's answers ended.
    responses: HashMap<String, String>,
    /// Texts in the arguments of recent calls, each with the instructions of the agent that made the call.
    tasks: VecDeque<(String, Option<String>)>,
    ready: Vec<Conversation>,
    /// The caller's clock, in any unit. What is added is stamped with it.
    pub now: u64,
}

/// The spans that have been seen of one trace.
#[derive(Default)]
struct PartialTrace {
    spans: Vec<Span>,
    positions: Vec<RecordPosition>,
}

/// Entries by key, in the order that they were last added to.
#[derive(Default)]
struct Waiting<T> {
    entries: HashMap<String, Entry<T>>,
    order: BTreeMap<u64, String>,
    bytes: usize,
}

/// A waiting value, with the bytes of input that it stands for.
#[derive(Default)]
struct Entry<T> {
    value: T,
    bytes: usize,
    /// Its key in `order`.
    rank: u64,
    /// The time at which it was last added to.
    touched: u64,
}

impl<T: Default> Waiting<T> {
    fn remove(&mut self, key: &str) -> Option<Entry<T>> {
        let entry = self.entries.remove(key)?;
        self.order.remove(&entry.rank);
        self.bytes -= entry.bytes;
        Some(entry)
    }

    /// The value under `key`, which is made if need be, becomes the newest and grows by `bytes`.
    fn touch(&mut self, key: String, bytes: usize, now: u64) -> &mut T {
        let mut entry = self.remove(&key).unwrap_or_default();
        entry.bytes += bytes;
        entry.rank = self.order.last_key_value().map_or(0, |(rank, _)| rank + 1);
        entry.touched = now;
        self.order.insert(entry.rank, key.clone());
        self.bytes += entry.bytes;
        &mut self.entries.entry(key).or_insert(entry).value
    }

    /// The oldest entry, if it is idle or there is no room for it.
    fn pop(&mut self, idle_before: u64) -> Option<(String, Entry<T>)> {
        let key = self.order.first_key_value()?.1;
        let is_due = self.bytes > WAITING_BYTES || self.entries.get(key)?.touched < idle_before;
        if !is_due {
            return None;
        }
        let key = key.clone();
        self.remove(&key).map(|entry| (key, entry))
    }
}

impl Assembler {
    /// Adds the fragments of a record that are `wanted`.
    pub fn add_record(
        &mut self,
        file: u64,
        record: Record,
        mut wanted: impl FnMut(&RecordPosition) -> bool,
    ) -> Result<(), Problem> {
        let fragments = record.fragments?;
        let bytes = record.bytes / fragments.len().max(1);
        for (part, fragment) in fragments.into_iter().enumerate() {
            let position = RecordPosition {
                file,
                offset: record.offset,
                line: record.line,
                part,
            };
            if wanted(&position) {
                self.add(fragment, Some(position), bytes);
            }
        }
        Ok(())
    }

    /// Adds a fragment that took up `bytes` of input. One that came from no file has no position.
    pub fn add(&mut self, fragment: Fragment, position: Option<RecordPosition>, bytes: usize) {
        let positions = Vec::from_iter(position);
        match fragment {
            Fragment::Whole(conversation) => self.finish(Conversation {
                positions,
                ..conversation
            }),
            Fragment::Request(request) => self.add_turn(
                Conversation {
                    positions,
                    ..request
                },
                bytes,
                self.now,
            ),
            Fragment::Message(mut message) => {
                let key = match chat::session(&mut message) {
                    Some(session) => format!("messages {session}"),
                    None => format!("file {}", position.unwrap_or_default().file),
                };
                let turns = self.sessions.touch(key, bytes + OVERHEAD_BYTES, self.now);
                turns.resize_with(1, Conversation::default);
                turns[0].positions.extend(positions);
                turns[0].context.push(message.clone());
                turns[0].add_message(message, "user").unwrap_or_default();
            }
            Fragment::Spans { trace, spans } => {
                let waiting =
                    self.traces
                        .touch(trace, bytes + OVERHEAD_BYTES * spans.len(), self.now);
                waiting.spans.extend(spans);
                waiting.positions.extend(positions);
            }
        }
    }

    fn add_turn(&mut self, mut turn: Conversation, bytes: usize, now: u64) {
        if self.is_from_sub_agent(&turn) {
            return;
        }
        let key = match &turn.session {
            Some(session) => format!("session {session}"),
            None => self.join_earlier_request(&mut turn),
        };
        self.sessions
            .touch(key, bytes + OVERHEAD_BYTES, now)
            .push(turn);
    }

    /// Whether a request's "user" is an agent whose call is still unanswered. If not, the tasks in its
    /// own unanswered calls are noted.
    fn is_from_sub_agent(&mut self, turn: &Conversation) -> bool {
        let prompt = turn.turns().next();
        let gave_it = |(task, instructions): &(String, Option<String>)| {
            prompt == Some(task) && *instructions != turn.instructions
        };
        if self.tasks.iter().any(gave_it) {
            return true;
        }
        for answered in turn.tasks(|call| call.result.is_some()) {
            self.tasks.retain(|(task, _)| task != answered);
        }
        for task in turn.tasks(|call| call.result.is_none()) {
            if self.tasks.len() == LATEST_TASKS {
                self.tasks.pop_front();
            }
            self.tasks
                .push_back((task.to_owned(), turn.instructions.clone()));
        }
        false
    }

    /// With no session id, a request continues the response that it names, or else the conversation that
    /// its messages start with. Returns the key under which the whole is to wait.
    fn join_earlier_request(&mut self, turn: &mut Conversation) -> String {
        let mut keys = prefix_keys(&turn.events);
        let mut key = keys.pop().unwrap_or_default();
        if let Some(previous) = &turn.previous_response {
            keys = Vec::from_iter(self.responses.remove(previous));
            key = Digest::default().text(previous).text(&key).finish();
        }
        let earlier = keys.iter().rev().find_map(|key| self.sessions.remove(key));
        if let Some(earlier) = earlier.and_then(|mut entry| entry.value.pop()) {
            let later = std::mem::replace(turn, earlier);
            if let Some(id) = &turn.response_id {
                self.responses.remove(id);
            }
            turn.continue_with(later, false);
        }
        // Two users who say the same and are told the same are still two conversations.
        if let Some(twin) = self.sessions.remove(&key) {
            for conversation in twin.value {
                self.finish(conversation);
            }
        }
        if let Some(id) = &turn.response_id {
            self.responses.insert(id.clone(), key.clone());
        }
        key
    }

    /// Makes a conversation ready, and notes what never came.
    fn finish(&mut self, mut conversation: Conversation) {
        if let Some(id) = conversation.response_id.take() {
            self.responses.remove(&id);
        }
        if conversation.previous_response.take().is_some() {
            conversation.note_unread("earlier turns that only the provider holds");
        }
        let event_count = conversation.events.len();
        conversation
            .events
            .retain(|event| !matches!(event, Event::Call(call) if call.tool.is_empty()));
        if conversation.events.len() < event_count {
            conversation.note_unread("a tool's result without its call");
        }
        conversation.find_handoffs();
        self.ready.push(conversation);
    }

    /// The conversations that are over, among them those last added to before `idle_before`.
    pub fn take_finished(&mut self, idle_before: u64) -> Vec<Conversation> {
        while let Some((id, entry)) = self.traces.pop(idle_before) {
            let mut turn = trace::conversation(id, entry.value.spans);
            turn.positions = entry.value.positions;
            if turn.events.is_empty() {
                self.finish(turn);
            } else {
                self.add_turn(turn, entry.bytes, entry.touched);
            }
        }
        while let Some((_, mut entry)) = self.sessions.pop(idle_before) {
            entry.value.sort_by_key(|turn| turn.started);
            let mut turns = entry.value.into_iter();
            if let Some(mut whole) = turns.next() {
                for mut turn in turns {
                    let prompt = turn.turns().next();
                    let is_sub_agent = turn.instructions != whole.instructions
                        && whole.tasks(|_| true).any(|task| Some(task) == prompt);
                    if is_sub_agent {
                        whole.positions.append(&mut turn.positions);
                    } else {
                        whole.continue_with(turn, false);
                    }
                }
                self.finish(whole);
            }
        }
        std::mem::take(&mut self.ready)
    }

    /// The records of the conversations that are not over.
    pub fn waiting(&self) -> impl Iterator<Item = RecordPosition> {
        let traces = self
            .traces
            .entries
            .values()
            .flat_map(|entry| &entry.value.positions);
        let turns = self
            .sessions
            .entries
            .values()
            .flat_map(|entry| &entry.value)
            .chain(&self.ready);
        traces
            .chain(turns.flat_map(|turn| &turn.positions))
            .copied()
    }
}

/// A key for the events up to each one. Results are left out, since a call's comes in the next request.
fn prefix_keys(events: &[Event]) -> Vec<String> {
    let mut keys: Vec<String> = Vec::with_capacity(events.len());
    for event in events {
        let mut digest = Digest::default();
        let previous = keys.last().map_or("", String::as_str);
        let key = match event {
            Event::User(text) | Event::Aside(text) | Event::Reply(text) => {
                digest.text(previous).text(text).finish()
            }
            Event::Call(call) => {
                let id = call.id.as_deref().unwrap_or_default();
                digest.text(previous).text(&call.tool).text(id).finish()
            }
        };
        keys.push(key);
    }
    keys
}
