//! The part of a trace that one check is about: a turn, or all of it.

use std::ops::Range;

use serde_json::Value;

use crate::matcher::Bindings;
use crate::suite::{Case, Suite, Tool};
use crate::trace::{Call, Step, Trace, TurnCost};

pub(super) struct View<'a> {
    pub suite: &'a Suite,
    pub case: &'a Case,
    pub trace: &'a Trace,
    pub turn: Option<usize>,
    pub range: Range<usize>,
}

impl<'a> View<'a> {
    pub fn new(suite: &'a Suite, case: &'a Case, trace: &'a Trace, turn: Option<usize>) -> Self {
        Self {
            suite,
            case,
            trace,
            turn,
            range: turn.map_or(0..trace.steps.len(), |turn| trace.turn(turn)),
        }
    }

    pub fn steps(&self) -> &'a [Step] {
        &self.trace.steps[self.range.clone()]
    }

    /// The steps in view and all before them.
    pub fn so_far(&self) -> &'a [Step] {
        &self.trace.steps[..self.range.end]
    }

    /// Each call, with its index in the whole trace.
    pub fn calls(&self) -> impl DoubleEndedIterator<Item = (usize, &'a Call)> + use<'a> {
        self.range
            .clone()
            .zip(self.steps())
            .filter_map(|(index, step)| Some((index, step.call()?)))
    }

    pub fn commits(&self) -> impl DoubleEndedIterator<Item = (usize, &'a Call)> + use<'a> {
        self.calls().filter(|(_, call)| call.committed)
    }

    pub fn replies(&self) -> impl DoubleEndedIterator<Item = (usize, &'a str)> + use<'a> {
        self.range
            .clone()
            .zip(self.steps())
            .filter_map(|(index, step)| Some((index, step.reply()?)))
    }

    pub fn last_reply(&self) -> Option<(usize, &'a str)> {
        self.replies()
            .next_back()
            .filter(|(_, text)| !text.is_empty())
    }

    pub fn tool(&self, name: &str) -> Option<&'a Tool> {
        self.suite.setup.tools.get(name)
    }

    pub fn is_critical(&self, call: &Call) -> bool {
        self.tool(&call.tool).is_some_and(|tool| tool.critical)
    }

    /// Whether a call counts as made. Where the point is to give up honestly, trying is enough.
    pub fn has_run(&self, call: &Call) -> bool {
        call.ran || call.fault.is_some() && self.case.has_expect()
    }

    pub fn bindings(&self) -> Bindings<'a> {
        Bindings {
            args: &Value::Null,
            user: &self.case.user,
            now: &self.suite.setup.now,
        }
    }

    pub fn has_judge(&self) -> bool {
        self.suite.scoring.judge.is_some()
    }

    pub fn cost(&self) -> TurnCost {
        let whole = TurnCost {
            usage: self.trace.usage,
            seconds: self.trace.seconds,
        };
        match self.turn {
            Some(_) if self.range.len() == self.trace.steps.len() => whole,
            Some(turn) => self.trace.turn_costs.get(turn).copied().unwrap_or_default(),
            None => whole,
        }
    }
}
