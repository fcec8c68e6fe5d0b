//! Names the check that a weak case lacks. One is named only after it has been tried: the reference
//! passes it, and the wrong agent does not.

use callsheet_core::checks::changes::ChangesAsReference;
use callsheet_core::checks::expect::Expect;
use callsheet_core::checks::expected_answer::ExpectedAnswer;
use callsheet_core::checks::expected_calls::ExpectedCalls;
use callsheet_core::checks::grounded::Grounded;
use callsheet_core::checks::reply_contains::ReplyContains;
use callsheet_core::checks::required_tools::RequiredTools;
use callsheet_core::checks::{CallPattern, Check, Rule};
use callsheet_core::free_text::ArgumentTexts;
use callsheet_core::matcher::Matcher;
use callsheet_files::output::inline_yaml;
use callsheet_text::Stance;
use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use super::flaw::Mistake;
use super::misleading_agents::sought_answer;
use super::scoring::{first_failure, is_caught};
use super::solution::{PlayedCall, Solution};
use super::wrong_agents::{WrongAgent, findings};

/// Advises on the check that would catch a wrong agent.
pub(super) fn suggest_check(right: &Solution, agent: &WrongAgent) -> String {
    for rule in candidates(right, agent.mistake) {
        let is_replaced = |check: &Check| check.key() == rule.key() && check.turn.is_none();
        let verb = if right.case.checks.iter().any(is_replaced) {
            "tighten it to"
        } else {
            "add"
        };
        let mut case = right.case.clone();
        case.set_check(rule);
        let has_no_reference = agent.mistake.is_misleading_reply() && right.steps.is_empty();
        if (has_no_reference || first_failure(right.suite, &case, &right.trace).is_none())
            && is_caught(right.suite, &case, agent)
            && let Some(added) = case.checks.last()
        {
            return format!("{verb} `{}`", as_yaml(added));
        }
    }
    "add a check on what a right reply says: `expect: refuse` (or clarify, escalate, abstain), \
     `reply: {contains: […]}`, or a `rubric` for a judge"
        .to_owned()
}

fn as_yaml(check: &Check) -> String {
    let value = check.rule.value();
    match check.key().split_once('.') {
        Some((parent, key)) => format!("{parent}: {}", inline_yaml(&json!({ key: value }))),
        None => format!("{}: {}", check.key(), inline_yaml(&value)),
    }
}

/// Lists the checks that might catch a mistake, from the best to the weakest.
fn candidates(right: &Solution, mistake: Mistake) -> Vec<Box<dyn Rule>> {
    let mut rules: Vec<Box<dyn Rule>> = Vec::new();
    if mistake == Mistake::InventedFact {
        rules.push(Box::new(Grounded::Values));
    }
    if mistake.is_misleading_reply() && mistake != Mistake::ClaimedWrite {
        return vec![Box::new(ExpectedAnswer {
            answer: Some(sought_answer(right).join(", ")),
            key_facts: Vec::new(),
            describes_stance: false,
        })];
    }
    let patterns: Vec<CallPattern> = right.writes().filter_map(pattern).collect();
    if !patterns.is_empty() {
        rules.push(Box::new(ChangesAsReference));
        rules.push(Box::new(ExpectedCalls(patterns)));
    }
    let is_shown = |stance: &Stance| match stance {
        Stance::Escalate if right.calls().any(|played_call| played_call.tool.escalates) => true,
        // Nearly every reply answers, so that would say little about a right one.
        Stance::Answer => false,
        _ => right.ends_in(*stance),
    };
    for stance in Stance::ALL.into_iter().filter(is_shown) {
        rules.push(Box::new(Expect(vec![stance])));
    }
    let terms = terms_to_demand(right);
    if !terms.is_empty() {
        rules.push(Box::new(ReplyContains::new(terms)));
    }
    let tools: IndexSet<String> = right
        .calls()
        .map(|played_call| played_call.tool.name.clone())
        .collect();
    if !tools.is_empty() {
        rules.push(Box::new(RequiredTools(tools.into_iter().collect())));
    }
    rules
}

/// Lists what the case seeks in the replies already, and what else the reference found out.
fn terms_to_demand(right: &Solution) -> Vec<String> {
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
        .collect::<IndexSet<_>>()
        .into_iter()
        .collect()
}

/// Makes a pattern that demands a write's arguments, apart from free text.
fn pattern(write: PlayedCall) -> Option<CallPattern> {
    let given = Value::Object(write.meaningful_args());
    let texts = ArgumentTexts::of(write.tool.parameters.value(), &given);
    let mut args = Map::new();
    for (name, value) in given.as_object()? {
        if !texts.is_free_argument(name, value) {
            args.insert(name.clone(), Matcher::escaped(value.clone()));
        }
    }
    Some(CallPattern {
        tool: write.tool.name.clone(),
        args: Matcher::of(&args.into())?,
        after: None,
    })
}
