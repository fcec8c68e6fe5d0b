//! Names the check that a weak case lacks. One is named only after it has been tried: the reference
//! passes it, and the wrong agent does not.

use callsheet_core::checks::changes::ChangesAsReference;
use callsheet_core::checks::expect::Expect;
use callsheet_core::checks::expected_calls::ExpectedCalls;
use callsheet_core::checks::grounded::Grounded;
use callsheet_core::checks::reply_contains::ReplyContains;
use callsheet_core::checks::required_tools::RequiredTools;
use callsheet_core::checks::{CallPattern, Check, Rule};
use callsheet_core::matcher::Matcher;
use callsheet_files::output::inline_yaml;
use callsheet_text::Stance;
use serde_json::{Value, json};

use super::arguments::is_prose;
use super::wrong::{WrongAgent, findings};
use super::{Made, Mistake, Solution, is_caught, objection};

pub(super) fn against(right: &Solution, agent: &WrongAgent) -> String {
    let tried = |rule: Box<dyn Rule>| {
        let key = rule.key();
        let mut case = right.case.clone();
        case.set_check(rule);
        let works = objection(right.suite, &case, &right.trace).is_none()
            && is_caught(right.suite, &case, agent);
        let is_new = right
            .case
            .checks
            .iter()
            .all(|check| check.key() != key || check.turn.is_some());
        let verb = if is_new { "add" } else { "tighten it to" };
        works.then_some(format!("{verb} `{}`", written(case.checks.last()?)))
    };
    candidates(right, agent.mistake).into_iter().find_map(tried).unwrap_or_else(|| {
        "add a check on what a right reply says: `expect: refuse` (or clarify, escalate, abstain), \
         `reply: {contains: […]}`, or a `rubric` for a judge"
            .to_owned()
    })
}

fn written(check: &Check) -> String {
    let value = check.rule.value();
    match check.key().split_once('.') {
        Some((parent, key)) => format!("{parent}: {}", inline_yaml(&json!({ key: value }))),
        None => format!("{}: {}", check.key(), inline_yaml(&value)),
    }
}

/// From the best to the weakest.
fn candidates(right: &Solution, mistake: Mistake) -> Vec<Box<dyn Rule>> {
    let mut rules: Vec<Box<dyn Rule>> = Vec::new();
    if mistake == Mistake::InventedFact {
        rules.push(Box::new(Grounded));
    }
    let patterns: Vec<CallPattern> = right.writes().filter_map(pattern).collect();
    if !patterns.is_empty() {
        // An exact state would demand the reference's very words.
        if !right.writes().any(|made| {
            made.tool
                .meaningful_args(&made.call.args)
                .values()
                .any(is_prose)
        }) {
            rules.push(Box::new(ChangesAsReference));
        }
        rules.push(Box::new(ExpectedCalls(patterns)));
    }
    let is_shown = |stance: &Stance| match stance {
        Stance::Escalate if right.calls().any(|made| made.tool.escalates) => true,
        _ => right.ends_in(*stance),
    };
    for stance in Stance::ALL.into_iter().filter(is_shown) {
        rules.push(Box::new(Expect(vec![stance])));
    }
    let terms = stated(right);
    if !terms.is_empty() {
        rules.push(Box::new(ReplyContains::new(terms)));
    }
    let tools: indexmap::IndexSet<String> =
        right.calls().map(|made| made.tool.name.clone()).collect();
    if !tools.is_empty() {
        rules.push(Box::new(RequiredTools(tools.into_iter().collect())));
    }
    rules
}

/// What the case seeks in the replies already, and what else the reference found out.
fn stated(right: &Solution) -> Vec<String> {
    let sought = right
        .case
        .checks
        .iter()
        .filter(|check| check.key() == "reply.contains" && check.turn.is_none())
        .flat_map(|check| check.rule.sought_values());
    let found = right
        .replies()
        .flat_map(|(_, reply)| findings(right, reply));
    sought
        .chain(found)
        .collect::<indexmap::IndexSet<_>>()
        .into_iter()
        .collect()
}

fn pattern(write: Made) -> Option<CallPattern> {
    let loosened = |(name, value): (String, Value)| {
        (
            name,
            if is_prose(&value) {
                json!({"$any": true})
            } else {
                Matcher::escaped(value)
            },
        )
    };
    let args = write
        .tool
        .meaningful_args(&write.call.args)
        .into_iter()
        .map(loosened)
        .collect();
    Some(CallPattern {
        tool: write.tool.name.clone(),
        args: Matcher::of(&args)?,
        after: None,
    })
}
