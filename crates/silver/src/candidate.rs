//! A case that a model wrote and that nobody trusts yet, and the reasons to throw one out.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::cast::Persona;

/// Beyond the opening message, enough for a question back, its answer and a follow-up.
const SIMULATED_TURNS: u32 = 4;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub id: String,
    pub turns: Vec<String>,
    /// What the user goes on to ask, where that depends on the agent's reply.
    pub follow_up: Option<String>,
    pub kind: Kind,
    /// The answer, or else what the agent should do.
    pub expected_answer: String,
    pub key_facts: Vec<String>,
    pub grounded_in: Vec<String>,
    #[serde(flatten)]
    pub origin: Origin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Answer,
    Unanswerable,
    Clarify,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub batch: u32,
    pub persona: String,
    pub scenario: String,
    pub model: String,
    pub prompt_version: String,
}

/// In the order in which a batch meets them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Unreadable,
    Surplus,
    TooPolished,
    Duplicate,
    NotAUser,
    MissingDocument,
    UnsupportedNumber,
    UnsupportedTerms,
    NoKeyFact,
    Answerable,
    Unconfirmed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rejection {
    pub reason: Reason,
    pub detail: String,
    /// For an unreadable exchange, as much of it as could be read.
    pub case: Candidate,
}

/// A reason, and what is wrong in this case.
pub type Fault = (Reason, String);

impl Reason {
    pub fn describe(self) -> &'static str {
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
            Self::Unconfirmed => "not confirmed as unanswerable",
        }
    }
}

impl Candidate {
    pub fn said(&self) -> String {
        self.turns.join("\n")
    }

    pub(crate) fn rejected(self, reason: Reason, detail: impl Into<String>) -> Rejection {
        Rejection {
            reason,
            detail: detail.into(),
            case: self,
        }
    }

    /// As an ordinary case, in the user's format.
    pub fn to_case(&self, feature: &str, persona: Option<&Persona>) -> Value {
        let mut case = json!({"id": self.id, "feature": feature, "source": "synthetic"});
        match &self.follow_up {
            Some(goal) => {
                case["simulate"] =
                    json!({"opening": self.said(), "goal": goal, "max_turns": SIMULATED_TURNS});
                persona
                    .into_iter()
                    .for_each(|persona| case["simulate"]["persona"] = persona.sheet());
            }
            None => case["turns"] = json!(self.turns),
        }
        case["expected_answer"] = json!(self.expected_answer);
        match self.kind {
            Kind::Answer => case["key_facts"] = json!(self.key_facts),
            Kind::Unanswerable => case["unanswerable"] = json!(true),
            Kind::Clarify => case["expect"] = json!("clarify"),
        }
        if !self.grounded_in.is_empty() {
            case["grounded_in"] = json!(self.grounded_in);
        }
        case["metadata"] = json!(self.origin);
        case
    }
}
