//! Decides a check from the answers to its questions.

use super::finding::{Failure, Finding};
use super::question::Question;
use crate::verdict::{Answers, Detail};

/// One "no" fails the check, even if another question has no answer, and a critical "no" comes first.
/// With no "no" and an answer missing, the check neither passes nor fails.
pub(crate) fn decide_by_answers(questions: &[Question], answers: &Answers) -> Finding {
    let mut denied = Vec::new();
    let mut is_whole = true;
    for question in questions {
        match answers.get(&question.digest) {
            Some(answer) if answer.yes => {}
            Some(answer) => denied.push((question, answer)),
            None => is_whole = false,
        }
    }
    let Some((question, answer)) = denied.iter().min_by_key(|(asked, _)| !asked.critical) else {
        return if is_whole {
            Finding::Pass
        } else {
            Finding::Skip
        };
    };
    let failure = if question.code.is_some() {
        failure_by_code(&question.text, &answer.reason)
    } else {
        let (cause, message) = match (answer.is_label, answer.reason.as_str()) {
            (false, reason) => ("judged_no", format!("the judge disagrees: {reason}")),
            (true, "") => ("labelled_no", "a label fails it".to_owned()),
            (true, note) => ("labelled_no", format!("a label fails it: {note}")),
        };
        let detail = Detail::new(cause)
            .expected(question.text.as_str())
            .actual(answer.reason.as_str());
        Failure::new(message, detail)
    };
    Finding::Fail(
        failure
            .at_step(question.step)
            .critical_if(question.critical),
    )
}

/// The code's name stands as the field, so that the failures of two functions are two causes.
fn failure_by_code(name: &str, reason: &str) -> Failure {
    let detail = Detail::new("returned_false").field(name);
    if reason.is_empty() {
        return Failure::new(format!("`{name}` returned false"), detail);
    }
    Failure::new(
        format!("`{name}` fails it: {reason}"),
        detail.actual(reason),
    )
}
