//! Joins spans into traces, and traces and requests into conversations, in bounded memory.
//!
//! No format says that a conversation is over. One ends when it has been idle, when the input ends, or
//! when so much has come after it that there is no room to wait.

use std::collections::{BTreeMap, HashMap};

use callsheet_files::digest::Digest;
use callsheet_files::input::Problem;

use super::attributes::Span;
use super::{Part, Piece, Record, chat, trace};
use crate::{Conversation, Event, Mark};

/// Of input, in each of the two stages.
const WAITING_BYTES: usize = 32 << 20;
/// What a span or a request costs in memory beside its text.
const OVERHEAD_BYTES: usize = 600;

#[derive(Default)]
pub struct Assembler {
    traces: Waiting<(Vec<Span>, Vec<Mark>)>,
    sessions: Waiting<Vec<Conversation>>,
    ready: Vec<Conversation>,
    /// The caller's clock, in any unit. What is added is stamped with it.
    pub now: u64,
}

/// Entries by key, in the order that they were last added to.
#[derive(Default)]
struct Waiting<T> {
    entries: HashMap<String, Entry<T>>,
    order: BTreeMap<u64, String>,
    bytes: usize,
}

#[derive(Default)]
struct Entry<T> {
    value: T,
    bytes: usize,
    rank: u64,
    touched: u64,
}

impl<T: Default> Waiting<T> {
    fn remove(&mut self, key: &str) -> Option<Entry<T>> {
        let entry = self.entries.remove(key)?;
        self.order.remove(&entry.rank);
        self.bytes -= entry.bytes;
        Some(entry)
    }

    fn touch(&mut self, key: String, bytes: usize, now: u64) -> &mut T {
        let Entry {
            value, bytes: held, ..
        } = self.remove(&key).unwrap_or_default();
        let rank = self.order.last_key_value().map_or(0, |(rank, _)| rank + 1);
        self.order.insert(rank, key.clone());
        self.bytes += held + bytes;
        &mut self
            .entries
            .entry(key)
            .or_insert(Entry {
                value,
                bytes: held + bytes,
                rank,
                touched: now,
            })
            .value
    }

    /// The oldest entry, if it is idle or there is no room for it.
    fn pop(&mut self, idle_before: u64) -> Option<(String, Entry<T>)> {
        let key = self.order.first_key_value()?.1;
        let is_due = self.bytes > WAITING_BYTES || self.entries.get(key)?.touched < idle_before;
        let key = is_due.then(|| key.clone())?;
        self.remove(&key).map(|entry| (key, entry))
    }
}

impl Assembler {
    /// Adds the parts of a record that are `wanted`.
    pub fn add_record(
        &mut self,
        file: u64,
        record: Record,
        mut wanted: impl FnMut(&Mark) -> bool,
    ) -> Result<(), Problem> {
        let parts = record.parts?;
        let bytes = record.bytes / parts.len().max(1);
        for (part, piece) in parts.into_iter().enumerate() {
            let mark = Mark {
                file,
                offset: record.offset,
                line: record.line,
                part,
            };
            if wanted(&mark) {
                self.add(piece, Some(mark), bytes);
            }
        }
        Ok(())
    }

    pub fn add(&mut self, Part(piece): Part, mark: Option<Mark>, bytes: usize) {
        let marks = Vec::from_iter(mark);
        match piece {
            Piece::Whole(conversation) => self.finish(Conversation {
                marks,
                ..conversation
            }),
            Piece::Request(request) => {
                self.add_turn(Conversation { marks, ..request }, bytes, self.now)
            }
            Piece::Message(mut message) => {
                let file = || format!("file {}", mark.unwrap_or_default().file);
                let key = chat::session(&mut message)
                    .map_or_else(file, |session| format!("messages {session}"));
                let turns = self.sessions.touch(key, bytes + OVERHEAD_BYTES, self.now);
                turns.resize_with(1, Conversation::default);
                turns[0].marks.extend(marks);
                turns[0].context.push(message.clone());
                turns[0].add_message(message, "user").unwrap_or_default();
            }
            Piece::Spans { trace, spans } => {
                let waiting =
                    self.traces
                        .touch(trace, bytes + OVERHEAD_BYTES * spans.len(), self.now);
                waiting.0.extend(spans);
                waiting.1.extend(marks);
            }
        }
    }

    fn add_turn(&mut self, mut turn: Conversation, bytes: usize, now: u64) {
        let key = match &turn.session {
            Some(session) => format!("session {session}"),
            None => {
                // With no id, a request continues the conversation that its messages start with.
                let mut keys = prefix_keys(&turn.events);
                let key = keys.pop().unwrap_or_default();
                let earlier = keys.iter().rev().find_map(|key| self.sessions.remove(key));
                if let Some(mut earlier) = earlier.and_then(|mut entry| entry.value.pop()) {
                    earlier.continue_with(turn, false);
                    turn = earlier;
                }
                // Two users who say the same and are told the same are still two conversations.
                if let Some(twin) = self.sessions.remove(&key) {
                    twin.value.into_iter().for_each(|twin| self.finish(twin));
                }
                key
            }
        };
        self.sessions
            .touch(key, bytes + OVERHEAD_BYTES, now)
            .push(turn);
    }

    fn finish(&mut self, mut conversation: Conversation) {
        conversation
            .events
            .retain(|event| !matches!(event, Event::Call(call) if call.tool.is_empty()));
        self.ready.push(conversation);
    }

    /// The conversations that are over, among them those last added to before `idle_before`.
    pub fn take(&mut self, idle_before: u64) -> Vec<Conversation> {
        while let Some((
            id,
            Entry {
                value: (spans, marks),
                bytes,
                touched,
                ..
            },
        )) = self.traces.pop(idle_before)
        {
            let turn = Conversation {
                marks,
                ..trace::conversation(id, spans)
            };
            if turn.events.is_empty() {
                self.finish(turn)
            } else {
                self.add_turn(turn, bytes, touched)
            }
        }
        while let Some((
            _,
            Entry {
                value: mut turns, ..
            },
        )) = self.sessions.pop(idle_before)
        {
            turns.sort_by_key(|turn| turn.started);
            let whole = turns.into_iter().reduce(|mut whole, turn| {
                whole.continue_with(turn, false);
                whole
            });
            whole.into_iter().for_each(|whole| self.finish(whole));
        }
        std::mem::take(&mut self.ready)
    }

    /// The records of the conversations that are not over.
    pub fn waiting(&self) -> impl Iterator<Item = Mark> {
        let traces = self
            .traces
            .entries
            .values()
            .flat_map(|entry| &entry.value.1);
        let turns = self
            .sessions
            .entries
            .values()
            .flat_map(|entry| &entry.value)
            .chain(&self.ready);
        traces.chain(turns.flat_map(|turn| &turn.marks)).copied()
    }
}

/// A key for the events up to each one. Results are left out, since a call's comes in the next request.
fn prefix_keys(events: &[Event]) -> Vec<String> {
    let chain = |key: &mut String, event: &Event| {
        let mut digest = Digest::default();
        *key = match event {
            Event::User(text) | Event::Aside(text) | Event::Reply(text) => {
                digest.text(key).text(text).finish()
            }
            Event::Call(call) => digest
                .text(key)
                .text(&call.tool)
                .text(call.id.as_deref().unwrap_or_default())
                .finish(),
        };
        Some(key.clone())
    };
    events.iter().scan(String::new(), chain).collect()
}
