//! Scores a trace with no judge, giving the case the benefit of the doubt on each judged check.

use callsheet_core::score::{questions, score};
use callsheet_core::suite::{Case, Suite};
use callsheet_core::trace::Trace;
use callsheet_core::verdict::{Answer, Answers, Status};

use super::flaw::Mistake;
use super::wrong_agents::WrongAgent;

/// Why a trace does not pass.
pub(crate) struct Failure {
    /// The key of the check that it fails. It is empty if the trial ended in an error.
    pub check: String,
    pub cause: String,
}

/// Finds the first check that a trace fails, supposing that the judge agrees with all it is asked.
pub(crate) fn first_failure(suite: &Suite, case: &Case, trace: &Trace) -> Option<Failure> {
    let yes = Answer {
        check: String::new(),
        question: String::new(),
        yes: true,
        reason: String::new(),
        prompt_digest: None,
    };
    let answers: Answers = questions(suite, case, trace)
        .into_iter()
        .map(|question| (question.digest, yes.clone()))
        .collect();
    let verdict = score(suite, case, trace, &answers);
    if let Some(violation) = verdict.violations.into_iter().next() {
        return Some(Failure {
            check: violation.check,
            cause: violation.message,
        });
    }
    Some(Failure {
        check: String::new(),
        cause: verdict.error?,
    })
}

/// Whether a case fails a wrong agent, supposing that a judge who is asked sees the mistake.
pub(super) fn is_caught(suite: &Suite, case: &Case, agent: &WrongAgent) -> bool {
    let trace = &agent.trace;
    // A refusal claims nothing, so a judge of its grounding would let it pass.
    let would_catch = |check: &str| check != "grounded" || agent.mistake != Mistake::Refusing;
    score(suite, case, trace, &Answers::new()).status == Status::Failed
        || trace.interruption.is_some()
        || questions(suite, case, trace)
            .iter()
            .any(|question| would_catch(question.check))
}
