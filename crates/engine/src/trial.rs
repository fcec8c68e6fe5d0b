//! Turns one attempt into one scored trial.

use callsheet_core::run::Trial;
use callsheet_core::score::score;
use callsheet_core::suite::Suite;
use callsheet_core::trace::Trace;
use callsheet_core::verdict::Answers;

use crate::agent::{Attempt, Trouble};

/// Scores traces for one suite.
pub struct Scorer;

impl Scorer {
    /// Fails if the suite needs a judge that cannot be had.
    pub fn new(suite: &Suite) -> Result<Self, String> {
        match suite.scoring.judge {
            Some(_) => Err("this build cannot call a judge: remove `scoring.judge` from suite.yaml".into()),
            None => Ok(Self),
        }
    }

    /// `answers` are those that a judge has given for this trace before.
    pub async fn score(
        &self,
        attempt: Attempt<'_>,
        trace: Trace,
        answers: Answers,
    ) -> (Trial, Option<Trouble>) {
        let Attempt { suite, case, variation, repeat } = attempt;
        let verdict = score(suite, case, &trace, &answers);
        (
            Trial { case: case.id.clone(), variation, repeat, verdict, drift: trace.drift(), trace, answers },
            None,
        )
    }
}
