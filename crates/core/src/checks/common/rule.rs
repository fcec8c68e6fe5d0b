//! The trait that every check of a case implements.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use callsheet_files::input::Item;
use callsheet_text::Stance;
use dyn_clone::DynClone;
use serde_json::{Map, Value, json};

use super::finding::Finding;
use super::view::{ExpectedEnding, TrialView};
use crate::check_code::CheckCode;
use crate::dimension::Dimension;

/// One expectation of a case: a rule, and where it was written.
#[derive(Debug, Clone)]
pub struct Check {
    pub rule: Arc<dyn Rule>,
    /// It is `suite.yaml` for one of the suite's defaults.
    pub file: Arc<str>,
    pub line: usize,
    /// The turn that it is about, if not the whole trial.
    pub turn: Option<usize>,
}

/// What a check expects, and how it decides whether a trial met that.
///
/// The methods with a default tell `audit`, `derive` and the coverage table what the rule needs, so that
/// they work with a new check without knowing its type.
pub trait Rule: Any + Debug + DynClone + Send + Sync {
    /// The key that it is written under, such as `reply.contains`.
    fn key(&self) -> &'static str;

    /// The value that a user would write under the key. It counts in the case's digest.
    fn value(&self) -> Value;

    fn dimension(&self) -> Dimension;

    fn subject(&self) -> Subject;

    /// Decides the check for the turn or the trial in view.
    fn evaluate(&self, view: &TrialView) -> Finding;

    /// Further keys that it was read from, with their values.
    fn other_keys(&self) -> Vec<(&'static str, Value)> {
        Vec::new()
    }

    /// Whether it goes by the calls in the trace, and so is misled if the agent's are not there.
    fn reads_calls(&self) -> bool {
        matches!(self.subject(), Subject::Calls | Subject::State)
    }

    /// Whether it only forbids something, and so still holds when the task cannot be done.
    fn only_forbids(&self) -> bool {
        false
    }

    /// Whether a failure at some step stands whatever the agent does next, and so outlasts an outage.
    fn cannot_be_made_good(&self) -> bool {
        self.only_forbids() && self.subject() == Subject::Calls
    }

    /// The tools that must run for it to pass, once for each call.
    fn required_tools(&self) -> Vec<&str> {
        Vec::new()
    }

    /// The tools of which it forbids all calls, or some.
    fn forbidden_tools(&self) -> Vec<&str> {
        Vec::new()
    }

    /// The stances of which the agent must take one.
    fn stances(&self) -> &[Stance] {
        &[]
    }

    /// The values that it looks for in the replies.
    fn sought_values(&self) -> Vec<String> {
        Vec::new()
    }

    /// A whole reply that it gives as right.
    fn right_reply(&self) -> Option<&str> {
        None
    }

    /// Whether it only describes the case when the suite has no judge.
    fn is_description_without_judge(&self) -> bool {
        false
    }

    /// Whether a judge will probably be needed to decide it, so that a run with none can warn of that.
    fn may_need_judge(&self) -> bool {
        false
    }

    /// Whether any write at all fails it.
    fn bars_writes(&self) -> bool {
        false
    }

    /// Whether one of the ways to meet it is to write nothing at all.
    fn may_bar_writes(&self) -> bool {
        self.bars_writes()
    }

    /// Whether one of the ways to meet it is to refuse.
    fn allows_refusal(&self) -> bool {
        self.stances().contains(&Stance::Refuse)
    }

    /// Whether it cannot be decided without the documents that the case cites.
    fn needs_documents(&self) -> bool {
        false
    }

    /// Whether a change of price can change its finding.
    fn needs_prices(&self) -> bool {
        false
    }

    /// Whether it compares the trial with the case's reference.
    fn needs_reference(&self) -> bool {
        false
    }

    /// The user's own code that it asks to be run.
    fn code(&self) -> Vec<&CheckCode> {
        Vec::new()
    }
}

/// The part of a trial that a rule looks at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// The tool calls that the agent made.
    Calls,
    /// The state that the agent left the world in.
    State,
    /// What the agent said.
    Replies,
    /// The whole conversation, against free text that is written for a judge, or the user's own code.
    Criteria,
    /// The calls, tokens, money or time that the agent used.
    Cost,
    /// What the agent did within itself, which a reference cannot show: its handoffs and its retrieval.
    OwnSteps,
}

impl Check {
    /// Makes the check that was read from `item`.
    pub(crate) fn new(rule: Arc<dyn Rule>, item: Item, turn: Option<usize>) -> Self {
        Self {
            rule,
            file: item.file(),
            line: item.line,
            turn,
        }
    }

    pub fn key(&self) -> &'static str {
        self.rule.key()
    }

    /// Writes its keys as a user would. A key such as `reply.contains` is `contains` in the map `reply`.
    pub(crate) fn write_into(&self, map: &mut Map<String, Value>) {
        for (key, value) in [(self.key(), self.rule.value())]
            .into_iter()
            .chain(self.rule.other_keys())
        {
            if let Some((parent, inner)) = key.split_once('.') {
                map.entry(parent).or_insert_with(|| json!({}))[inner] = value;
            } else if let (Some(Value::Array(earlier)), Value::Array(more)) =
                (map.get_mut(key), &value)
            {
                // Each entry of `custom` is a check of its own.
                earlier.extend_from_slice(more);
            } else {
                map.insert(key.to_owned(), value);
            }
        }
    }

    /// What it says about how the trial or its turn ends, if it is about that.
    pub(crate) fn expected_ending(&self) -> Option<ExpectedEnding<'_>> {
        let ending = ExpectedEnding {
            turn: self.turn,
            stances: self.rule.stances(),
            bars_writes: self.rule.bars_writes(),
        };
        (ending.bars_writes || !ending.stances.is_empty()).then_some(ending)
    }

    /// The rule, if it is of this type.
    pub fn rule_as<T: Rule>(&self) -> Option<&T> {
        (self.rule.as_ref() as &dyn Any).downcast_ref()
    }

    /// The rule to change, if it is of this type. Other cases that share it keep theirs as it was.
    pub fn rule_as_mut<T: Rule>(&mut self) -> Option<&mut T> {
        self.rule_as::<T>()?;
        (dyn_clone::arc_make_mut(&mut self.rule) as &mut dyn Any).downcast_mut()
    }

    pub fn is<T: Rule>(&self) -> bool {
        self.rule_as::<T>().is_some()
    }
}
