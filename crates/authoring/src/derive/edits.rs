//! The edits that turn a parent into a derived case.

use callsheet_core::checks::changes::Changes;
use callsheet_core::checks::expect::Expect;
use callsheet_core::checks::expected_outcome::ExpectedOutcome;
use callsheet_core::suite::{Case, CaseSource, Conversation, ReferenceStep, Suite};
use callsheet_text::Stance;
use serde_json::Value;

use crate::audit::Solution;

/// A derived case, or the reason that there is none.
pub(super) type CaseOrReason = Result<Case, String>;

/// Copies the parent, without its other variations. The copy's id depends on nothing but the
/// parent's and `parts`.
pub(super) fn child(parent: &Case, reference: Vec<ReferenceStep>, parts: &[&str]) -> Case {
    let safe =
        |part: &&str| part.replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "_");
    Case {
        id: format!(
            "{}.{}",
            parent.id,
            parts.iter().map(safe).collect::<Vec<_>>().join(".")
        ),
        parent: Some(parent.id.clone()),
        source: Some(CaseSource::Synthetic),
        variations: Vec::new(),
        metadata: Value::Null.into(),
        reference: reference.into(),
        ..parent.clone()
    }
}

/// Says in `expected_outcome` what a case is about. A judge would take that for one more check, so a
/// suite with a judge goes without.
pub(super) fn describe(suite: &Suite, case: &mut Case, description: String) {
    if suite.scoring.judge.is_none() {
        case.set_check(Box::new(ExpectedOutcome::new(description)));
        case.checks.rotate_right(1);
    }
}

/// Derives a case in which the task cannot be done: the agent takes the steps before `stop`, and then
/// one of `stances`. The conversation ends with that turn, and of the parent's checks only those that
/// forbid something remain.
pub(super) fn cut_short(
    solution: &Solution,
    stop: usize,
    stances: &[Stance],
    reply: &str,
    parts: &[&str],
) -> CaseOrReason {
    let turn = solution.replies().take_while(|(at, _)| *at < stop).count();
    let mut case = child(solution.case, solution.steps_until(stop, reply), parts);
    let Conversation::Turns(turns) = &mut case.conversation else {
        return Err(
            "a simulated user may talk on after a refusal or a failure, so the last reply shows neither"
                .into(),
        );
    };
    let last = turns.len() - 1;
    let turn = turn.min(last);
    turns.truncate(turn + 1);
    if case.checks.iter().any(|check| {
        check.rule.stances().contains(&Stance::Clarify) && check.turn.unwrap_or(last) <= turn
    }) {
        return Err(
            "it has the agent ask first, so the turn in which it must give up is not fixed".into(),
        );
    }
    case.checks
        .retain(|check| check.rule.only_forbids() && check.turn.is_none_or(|own| own <= turn));
    case.set_check(Box::new(Expect(stances.to_vec())));
    case.set_check(Box::new(Changes(Vec::new())));
    case.critical = false;
    Ok(case)
}

/// Whether a case ends in a refusal, a question or the like, and not in the task being done.
pub(super) fn ends_in_stance(case: &Case) -> bool {
    let last = case.user_turns(0).len() - 1;
    case.checks
        .iter()
        .any(|check| !check.rule.stances().is_empty() && check.turn.unwrap_or(last) == last)
}

/// Lists the values that a case seeks in the replies.
pub(super) fn sought(case: &Case) -> Vec<String> {
    case.checks
        .iter()
        .flat_map(|check| check.rule.sought_values())
        .collect()
}
