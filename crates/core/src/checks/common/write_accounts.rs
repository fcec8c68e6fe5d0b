//! Which of a trial's writes the case's own checks asked for.

use std::collections::{HashMap, HashSet};

/// What the case's checks made of each write. A write is known by its index in the trace.
#[derive(Default)]
pub(crate) struct WriteAccounts {
    /// The writes that left state which a `changes` check is about.
    pub by_state: HashMap<usize, StateMatch>,
    /// The calls of a tool that an `expected_calls` names.
    pub of_expected_tool: HashSet<usize>,
    /// The calls that match an entry of `expected_calls`.
    pub expected: HashSet<usize>,
    /// The calls of a tool that a `required_tools` names.
    pub required: HashSet<usize>,
}

/// How well the state that a write left fits `changes`, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum StateMatch {
    /// No change of its kind was expected in that collection.
    Unexpected,
    /// A change of its kind was expected, and `changes` has said how this one differs.
    Different,
    Expected,
}

impl WriteAccounts {
    /// Whether some check asks for this very write.
    pub fn is_asked_for(&self, step: usize) -> bool {
        self.by_state.get(&step) == Some(&StateMatch::Expected) || self.expected.contains(&step)
    }
}
