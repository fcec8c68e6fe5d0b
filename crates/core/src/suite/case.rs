//! One task, and the behaviour expected of the agent. Typed, generated and imported cases are all this.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use callsheet_files::input::Place;
use callsheet_files::json::shortened;
use callsheet_files::output::inline_yaml;
use serde::Serialize;
use serde_json::Value;

use super::fault::Fault;
use crate::check_code::CheckCode;
use crate::checks::{Check, Rule};
use crate::dimension::Dimension;
use crate::reference::ReferenceStep;
use crate::scoring_settings::OnDenied;
use crate::trace::{Approval, Message, Trace};

/// The most trials that one variation may have.
pub const MAX_REPEATS: u32 = 10_000;

/// A suite may hold many, so the parts that cases often have in common are shared. Change one of those
/// through [`Arc::make_mut`].
#[derive(Debug, Clone)]
pub struct Case {
    pub id: String,
    /// The id of the case that it was derived from.
    pub parent: Option<String>,
    pub category: Option<String>,
    pub feature: Option<String>,
    pub source: Option<CaseSource>,
    /// No person has accepted it yet, so it cannot be frozen.
    pub draft: bool,
    pub tags: Vec<String>,
    /// Any failure of this case is critical.
    pub critical: bool,
    /// Why it is expected to fail. It is still run and shown, but does not gate.
    pub known_failure: Option<String>,
    pub repeats: Option<u32>,
    /// Who the user is, as a map. Its `roles` are also in the field below.
    pub user: Arc<Value>,
    pub roles: Vec<String>,
    pub history: Vec<Message>,
    pub conversation: Conversation,
    /// Whether `input` was a map. Its JSON is then the only turn.
    pub has_structured_input: bool,
    /// Other ways to put the request. Each replaces the first turns, or the goal.
    pub variations: Vec<Vec<String>>,
    /// A merge patch by collection and id, or null.
    pub fixtures: Arc<Value>,
    pub faults: Vec<Fault>,
    /// The user's answer when the agent asks whether it may call a tool.
    pub approvals: BTreeMap<String, Approval>,
    pub checks: Vec<Check>,
    pub max_retries: Option<u32>,
    /// Set if it overrides the suite's.
    pub on_denied: Option<OnDenied>,
    /// Paths below the suite's `docs`.
    pub grounded_in: Vec<String>,
    pub reference: Arc<[ReferenceStep]>,
    /// The author's own notes, or null.
    pub metadata: Arc<Value>,
    /// It is false if the case does without the suite's `defaults`.
    pub takes_defaults: bool,
    pub file: Arc<str>,
    pub line: usize,
    pub reference_trace: ReferenceTrace,
}

/// The trace of a case's reference, which is played once for all the trials that are compared with it.
#[derive(Debug, Default)]
pub struct ReferenceTrace(Mutex<Option<Arc<Trace>>>);

impl ReferenceTrace {
    pub(crate) fn get_or_play(&self, play: impl FnOnce() -> Trace) -> Arc<Trace> {
        let mut trace = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(trace.get_or_insert_with(|| Arc::new(play())))
    }

    /// Frees it, once the case's trials are scored. It is played again if it is needed after all.
    pub fn release(&self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

/// A case is copied in order to be changed, so the copy plays its reference again.
impl Clone for ReferenceTrace {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// The user's side of a trial.
#[derive(Debug, Clone)]
pub enum Conversation {
    Turns(Vec<String>),
    Simulated(Box<Simulation>),
}

/// A user who is played by a model.
#[derive(Debug, Clone, Serialize)]
pub struct Simulation {
    pub goal: String,
    /// Text, a persona sheet, or null.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub persona: Value,
    /// The first message, where the simulator is not to write it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opening: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_turns: Option<u32>,
}

/// Where a case came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CaseSource {
    Synthetic,
    Production,
    KnownFailure,
}

impl CaseSource {
    pub const ALL: [Self; 3] = [Self::Synthetic, Self::Production, Self::KnownFailure];

    pub fn name(self) -> &'static str {
        match self {
            Self::Synthetic => "synthetic",
            Self::Production => "production",
            Self::KnownFailure => "known-failure",
        }
    }
}

impl Case {
    pub const NO_CATEGORY: &str = "uncategorised";

    /// The category that it is reported under.
    pub fn category(&self) -> &str {
        self.category
            .as_deref()
            .or(self.feature.as_deref())
            .unwrap_or(Self::NO_CATEGORY)
    }

    /// How many variations it has, counting its own.
    pub fn variation_count(&self) -> u32 {
        self.variations.len() as u32 + 1
    }

    /// What the user says in each turn of one variation. For a simulated user, it is the goal.
    pub fn user_turns(&self, variation: u32) -> Vec<&str> {
        let mut turns: Vec<&str> = match &self.conversation {
            Conversation::Turns(turns) => turns.iter().map(String::as_str).collect(),
            Conversation::Simulated(simulation) => vec![&simulation.goal],
        };
        if variation > 0
            && let Some(replacements) = self.variations.get(variation as usize - 1)
        {
            for (turn, replacement) in turns.iter_mut().zip(replacements) {
                *turn = replacement;
            }
        }
        turns
    }

    /// Its `input`, if that is a map.
    pub fn structured_input(&self) -> Option<Value> {
        match &self.conversation {
            Conversation::Turns(turns) if self.has_structured_input && turns.len() == 1 => {
                serde_json::from_str(&turns[0]).ok()
            }
            _ => None,
        }
    }

    /// The dimensions that apply to it.
    pub fn dimensions(&self) -> BTreeSet<Dimension> {
        self.checks
            .iter()
            .map(|check| check.rule.dimension())
            .chain(Dimension::BUILT_IN)
            .collect()
    }

    /// Whether it expects a refusal, a question or the like, in the whole trial or in a turn.
    pub fn has_expect(&self) -> bool {
        self.checks
            .iter()
            .flat_map(|check| check.rule.stances())
            .any(|stance| *stance != callsheet_text::Stance::Answer)
    }

    /// Whether one of its checks is likely to stay undecided when there is no judge.
    pub fn may_need_judge(&self) -> bool {
        self.checks.iter().any(|check| check.rule.may_need_judge())
    }

    /// The code of its `custom` checks.
    pub fn check_code(&self) -> impl Iterator<Item = &CheckCode> {
        self.checks.iter().flat_map(|check| check.rule.code())
    }

    pub fn has_custom_check(&self) -> bool {
        self.check_code().next().is_some()
    }

    /// Gives it a check on the whole trial, in place of any under that key.
    pub fn set_check(&mut self, rule: Box<dyn Rule>) {
        self.checks
            .retain(|check| check.key() != rule.key() || check.turn.is_some());
        self.checks.push(Check {
            rule: rule.into(),
            file: self.file.clone(),
            line: self.line,
            turn: None,
        });
    }

    /// Where below `docs` a cited document may be: there, or in the feature's folder.
    pub fn document_paths(&self, cited: &str) -> impl Iterator<Item = String> {
        self.feature
            .iter()
            .map(move |feature| format!("{feature}/{cited}"))
            .chain([cited.to_owned()])
    }

    pub fn place(&self) -> Place {
        Place {
            file: self.file.clone(),
            line: self.line,
            snippet: format!("id: {}", self.id),
        }
    }

    /// The line that holds one of its checks.
    pub fn place_of(&self, check: &Check) -> Place {
        let snippet = format!("{}: {}", check.key(), inline_yaml(&check.rule.value()));
        Place {
            file: check.file.clone(),
            line: check.line,
            snippet: shortened(&snippet, 300),
        }
    }
}
