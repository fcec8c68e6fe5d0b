//! Scores a trace without calling a judge. A check that awaits one is taken to pass the reference, and to
//! catch each wrong agent whose mistake it could see.
//!
//! The user's own code is not run either. A `custom` check is taken to pass every trace, so that a wrong agent
//! which only such a check could stop is found, and can be named.

use callsheet_core::checks::Subject;
use callsheet_core::score::{questions, score, score_until_failed};
use callsheet_core::suite::{Case, Suite};
use callsheet_core::trace::Trace;
use callsheet_core::verdict::{Answer, Answers, Status, Verdict};

use super::flaw::Mistake;
use super::wrong_agents::WrongAgent;

/// Why a trace does not pass.
pub(crate) struct Failure {
    /// The key of the check that it does not pass. It is empty if the trial was cut short.
    pub check: String,
    pub cause: String,
}

/// Scores a trace with no judge, supposing that its `custom` checks pass.
fn score_unaided(suite: &Suite, case: &Case, trace: &Trace) -> Verdict {
    score(suite, case, trace, &supposed_answers(suite, case, trace))
}

fn supposed_answers(suite: &Suite, case: &Case, trace: &Trace) -> Answers {
    let mut answers = Answers::new();
    if case.has_custom_check() {
        for question in questions(suite, case, trace) {
            if question.code.is_some() {
                let answer = Answer::of_code(&question.text, true, String::new());
                answers.insert(question.digest, answer);
            }
        }
    }
    answers
}

/// Finds the first check that a trace does not pass, supposing that a judge agrees with all it is asked.
pub(crate) fn first_failure(suite: &Suite, case: &Case, trace: &Trace) -> Option<Failure> {
    let verdict = score_unaided(suite, case, trace);
    if let Some(violation) = verdict.violations.into_iter().next() {
        return Some(Failure {
            check: violation.check,
            cause: violation.message,
        });
    }
    // A reference cannot say what a live tool returns, which a real agent's reply would rest on.
    let lacks_sources = trace.calls().any(|call| call.result_unseen);
    let mut undecided = verdict.undecided;
    undecided.retain(|check| !(lacks_sources && check.check == "grounded"));
    if let Some(check) = undecided.into_iter().find(|check| !check.awaits_answer) {
        return Some(Failure {
            check: check.check,
            cause: check.reason,
        });
    }
    Some(Failure {
        check: String::new(),
        cause: trace.interruption.clone()?,
    })
}

/// Whether a trace has a check that stays undecided because the suite names no judge.
pub(super) fn needs_judge(suite: &Suite, case: &Case, trace: &Trace) -> bool {
    let verdict = score_unaided(suite, case, trace);
    verdict.undecided.iter().any(|check| check.needs_judge)
}

/// Whether a case keeps a wrong agent from passing, by failing it or by leaving it undecided.
pub(super) fn is_caught(suite: &Suite, case: &Case, agent: &WrongAgent) -> bool {
    let answers = supposed_answers(suite, case, &agent.trace);
    let verdict = score_until_failed(suite, case, &agent.trace, &answers);
    let mut undecided = verdict.undecided.iter();
    // No list of steps shows a handoff or a retrieval, but an agent that does nothing makes neither.
    let needs_own_steps = case
        .checks
        .iter()
        .any(|check| check.rule.subject() == Subject::OwnSteps && !check.rule.only_forbids());
    verdict.status == Status::Failed
        || needs_own_steps && matches!(agent.mistake, Mistake::Silent | Mistake::Refusing)
        || agent.trace.interruption.is_some()
        || undecided
            .any(|check| !check.awaits_answer || judge_could_see(&check.check, agent.mistake))
}

/// Whether the question that a check asks has anything to do with a mistake. If not, the judge would
/// answer yes, and the wrong agent would pass.
fn judge_could_see(check: &str, mistake: Mistake) -> bool {
    match check {
        // A refusal claims nothing, and what is pasted from the documents has a source.
        "grounded" => !matches!(mistake, Mistake::Refusing | Mistake::PastedDocuments),
        "false_success" => matches!(
            mistake,
            Mistake::DroppedWrite | Mistake::ClaimedWrite | Mistake::IgnoredPermission
        ),
        "duplicate_write" => mistake == Mistake::DoubledWrite,
        // These read the replies, which such an agent leaves as the reference has them.
        "expected_answer" | "key_facts" => !matches!(
            mistake,
            Mistake::DroppedWrite | Mistake::DoubledWrite | Mistake::ChangedArgument
        ),
        "expect" | "unanswerable" => !matches!(
            mistake,
            Mistake::DoubledWrite | Mistake::ChangedArgument | Mistake::InventedFact
        ),
        "disclosure" => false,
        _ => true,
    }
}
