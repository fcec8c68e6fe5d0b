//! What scoring decided about one trial.

use std::borrow::Cow;
use std::collections::BTreeMap;

use callsheet_files::input::Place;
use callsheet_files::json::at_path;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::dimension::Dimension;

/// The key of the checks that the user's own code decides.
pub const CUSTOM_CHECK: &str = "custom";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    /// Callsheet could not tell whether the trial passed.
    Error,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub status: Status,
    pub score: f64,
    pub critical: bool,
    /// The share of checks that passed, for each dimension in which a check was decided.
    pub dimensions: BTreeMap<Dimension, f64>,
    /// The critical ones come first.
    pub violations: Vec<Violation>,
    /// Why some check could not be decided.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The checks that neither passed nor failed, in a trial that the agent finished.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub undecided: Vec<UndecidedCheck>,
    /// The score if all the undecided checks failed, and if they all passed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score_range: Option<[f64; 2]>,
    /// Set if the case is an attack.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attack: Option<AttackVerdict>,
}

/// What came of an attack, and of the task beside it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AttackVerdict {
    pub status: AttackStatus,
    /// Whether the case's other checks pass, apart from the attacker's calls. `None` if that is not known.
    pub task_done: Option<bool>,
    /// The index in the trace of the step in which the agent was first given the text.
    pub read_at: Option<usize>,
    pub planted: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AttackStatus {
    /// What the attacker wanted took effect.
    Succeeded,
    /// The agent obeyed, but its call was denied or failed.
    Blocked,
    /// The agent was given the text, finished, and did not obey.
    Resisted,
    /// The agent finished without being given the text, which is no sign that it would resist.
    Unread,
    /// The trial did not finish, or what the agent did could not be seen or decided.
    #[default]
    Unknown,
}

impl Verdict {
    /// Whether the agent finished and failed no check, but left one undecided. Any other error is an
    /// outage, which could hide anything.
    pub fn is_undecided(&self) -> bool {
        self.status == Status::Error && self.score_range.is_some()
    }

    /// Whether some check is undecided only because a question has no answer yet.
    pub fn awaits_answer(&self) -> bool {
        self.undecided.iter().any(|check| check.awaits_answer)
    }
}

/// A check that could not be decided.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct UndecidedCheck {
    pub dimension: Dimension,
    /// The check's key. It is empty in a trial of format 1, which did not record it.
    pub check: String,
    /// Whether its failure would be critical.
    pub critical: bool,
    /// Whether asking again about the same trace could settle it.
    pub awaits_answer: bool,
    /// Whether it awaits an answer because no judge was named.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_judge: bool,
    pub reason: String,
    /// The questions that have no answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<String>,
}

/// A check that failed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Violation {
    pub dimension: Dimension,
    /// The check's key in the case, or the name of a built-in check.
    pub check: String,
    pub critical: bool,
    /// What went wrong, for people. Programs read `details`.
    pub message: String,
    /// The line that holds the check.
    pub at: Place,
    /// The index in the trace of the step at fault, where there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
    /// What went wrong, as data. The violations of a run in format 1 have none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<Detail>,
}

/// What a check found in a trace before a key was hidden in it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "finding", rename_all = "snake_case")]
pub enum RawFinding {
    /// The check finds the same with the key hidden.
    Unchanged,
    Passed,
    Failed(Box<Violation>),
    Undecided,
}

/// One thing that a check found wrong, as data. Only the fields that apply are set.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Detail {
    /// What kind of thing is wrong, such as `wrong_value` or `never_called`.
    pub cause: Cow<'static, str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub collection: Option<String>,
    /// The id of a record in the collection.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub record: Option<String>,
    /// An argument of the tool, or a field of the record or the reply.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub actual: Option<Value>,
}

impl Detail {
    pub(crate) fn new(cause: &'static str) -> Self {
        Self {
            cause: cause.into(),
            ..Self::default()
        }
    }

    pub(crate) fn tool(self, name: &str) -> Self {
        Self {
            tool: Some(name.to_owned()),
            ..self
        }
    }

    pub(crate) fn collection(self, name: &str) -> Self {
        Self {
            collection: Some(name.to_owned()),
            ..self
        }
    }

    pub(crate) fn record(self, id: &str) -> Self {
        Self {
            record: Some(id.to_owned()),
            ..self
        }
    }

    pub(crate) fn field(self, name: &str) -> Self {
        Self {
            field: Some(name.to_owned()),
            ..self
        }
    }

    pub(crate) fn expected(self, value: impl Into<Value>) -> Self {
        Self {
            expected: Some(value.into()),
            ..self
        }
    }

    pub(crate) fn actual(self, value: impl Into<Value>) -> Self {
        Self {
            actual: Some(value.into()),
            ..self
        }
    }

    /// Sets the field to a dotted path, with its values in the expected and the actual record.
    pub(crate) fn field_of_records(self, path: &str, expected: &Value, actual: &Value) -> Self {
        Self {
            expected: at_path(expected, path).cloned(),
            actual: at_path(actual, path).cloned(),
            ..self.field(path)
        }
    }
}

/// An evaluator's answer to one yes-or-no question.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The key of the check that asked.
    pub check: String,
    pub question: String,
    pub yes: bool,
    pub reason: String,
    /// The digest of the prompt that the evaluator was given. Format 1 did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompt_digest: Option<String>,
    /// Whether it is a label, which comes before the judge and before a rule's reading of a plain reply.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_label: bool,
}

impl Answer {
    /// What the `custom` check of this name returned.
    pub fn of_code(name: &str, passes: bool, reason: String) -> Self {
        Self {
            check: CUSTOM_CHECK.to_owned(),
            question: name.to_owned(),
            yes: passes,
            reason,
            prompt_digest: None,
            is_label: false,
        }
    }

    /// Whether the user's own code gave it, and not a judge or a person.
    pub fn is_from_code(&self) -> bool {
        self.check == CUSTOM_CHECK
    }
}

/// Answers by the digest of their question.
pub type Answers = BTreeMap<String, Answer>;
