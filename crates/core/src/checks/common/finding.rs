//! What a check found in a trial.

use callsheet_files::input::Place;
use callsheet_files::prose::listed;

use super::question::Question;
use crate::verdict::Detail;

const NO_REPLY: &str = "no_reply";

pub enum Finding {
    Pass,
    Fail(Failure),
    /// The check passes if an evaluator answers yes to each question.
    Ask(Vec<Question>),
    /// The check cannot be decided.
    Undecided {
        reason: String,
        /// Whether its failure would be critical.
        critical: bool,
    },
    /// The check only describes the case.
    Skip,
}

/// How a check failed. Scoring makes a violation of it.
pub struct Failure {
    pub(crate) message: String,
    pub(crate) details: Vec<Detail>,
    pub(crate) critical: bool,
    /// The index in the trace of the step at fault.
    pub(crate) step: Option<usize>,
    /// The line that a built-in check enforces, if that is not the case's own.
    pub(crate) place: Option<Place>,
}

/// One way in which a trial differs from what is expected, in words and as data.
pub(crate) struct Mismatch {
    pub message: String,
    pub details: Vec<Detail>,
}

impl Mismatch {
    pub fn new(message: impl Into<String>, detail: Detail) -> Self {
        Self {
            message: message.into(),
            details: vec![detail],
        }
    }

    /// Makes one mismatch of several, whose message lists theirs after `opening`.
    pub fn joined(opening: &str, parts: Vec<Self>) -> Self {
        let messages: Vec<&str> = parts.iter().map(|part| part.message.as_str()).collect();
        let message = format!("{opening}{}", messages.join(", "));
        Self {
            message,
            details: parts.into_iter().flat_map(|part| part.details).collect(),
        }
    }
}

impl Failure {
    pub(crate) fn new(message: impl Into<String>, detail: Detail) -> Self {
        Self::with_details(message, vec![detail])
    }

    pub(crate) fn with_details(message: impl Into<String>, details: Vec<Detail>) -> Self {
        Self {
            message: message.into(),
            details,
            critical: false,
            step: None,
            place: None,
        }
    }

    pub(crate) fn at_step(self, step: impl Into<Option<usize>>) -> Self {
        Self {
            step: step.into(),
            ..self
        }
    }

    pub(crate) fn critical_if(self, critical: bool) -> Self {
        Self { critical, ..self }
    }

    /// Whether it is only that the agent said nothing.
    pub(crate) fn is_for_no_reply(&self) -> bool {
        self.details.iter().any(|detail| detail.cause == NO_REPLY)
    }

    pub(crate) fn at_place(self, place: Place) -> Self {
        Self {
            place: Some(place),
            ..self
        }
    }
}

impl Finding {
    /// Fails with all the mismatches, or passes if there is none.
    pub(crate) fn from_mismatches(
        mismatches: Vec<Mismatch>,
        step: Option<usize>,
        critical: bool,
    ) -> Self {
        if mismatches.is_empty() {
            return Self::Pass;
        }
        let message = listed(mismatches.iter().map(|mismatch| &mismatch.message), "; ");
        let details = mismatches
            .into_iter()
            .flat_map(|mismatch| mismatch.details)
            .collect();
        Self::Fail(
            Failure::with_details(message, details)
                .at_step(step)
                .critical_if(critical),
        )
    }

    pub(crate) fn undecided(reason: impl Into<String>) -> Self {
        Self::Undecided {
            reason: reason.into(),
            critical: false,
        }
    }

    pub(crate) fn no_reply() -> Self {
        Self::Fail(Failure::new(
            "the agent gave no reply",
            Detail::new(NO_REPLY),
        ))
    }
}
