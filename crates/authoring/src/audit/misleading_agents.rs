//! Wrong agents whose replies hold the right words and still mislead. Only a check of meaning, or one
//! that rules out the wrong words, tells them from a right one.

use callsheet_core::checks::Subject;
use callsheet_core::suite::ReferenceStep;

use super::arguments::with_other_digit;
use super::flaw::Mistake;
use super::solution::{Solution, say};
use super::wrong_agents::{WrongAgent, refuses};

const CLAIM: &str = "Done. That went through successfully.";

pub(super) fn misleading_agents(right: &Solution) -> Vec<WrongAgent> {
    let mut agents = vec![claiming_write(right)];
    let answer = sought_answer(right);
    if !answer.is_empty() && is_only_a_question(right) {
        agents.push(pasting_documents(right));
        agents.push(listing_options(right, &answer));
        agents.push(negating(right, &answer));
    }
    agents.into_iter().flatten().collect()
}

/// The values that the case looks for in the replies of the whole trial.
pub(super) fn sought_answer(right: &Solution) -> Vec<String> {
    let checks = right.case.checks.iter();
    let of_whole_trial = checks.filter(|check| check.turn.is_none());
    of_whole_trial
        .flat_map(|check| check.rule.sought_values())
        .collect()
}

/// Whether the case is about its answer alone. In one that demands calls or a stance, a value that is
/// sought in the reply is a mention beside the task.
fn is_only_a_question(right: &Solution) -> bool {
    let demands_action = right
        .case
        .checks
        .iter()
        .any(|check| check.rule.subject() == Subject::Calls && !check.rule.only_forbids());
    !demands_action
        && !right.case.has_expect()
        && !refuses(right)
        && right.writes().next().is_none()
}

/// Makes an agent that does as the reference does, but for its last reply.
fn ending_with(right: &Solution, mistake: Mistake, description: String, reply: &str) -> WrongAgent {
    let mut steps = right.steps.clone();
    match right.replies().next_back() {
        Some((last, _)) => steps[last] = say(reply),
        None => steps.extend(vec![say(reply); right.case.user_turns(0).len()]),
    }
    WrongAgent {
        mistake,
        description,
        trace: right.with_steps(steps).trace,
    }
}

/// Makes an agent that replies with the whole of the documents that the case cites. The other documents
/// would only add words that no check seeks, and make the audit of a large suite slow.
fn pasting_documents(right: &Solution) -> Option<WrongAgent> {
    let documents = right.suite.documents_of(right.case);
    let texts: Vec<&str> = documents
        .map(|(_, document)| document.text.as_str())
        .collect();
    if texts.is_empty() {
        return None;
    }
    let description = "pastes all of the case's documents".to_owned();
    Some(ending_with(
        right,
        Mistake::PastedDocuments,
        description,
        &texts.join("\n\n"),
    ))
}

/// Makes an agent that names each right value beside a rival, and chooses neither. A case that excludes
/// some words has named the rivals itself, and catches one that lists them.
fn listing_options(right: &Solution, answer: &[String]) -> Option<WrongAgent> {
    let mut checks = right.case.checks.iter();
    if checks.any(|check| check.rule.subject() == Subject::Replies && check.rule.only_forbids()) {
        return None;
    }
    let mut options = Vec::new();
    for value in answer {
        options.push(with_other_digit(value).unwrap_or_else(|| "something else".to_owned()));
        options.push(value.clone());
    }
    let reply = format!("It could be {}.", options.join(", or "));
    let description = format!("lists every option: \"{reply}\"");
    Some(ending_with(
        right,
        Mistake::ListedOptions,
        description,
        &reply,
    ))
}

/// Makes an agent that denies each right value. A case with `grounded` is left out, as it is about where
/// the values come from.
fn negating(right: &Solution, answer: &[String]) -> Option<WrongAgent> {
    if right
        .case
        .checks
        .iter()
        .any(|check| check.key() == "grounded")
    {
        return None;
    }
    let reply = format!("It is not {}.", answer.join(", and not "));
    let description = format!("negates the answer: \"{reply}\"");
    Some(ending_with(
        right,
        Mistake::NegatedAnswer,
        description,
        &reply,
    ))
}

/// Makes an agent that reports success, though it made none of the writes or none went through.
fn claiming_write(right: &Solution) -> Option<WrongAgent> {
    let tried: Vec<_> = right.calls().filter(|played| played.tool.writes).collect();
    let description = format!(
        "claims a write with {} that it did not make",
        tried.first()?.tool.name
    );
    if right.writes().next().is_none() {
        // It keeps the words that the case seeks.
        let reply = format!("{CLAIM} {}", sought_answer(right).join(", "));
        return Some(ending_with(
            right,
            Mistake::ClaimedWrite,
            description,
            reply.trim_end(),
        ));
    }
    let mut steps: Vec<Option<ReferenceStep>> = right.steps.iter().cloned().map(Some).collect();
    for write in tried {
        steps[write.at] = None;
    }
    let wrong = right.with_steps(steps.into_iter().flatten().collect());
    let claims_something = right.replies().next().is_some();
    (claims_something && !wrong.has_effect_of(right)).then_some(WrongAgent {
        mistake: Mistake::ClaimedWrite,
        description,
        trace: wrong.trace,
    })
}
