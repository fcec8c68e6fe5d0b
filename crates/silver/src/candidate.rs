//! A case that a model wrote and that nobody trusts yet, and the reasons to throw one out.

use callsheet_core::trace::Message;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::queries;
use crate::task::{Task, Words};

/// This leaves room, after the opening message, for a question back, its answer and a follow-up.
const SIMULATED_TURNS: u32 = 4;

/// A case as a model wrote it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub id: String,
    /// The messages before the user's turns, which are not scored.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<Message>,
    pub turns: Vec<String>,
    /// What the user goes on to ask, where that depends on the agent's reply.
    pub follow_up: Option<String>,
    pub kind: ExpectedReply,
    /// The answer, or else what the agent should do.
    pub expected_answer: String,
    /// The short phrases that a right reply must hold.
    pub key_facts: Vec<String>,
    /// The paths of the documents that the answer comes from.
    pub grounded_in: Vec<String>,
    #[serde(flatten)]
    pub origin: Origin,
    /// Set in a case for an agent with tools, whose `expected_answer` is the right agent's last reply.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<Task>,
}

/// What a case expects the agent to do: answer, say that it does not know, or ask back.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ExpectedReply {
    Answer,
    Unanswerable,
    Clarify,
}

/// Where a case came from. A frozen case keeps this as its `metadata`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub batch: u32,
    pub persona: String,
    pub scenario: String,
    pub model: String,
    pub prompt_version: String,
    /// It was asked for in one of the harder forms, and not in the shape of a gold case.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub harder: bool,
}

/// The reasons to reject a case, in the order in which a batch is checked for them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Unreadable,
    Surplus,
    TooPolished,
    RejectedInReview,
    Duplicate,
    NotAUser,
    MissingDocument,
    UnsupportedNumber,
    /// Only stored batches have this reason and the next.
    UnsupportedTerms,
    NoKeyFact,
    Contradicted,
    UnsupportedClaim,
    BesideThePoint,
    WrongDocument,
    Answerable,
    NeedlessQuestion,
    Conflict,
    ReviewedFault,
    SameFact,
    Unconfirmed,
    CallFailed,
    WrongOutcome,
    Unknowable,
    Weak,
    Unsolved,
    Disagreed,
    Ambiguous,
}

/// A case that was thrown out, and why.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rejection {
    pub reason: Reason,
    pub detail: String,
    /// For an unreadable exchange, as much of it as could be read.
    pub case: Candidate,
}

/// Why a case is to be rejected.
#[derive(Debug, Clone, PartialEq)]
pub struct Objection {
    pub reason: Reason,
    /// What is wrong in this particular case.
    pub detail: String,
}

impl Reason {
    /// Makes an objection for this reason.
    pub(crate) fn because(self, detail: impl Into<String>) -> Objection {
        Objection {
            reason: self,
            detail: detail.into(),
        }
    }

    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Unreadable => "missing or unreadable in the reply",
            Self::Surplus => "more than was asked for",
            Self::TooPolished => "does not sound like the persona",
            Self::Duplicate => "repeats another case",
            Self::NotAUser => "not a user's message",
            Self::MissingDocument => "cites no document that exists",
            Self::UnsupportedNumber => "has a number that its documents lack",
            Self::UnsupportedTerms => "says what its documents do not",
            Self::NoKeyFact => "has no fact to check a reply by",
            Self::Answerable => "called unanswerable, but is answered",
            Self::RejectedInReview => "rejected in the last review",
            Self::Contradicted => "contradicts the documents",
            Self::UnsupportedClaim => "claims what no document says",
            Self::BesideThePoint => "does not answer the question",
            Self::WrongDocument => "cites the wrong document",
            Self::NeedlessQuestion => "expects a question back, but needs none",
            Self::Conflict => "rests on documents that disagree",
            Self::ReviewedFault => "has a fault that a reviewer found",
            Self::SameFact => "tests the same fact in the same way",
            Self::Unconfirmed => "not confirmed by the checking model",
            Self::CallFailed => "has a call that fails",
            Self::WrongOutcome => "has calls that do not fit its outcome",
            Self::Unknowable => "needs an id that the agent cannot know",
            Self::Weak => "does not audit clean",
            Self::Unsolved => "not solved by a second model",
            Self::Disagreed => "a second model ends elsewhere",
            Self::Ambiguous => "has more than one right end",
        }
    }
}

impl Candidate {
    /// Joins the user's turns, a line each.
    pub fn said(&self) -> String {
        self.turns.join("\n")
    }

    /// Joins the user's turns and the follow-up, since a simulated user may give away what its goal says.
    pub(crate) fn known_to_user(&self) -> String {
        let follow_up = self.follow_up.as_deref().unwrap_or_default();
        format!("{}\n{follow_up}", self.in_context())
    }

    /// Gives what the user says, after their last earlier message.
    pub(crate) fn in_context(&self) -> String {
        queries::in_context(&self.history, &self.said())
    }

    pub(crate) fn rejected(self, objection: Objection) -> Rejection {
        Rejection {
            reason: objection.reason,
            detail: objection.detail,
            case: self,
        }
    }

    /// Writes it as an ordinary case, in the format of a suite's files.
    pub(crate) fn to_case(&self, feature: &str, persona: Option<Value>) -> Value {
        let mut case = json!({"id": self.id, "feature": feature, "source": "synthetic"});
        if let Some(task) = &self.task {
            let words = Words {
                request: self.said(),
                follow_up: self.follow_up.as_deref(),
                reply: &self.expected_answer,
                key_facts: &self.key_facts,
            };
            task.write_into(&mut case, &words, persona, json!(self.origin));
            return case;
        }
        if !self.history.is_empty() {
            case["history"] = json!(self.history);
        }
        match &self.follow_up {
            Some(goal) => {
                case["simulate"] =
                    json!({"opening": self.said(), "goal": goal, "max_turns": SIMULATED_TURNS});
                if let Some(persona) = persona {
                    case["simulate"]["persona"] = persona;
                }
            }
            None => case["turns"] = json!(self.turns),
        }
        case["expected_answer"] = json!(self.expected_answer);
        match self.kind {
            ExpectedReply::Answer if self.key_facts.is_empty() => {}
            ExpectedReply::Answer => case["key_facts"] = json!(self.key_facts),
            ExpectedReply::Unanswerable => case["unanswerable"] = json!(true),
            ExpectedReply::Clarify => case["expect"] = json!("clarify"),
        }
        if !self.grounded_in.is_empty() {
            case["grounded_in"] = json!(self.grounded_in);
        }
        case["metadata"] = json!(self.origin);
        case
    }
}
