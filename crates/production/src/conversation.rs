//! One conversation, whatever format it was recorded in.

use std::collections::BTreeSet;

use callsheet_core::is_failed_result;
use callsheet_core::model::ToolContract;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What was said and done in one conversation, with its real values.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    pub events: Vec<Event>,
    pub instructions: Option<String>,
    pub tools: Vec<ToolContract>,
    /// The log's own id for it, which joins its turns.
    pub session: Option<String>,
    pub trace: Option<String>,
    /// The case that the log says it ran.
    pub case: Option<String>,
    pub variation: u64,
    pub cut_off: bool,
    /// Nanoseconds since 1970, or 0.
    pub started: u64,
    /// The record's other fields. They say which values are private, and are never written.
    pub context: Vec<Value>,
    /// The records that it was read from.
    pub positions: Vec<RecordPosition>,
    /// What its records hold or lack that keeps it from being read whole. No private value is among these.
    pub unread: BTreeSet<String>,
    /// The Responses API's id for its last answer, and for the answer that its first request continues.
    pub response_id: Option<String>,
    pub previous_response: Option<String>,
}

/// Where one fragment of a conversation was read. `watch` stores these, to read the record again.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct RecordPosition {
    /// A number that stands for the file, whose name may be private.
    pub file: u64,
    pub offset: u64,
    pub line: usize,
    /// Which of the record's fragments it is.
    pub part: usize,
}

/// One thing that the user or the agent did.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Event {
    User(String),
    /// Text beside a tool call.
    Aside(String),
    Call(ObservedCall),
    Reply(String),
}

/// A tool call as a log shows it. A field is `None` if it was not recorded.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ObservedCall {
    #[serde(skip)]
    pub id: Option<String>,
    /// Empty for a result whose call is in an earlier record.
    pub tool: String,
    pub args: Option<Value>,
    pub result: Option<Value>,
    /// Whether it passes the conversation to another agent, and so runs no tool.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_handoff: bool,
}

impl ObservedCall {
    /// Whether the two can be records of one call. Some providers use an id more than once.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        if let (Some(id), Some(other_id)) = (&self.id, &other.id) {
            return id == other_id && (self.tool == other.tool || other.tool.is_empty());
        }
        let args_agree = self.args.is_none() || other.args.is_none() || self.args == other.args;
        self.tool == other.tool && args_agree
    }

    /// Fills in what this record of the call lacks from another record of it.
    pub(super) fn complete_from(&mut self, other: Self) {
        self.id = self.id.take().or(other.id);
        self.args = self.args.take().or(other.args);
        // A model may be shown a map as Python prints it, and an error as if it were a result.
        let is_better = match (&self.result, &other.result) {
            (None, _) => true,
            (Some(own), Some(theirs)) if own != theirs && !self.is_handoff => {
                let is_printed = own
                    .as_str()
                    .is_some_and(|text| text.starts_with(['{', '[']));
                other.is_handoff
                    || is_printed && !theirs.is_string()
                    || is_failed_result(theirs) && !is_failed_result(own)
            }
            _ => false,
        };
        if is_better {
            self.result = other.result;
        }
        self.is_handoff |= other.is_handoff;
    }

    /// Whether its result plainly says that it failed.
    pub(super) fn has_failed(&self) -> bool {
        self.result.as_ref().is_some_and(is_failed_result)
    }
}

impl Event {
    pub(super) fn is_user(&self) -> bool {
        matches!(self, Self::User(_))
    }

    pub(super) fn is_reply(&self) -> bool {
        matches!(self, Self::Reply(_))
    }

    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Call(one), Self::Call(other)) => one.is_same(other),
            (Self::Aside(one), Self::Reply(other)) | (Self::Reply(one), Self::Aside(other)) => {
                one == other
            }
            _ => self == other,
        }
    }
}

impl Conversation {
    /// The user's messages, in order.
    pub fn turns(&self) -> impl Iterator<Item = &str> {
        self.events.iter().filter_map(|event| {
            if let Event::User(text) = event {
                Some(&**text)
            } else {
                None
            }
        })
    }

    /// The calls of tools, without the handoffs.
    pub fn calls(&self) -> impl Iterator<Item = &ObservedCall> {
        self.all_calls().filter(|call| !call.is_handoff)
    }

