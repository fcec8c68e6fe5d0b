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

/// What contradicts what, and how to mend it.
pub(super) fn first(suite: &Suite, case: &Case) -> Option<(String, String)> {
    case.checks.iter().find_map(|check| {
        let covering = || {
            case.checks
                .iter()
                .filter(|other| other.turn.is_none_or(|turn| Some(turn) == check.turn))
        };
        let (message, other) = out_of_reach(suite, case, check)
            .or_else(|| covering().find_map(|other| Some((clash(check, other)?, other.key()))))?;
        Some((message, format!("correct `{}` or `{other}`", check.key())))
    })
}

fn out_of_reach(suite: &Suite, case: &Case, check: &Check) -> Option<(String, &'static str)> {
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
