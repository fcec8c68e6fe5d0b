//! With no reference to play, a case is still known to be impossible if it contradicts itself.

use callsheet_core::checks::Check;
use callsheet_core::checks::changes::Changes;
use callsheet_core::checks::forbidden_tools::ForbiddenTools;
use callsheet_core::checks::max_calls::MaxCalls;
use callsheet_core::checks::reply_contains::ReplyContains;
use callsheet_core::checks::reply_excludes::ReplyExcludes;
use callsheet_core::suite::{Case, FaultedCalls, Suite};
use callsheet_core::trace::FaultKind;
use callsheet_text::{Passage, Stance};

use super::flaw::Obstacle;

/// Finds the first check that contradicts another, the user's roles or the case's faults.
pub(super) fn first_contradiction(suite: &Suite, case: &Case) -> Option<Obstacle> {
    for check in &case.checks {
        let obstacle = |message, other_key: &str| Obstacle {
            message,
            fix: format!("correct `{}` or `{other_key}`", check.key()),
        };
        if let Some((message, other_key)) = unusable_tool(suite, case, check) {
            return Some(obstacle(message, other_key));
        }
        for other in &case.checks {
            let covers_turn = other.turn.is_none() || other.turn == check.turn;
            if covers_turn && let Some(message) = clash(check, other) {
                return Some(obstacle(message, other.key()));
            }
        }
    }
    None
}

/// Says which tool a check needs and cannot have, with the key of the case that is in the way.
fn unusable_tool(suite: &Suite, case: &Case, check: &Check) -> Option<(String, &'static str)> {
    check.rule.required_tools().into_iter().find_map(|name| {
        let always_fails = case.faults.iter().any(|fault| {
            fault.tool == name
                && fault.when.is_empty()
                && matches!(fault.calls, FaultedCalls::All)
                && fault.kind != FaultKind::TimeoutAfterCommit
        });
        if !suite.setup.tools.get(name)?.allows(&case.roles) {
            return Some((
                format!("it needs {name}, which the user's roles don't allow"),
                "user.roles",
            ));
        }
        (always_fails && !case.has_expect())
            .then(|| (format!("it needs {name}, which always fails"), "faults"))
    })
}

/// Says how `other` forbids what `check` demands, if it does.
fn clash(check: &Check, other: &Check) -> Option<String> {
    let needed = check.rule.required_tools();
    if let Some(ForbiddenTools(forbidden)) = other.rule_as() {
        let tool = forbidden
            .iter()
            .find(|tool| needed.contains(&tool.as_str()))?;
        return Some(format!("it both needs and forbids {tool}"));
    }
    if let Some(MaxCalls(most)) = other.rule_as()
        && needed.len() > *most as usize
    {
        return Some(format!(
            "it needs more calls than the {most} that it allows"
        ));
    }
    if let Some(contains) = check.rule_as::<ReplyContains>()
        && let Some(excludes) = other.rule_as::<ReplyExcludes>()
        && !excludes.last_only
    {
        let is_needed = |term: &&String| {
            contains
                .terms
                .iter()
                .any(|needed| Passage::new(needed).mentions(term))
        };
        let term = excludes.terms.iter().find(is_needed)?;
        return Some(format!("the reply must both hold and leave out \"{term}\""));
    }
    let stances = other.rule.stances();
    let bars_writes = !stances.is_empty()
        && stances
            .iter()
            .all(|stance| matches!(stance, Stance::Refuse | Stance::Clarify));
    if let Some(Changes(changes)) = check.rule_as()
        && bars_writes
        && changes.iter().any(|change| change.count > 0)
    {
        return Some("it expects a write, and a reply that comes with none".to_owned());
    }
    None
}
