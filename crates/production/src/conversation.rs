//! One conversation, whatever format it was recorded in.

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
        self.result = self.result.take().or(other.result);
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

    pub fn calls(&self) -> impl Iterator<Item = &ObservedCall> {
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
