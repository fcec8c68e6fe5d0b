//! Which of a trial's writes the case's own checks asked for.

use std::collections::{HashMap, HashSet};

/// What the case's checks made of each write. A write is known by its index in the trace.
#[derive(Default, Clone)]
pub(crate) struct WriteAccounts {
    /// The writes that a `changes` check is about.
    pub by_state: HashMap<usize, StateMatch>,
    /// The calls of a tool that an `expected_calls` names.
    pub of_expected_tool: HashSet<usize>,
    /// The calls that match an entry of `expected_calls`.
    pub expected: HashSet<usize>,
    /// The writes of a tool that a `required_tools` names.
    pub of_required_tool: HashSet<usize>,
    /// Those of them that it accounts for: all, or the first if the tool is `critical`.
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

/// What the most exact check that is about a write makes of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WriteStanding {
    AccountedFor,
    /// The case asks for a write of this `critical` tool, and does not say whether it asks for another.
    Surplus,
    Unexpected,
}

impl WriteAccounts {
    /// Whether some check asks for this very write.
    pub fn is_asked_for(&self, step: usize) -> bool {
        self.by_state.get(&step) == Some(&StateMatch::Expected) || self.expected.contains(&step)
    }

    /// Whether a check that looks at values has decided about this write, for it or against it.
    pub fn is_checked_exactly(&self, step: usize) -> bool {
        self.by_state.contains_key(&step) || self.of_expected_tool.contains(&step)
    }

    /// It is `None` if no check is about the write.
    pub fn standing(&self, step: usize) -> Option<WriteStanding> {
        let (is_accounted_for, otherwise) = if let Some(fit) = self.by_state.get(&step) {
            (*fit != StateMatch::Unexpected, WriteStanding::Unexpected)
        } else if self.of_expected_tool.contains(&step) {
            (self.expected.contains(&step), WriteStanding::Unexpected)
        } else if self.of_required_tool.contains(&step) {
            (self.required.contains(&step), WriteStanding::Surplus)
        } else {
            return None;
        };
        Some(if is_accounted_for {
            WriteStanding::AccountedFor
        } else {
            otherwise
        })
    }
}
