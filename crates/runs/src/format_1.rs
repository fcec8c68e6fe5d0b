//! Brings a trial that was written in format 1 up to date.
//!
//! It goes by the line and not by `run.json`, since resuming and merging keep old lines as they are.

use callsheet_core::dimension::Dimension;
use callsheet_core::verdict::UndecidedCheck;

use crate::trial::Trial;

/// Format 1 told only by this start of `error` that a question had no answer.
const UNANSWERED: &str = "the judge gave no verdict";

/// Fills in `undecided`, of which format 1 kept one reason, in `error`. A later trial stays as it is.
pub(crate) fn upgrade(mut trial: Trial) -> Trial {
    let verdict = &mut trial.verdict;
    if let Some(error) = &verdict.error
        && verdict.undecided.is_empty()
        && trial.trace.interruption.is_none()
    {
        verdict.undecided.push(UndecidedCheck {
            dimension: Dimension::TaskSuccess,
            check: String::new(),
            critical: false,
            awaits_answer: error.starts_with(UNANSWERED),
            needs_judge: false,
            reason: error.clone(),
            questions: Vec::new(),
        });
    }
    trial
}
