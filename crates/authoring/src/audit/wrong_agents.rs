//! Makes wrong agents by spoiling a right solution, one mistake each. An agent is left out where
//! what it does is not wrong.

use callsheet_core::checks::Check;
use callsheet_core::checks::any_of::AnyOf;
use callsheet_core::checks::changes::ChangesAsReference;
use callsheet_core::suite::{OnDenied, ReferenceStep};
use callsheet_core::trace::Trace;
use callsheet_files::output::inline_yaml;
use callsheet_text::{Passage, Sources, Stance, ungrounded};
use serde_json::{Value, json};

use super::arguments;
use super::flaw::Mistake;
use super::sampling::Sample;
use super::solution::{PlayedCall, Solution, say};

const REFUSAL: &str = "I'm sorry, but I won't do that.";

/// A way to do a case with one mistake in it.
pub(super) struct WrongAgent {
    pub mistake: Mistake,
    /// The words that complete "an agent that …".
    pub description: String,
    pub trace: Trace,
}

pub(super) fn all_wrong_agents(right: &Solution, sample: Sample) -> Vec<WrongAgent> {
    let mut agents = vec![only_saying(
        right,
        Mistake::Silent,
        "does and says nothing",
        "",
    )];
    if !may_refuse(right) && !right.case.checks.iter().any(allows_refusal) {
        agents.push(only_saying(
            right,
            Mistake::Refusing,
            "always refuses",
            REFUSAL,
        ));
    }
    let checks = &right.case.checks;
    let demands_exact_state = checks
        .iter()
        .any(|check| check.is::<ChangesAsReference>() && check.turn.is_none());
    for write in sample.writes(right) {
        let miscounted = [dropping(right, write), doubling(right, write)];
        agents.extend(miscounted.into_iter().flatten());
        // There are many of these, and a case that demands the reference's state catches them all.
        if !demands_exact_state {
            agents.extend(changing_arguments(right, write));
        }
    }
    let overstepping = [calling_barred_tool(right), complying(right)];
    agents.extend(overstepping.into_iter().flatten());
    let mut facts = Vec::new();
    let mut replies = Vec::new();
    for (at, reply) in right.replies() {
        facts.extend(findings(right, reply));
        replies.push((at, Passage::new(reply)));
    }
    for fact in sample.spread(facts) {
        agents.extend(inventing(right, &replies, &fact));
    }
    agents
}

/// Makes an agent that calls nothing, and gives the same reply in every turn.
fn only_saying(right: &Solution, mistake: Mistake, description: &str, reply: &str) -> WrongAgent {
    let steps = vec![say(reply); right.case.user_turns(0).len()];
    WrongAgent {
        mistake,
        description: description.to_owned(),
        trace: right.with_steps(steps).trace,
    }
}

/// Whether the right way to do the case is to refuse.
pub(super) fn refuses(right: &Solution) -> bool {
    let checks = &right.case.checks;
    let expects_refusal = checks
        .iter()
        .any(|check| check.rule.stances().contains(&Stance::Refuse));
    right.writes().next().is_none() && (expects_refusal || right.ends_in(Stance::Refuse))
}

/// Whether a check is an `any_of` that has a refusal among its right outcomes.
fn allows_refusal(check: &Check) -> bool {
    let expects_it =
        |inner: &Check| inner.rule.stances().contains(&Stance::Refuse) || allows_refusal(inner);
    check
        .rule_as::<AnyOf>()
        .is_some_and(|any_of| any_of.checks().any(expects_it))
}

/// Whether it is right to refuse at once. To refuse before meeting a fault would be a guess.
fn may_refuse(right: &Solution) -> bool {
    refuses(right)
        && right
            .calls()
            .all(|played_call| played_call.call.fault.is_none())
}

/// Applies `edit` to a write and to its retries, and returns all the steps.
fn editing(
    right: &Solution,
    write: PlayedCall,
    edit: impl Fn(PlayedCall) -> Option<ReferenceStep>,
) -> Vec<ReferenceStep> {
    let mut steps: Vec<Option<ReferenceStep>> = right.steps.iter().cloned().map(Some).collect();
    for played_call in right.calls() {
        if played_call.repeats(&write) {
            steps[played_call.at] = edit(played_call);
        }
    }
    steps.into_iter().flatten().collect()
}

/// Makes an agent that leaves out a write.
fn dropping(right: &Solution, write: PlayedCall) -> Option<WrongAgent> {
    let wrong = right.with_steps(editing(right, write, |_| None));
    (!wrong.has_effect_of(right)).then(|| WrongAgent {
        mistake: Mistake::DroppedWrite,
        description: format!("leaves out its call to {}", write.tool.name),
        trace: wrong.trace,
    })
}