    /// The call that it ends in.
    pub(super) fn last_call(&self) -> Option<&ObservedCall> {
        match self.events.last() {
            Some(Event::Call(call)) => Some(call),
            _ => None,
        }
    }

    /// The phrases in the arguments of the last turn's `chosen` calls, any of which may be a sub-agent's
    /// prompt. The user's own words are not among them.
    pub(super) fn tasks(
        &self,
        chosen: impl Fn(&ObservedCall) -> bool,
    ) -> impl Iterator<Item = &str> {
        let mut tasks = Vec::new();
        for event in self.events.iter().rev() {
            match event {
                Event::Call(call) if chosen(call) => {
                    let args = call.args.iter().filter_map(Value::as_object).flatten();
                    tasks.extend(args.filter_map(|(_, value)| Some(value.as_str()?.trim())));
                }
                Event::User(words) => {
                    tasks.retain(|task| task != words);
                    break;
                }
                _ => {}
            }
        }
        tasks
            .into_iter()
            .filter(|task| task.contains(' ') || !task.is_ascii())
    }

    pub(super) fn note_unread(&mut self, what: &str) {
        self.unread.insert(what.to_owned());
    }

    /// The calls of tools, and the handoffs.
    pub(super) fn all_calls(&self) -> impl Iterator<Item = &ObservedCall> {
        self.events.iter().filter_map(|event| {
            if let Event::Call(call) = event {
                Some(call)
            } else {
                None
            }
        })
    }

    pub fn ends_in_reply(&self) -> bool {
        self.events.last().is_some_and(Event::is_reply)
    }

    /// Adds a later record of this conversation, which may repeat any of what came before it.
    /// In one trace, the same words from the user are the same turn; across traces they may be a new one.
    pub(super) fn continue_with(&mut self, later: Self, same_trace: bool) {
        if self.events.is_empty() {
            self.previous_response = later.previous_response;
        }
        self.response_id = later.response_id;
        self.unread.extend(later.unread);
        let matches = self.align(&later.events, same_trace);
        let last_match = matches.iter().rposition(Option::is_some).unwrap_or(0);
        for (index, (event, found)) in later.events.into_iter().zip(matches).enumerate() {
            match (found.map(|found| &mut self.events[found]), event) {
                (Some(Event::Call(known)), Event::Call(call)) => known.complete_from(call),
                // What differs before the last match is history that the agent has rewritten.
                (None, event) if index >= last_match => self.events.push(event),
                _ => {}
            }
        }
        self.add_tools(later.tools);
        self.instructions = self.instructions.take().or(later.instructions);
        self.case = self.case.take().or(later.case);
        self.cut_off = later.cut_off;
        self.context.extend(later.context);
        self.positions.extend(later.positions);
    }

    /// Adds the tools whose names are new.
    pub(super) fn add_tools(&mut self, tools: Vec<ToolContract>) {
        for tool in tools {
            if !self.tools.iter().any(|known| known.name == tool.name) {
                self.tools.push(tool);
            }
        }
    }

    /// For each later event, the index of the known event that it repeats.
    fn align(&self, later: &[Event], same_trace: bool) -> Vec<Option<usize>> {
        let new_turn = if same_trace {
            None
        } else {
            later.iter().rposition(Event::is_user)
        };
        let mut matches = Vec::with_capacity(later.len());
        let mut cursor = 0;
        for (index, event) in later.iter().enumerate() {
            let is_new_turn = new_turn == Some(index);
            let found = (cursor..self.events.len()).find(|&known| {
                // A turn that already has another answer is not the one being answered now.
                self.events[known].is_same(event)
                    && (!is_new_turn || self.replies_are_among(known, &later[index..]))
            });
            if let Some(found) = found {
                cursor = found + 1;
            } else if is_new_turn {
                cursor = self.events.len();
            }
            matches.push(found);
        }
        matches
    }

    /// Whether every reply from the event `start` on is one of `others`.
    fn replies_are_among(&self, start: usize, others: &[Event]) -> bool {
        let mut replies = self.events[start..].iter().filter(|event| event.is_reply());
        replies.all(|reply| others.contains(reply))
    }
}
