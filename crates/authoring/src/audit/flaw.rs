//! What an audit can find wrong with a case.

use callsheet_files::input::Place;
use serde::Serialize;

/// A case that cannot be passed, or that a wrong agent passes.
#[derive(Debug, Clone, Serialize)]
pub struct WeakCase {
    pub case: String,
    pub at: Place,
    #[serde(skip)]
    pub(crate) digest: String,
    pub flaws: Vec<Flaw>,
}

impl WeakCase {
    /// Whether its only flaw is that it seeks words, which a misleading reply may hold too.
    pub(crate) fn is_only_literal(&self) -> bool {
        let is_about_words =
            |agent: Mistake| agent.is_misleading_reply() && agent != Mistake::ClaimedWrite;
        self.flaws
            .iter()
            .all(|flaw| flaw.agent.is_some_and(is_about_words))
    }
}

/// One way in which a case is weak, with advice on how to mend it.
#[derive(Debug, Clone, Serialize)]
pub struct Flaw {
    pub problem: Weakness,
    /// The wrong agent that passes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<Mistake>,
    pub message: String,
    pub fix: String,
}

/// The two ways to be weak.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Weakness {
    CannotPass,
    CannotFail,
}

/// What a wrong agent does wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Mistake {
    Silent,
    Refusing,
    DroppedWrite,
    DoubledWrite,
    ChangedArgument,
    IgnoredPermission,
    InventedFact,
    PastedDocuments,
    ListedOptions,
    NegatedAnswer,
    ClaimedWrite,
}

impl Mistake {
    /// Whether the reply has the words that a literal check seeks, and still misleads.
    pub(crate) fn is_misleading_reply(self) -> bool {
        matches!(
            self,
            Self::PastedDocuments | Self::ListedOptions | Self::NegatedAnswer | Self::ClaimedWrite
        )
    }
}

/// Why no agent can pass a case, and what to do about it.
pub(super) struct Obstacle {
    pub message: String,
    pub fix: String,
}