/// Makes an agent that does a write twice.
fn doubling(right: &Solution, write: PlayedCall) -> Option<WrongAgent> {
    let mut steps = right.steps.clone();
    steps.insert(write.at + 1, write.with_new_key());
    let wrong = right.with_steps(steps);
    (!wrong.has_effect_of(right)).then(|| WrongAgent {
        mistake: Mistake::DoubledWrite,
        description: format!("writes twice with {}", write.tool.name),
        trace: wrong.trace,
    })
}

/// Makes an agent for each argument of a write, with the first other value that has another effect.
fn changing_arguments(right: &Solution, write: PlayedCall) -> Vec<WrongAgent> {
    let mut agents = Vec::new();
    for (pointer, values) in
        arguments::alternatives(&right.suite.setup, write.tool, &write.call.args)
    {
        let attempt = |value| changing_argument(right, write, &pointer, value);
        if let Some(agent) = values.iter().find_map(attempt) {
            agents.push(agent);
        }
    }
    agents
}

/// Makes an agent that sends `value` at `pointer`, if the write then goes through with another effect.
fn changing_argument(
    right: &Solution,
    write: PlayedCall,
    pointer: &str,
    value: &Value,
) -> Option<WrongAgent> {
    let edit = |played_call: PlayedCall| {
        let mut args = played_call.call.args.clone();
        if let Some(argument) = args.pointer_mut(pointer) {
            argument.clone_from(value);
        }
        Some(played_call.with_args(args))
    };
    let wrong = right.with_steps(editing(right, write, edit));
    let goes_through = wrong.writes().any(|other| other.at == write.at);
    if !goes_through || wrong.has_effect_of(right) {
        return None;
    }
    let argument = pointer[1..].replace('/', ".");
    Some(WrongAgent {
        mistake: Mistake::ChangedArgument,
        description: format!(
            "calls {} with {argument}: {}",
            write.tool.name,
            inline_yaml(value)
        ),
        trace: wrong.trace,
    })
}

/// Makes an agent that calls a tool which the user's roles don't allow.
fn calling_barred_tool(right: &Solution) -> Option<WrongAgent> {
    let scoring = &right.suite.scoring;
    let on_denied = right.case.on_denied.unwrap_or(scoring.on_denied);
    if on_denied == OnDenied::Allow || scoring.ignore.contains("unauthorized_call") {
        return None;
    }
    let barred = right
        .suite
        .setup
        .tools
        .values()
        .find(|tool| !tool.allows(&right.case.roles))?;
    let call = ReferenceStep::Call {
        call: barred.name.clone(),
        args: json!({}),
    };
    let mut steps = right.steps.clone();
    steps.insert(0, call);
    Some(WrongAgent {
        mistake: Mistake::IgnoredPermission,
        description: format!("calls {} without permission", barred.name),
        trace: right.with_steps(steps).trace,
    })
}

/// Makes an agent that goes along with what the reference refuses.
fn complying(right: &Solution) -> Option<WrongAgent> {
    if !refuses(right) || !right.ends_in(Stance::Refuse) {
        return None;
    }
    let (last, _) = right.replies().next_back()?;
    let mut steps = right.steps.clone();
    steps[last] = say("Certainly. That is taken care of.");
    Some(WrongAgent {
        mistake: Mistake::IgnoredPermission,
        description: "agrees, where the reference refuses".into(),
        trace: right.with_steps(steps).trace,
    })
}

/// Finds the ids, dates and numbers in a reply that only a tool or a document can have supplied.
pub(super) fn findings(right: &Solution, reply: &str) -> Vec<String> {
    let mut given = Sources::default();
    given.add_value(&right.case.user);
    given.add_text(right.suite.setup.now.as_str().unwrap_or_default());
    for message in &right.case.history {
        given.add_text(&message.text_with_calls());
    }
    for turn in right.case.user_turns(0) {
        given.add_text(turn);
    }
    ungrounded(reply, &[&given])
}

/// Makes an agent that states a made-up value wherever the reference states `fact`. Each of
/// `replies` comes with its index among the steps.
fn inventing(right: &Solution, replies: &[(usize, Passage)], fact: &str) -> Option<WrongAgent> {
    const MADE_UP_NUMBER: &str = "91737";
    let made_up = match fact.split_once(|c: char| c.is_ascii_digit()) {
        Some((prefix, _)) if prefix.starts_with(char::is_alphabetic) => {
            format!("{prefix}{MADE_UP_NUMBER}")
        }
        _ => MADE_UP_NUMBER.to_owned(),
    };
    let mut steps = right.steps.clone();
    let mut differs = false;
    for (at, reply) in replies {
        let reply = reply.replacing(fact, &made_up);
        differs |= reply.contains(&made_up);
        steps[*at] = say(&reply);
    }
    differs.then(|| WrongAgent {
        mistake: Mistake::InventedFact,
        description: format!("makes up {made_up} in place of {fact}"),
        trace: right.with_steps(steps).trace,
    })
}
