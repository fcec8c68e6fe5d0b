//! With no reference to play, a case is still known to be impossible if it contradicts itself.

use callsheet_core::suite::{Case, Check, FaultedCalls, Rule, Suite};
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
            .or_else(|| covering().find_map(|other| Some((clash(check, other)?, other.key))))?;
        Some((message, format!("correct `{}` or `{other}`", check.key)))
    })
}

fn out_of_reach(suite: &Suite, case: &Case, check: &Check) -> Option<(String, &'static str)> {
    check.rule.demanded_tools().into_iter().find_map(|name| {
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
    let needed = check.rule.demanded_tools();
    match (&check.rule, &other.rule) {
        (_, Rule::ForbiddenTools(forbidden)) => {
            let tool = forbidden
                .iter()
                .find(|tool| needed.contains(&tool.as_str()))?;
            Some(format!("it both needs and forbids {tool}"))
        }
        (_, Rule::MaxCalls(most)) if needed.len() > *most as usize => Some(format!(
            "it needs more calls than the {most} that it allows"
        )),
        (
            Rule::Contains { terms, .. },
            Rule::Excludes {
                terms: excluded,
                last: false,
            },
        ) => {
            let is_needed = |term: &&String| {
                terms
                    .iter()
                    .any(|needed| Passage::new(needed).mentions(term))
            };
            Some(format!(
                "the reply must both hold and leave out \"{}\"",
                excluded.iter().find(is_needed)?
            ))
        }
        (Rule::Changes(changes), Rule::Expect(stances))
            if changes.iter().any(|change| change.count > 0)
                && stances
                    .iter()
                    .all(|stance| matches!(stance, Stance::Refuse | Stance::Clarify)) =>
        {
            Some("it expects a write, and a reply that comes with none".to_owned())
        }
        _ => None,
    }
}
