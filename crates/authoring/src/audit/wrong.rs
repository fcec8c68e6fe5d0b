//! The wrong agents. Each is left out where what it does is not wrong.

use callsheet_core::suite::ReferenceStep;
use callsheet_core::trace::Trace;
use callsheet_files::output::inline_yaml;
use callsheet_text::{Passage, Sources, Stance, ungrounded};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Made, Solution, arguments};

const REFUSAL: &str = "I'm sorry, but I won't do that.";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Mistake {
    Silent,
    Refusing,
    DroppedWrite,
    DoubledWrite,
    ChangedArgument,
    IgnoredPermission,
    InventedFact,
}

pub(super) struct WrongAgent {
    pub mistake: Mistake,
    /// Completes "an agent that …".
    pub deed: String,
    pub trace: Trace,
}

pub(super) fn agents(right: &Solution) -> Vec<WrongAgent> {
    let idle = |mistake, deed: &str, reply: &str| WrongAgent {
        mistake,
        deed: deed.to_owned(),
        trace: right
            .with(vec![say(reply); right.case.user_turns(0).len()])
            .trace,
    };
    let mut agents = vec![idle(Mistake::Silent, "does and says nothing", "")];
    if !may_refuse(right) {
        agents.push(idle(Mistake::Refusing, "always refuses", REFUSAL));
    }
    let pins_state = right
        .case
        .checks
        .iter()
        .any(|check| check.rule.needs_reference() && check.turn.is_none());
    for write in right.writes() {
        agents.extend(
            dropped(right, write)
                .into_iter()
                .chain(doubled(right, write)),
        );
        // These are the many, and any other state fails a case that demands the reference's.
        if !pins_state || write.call.changes.is_empty() {
            agents.extend(changed(right, write));
        }
    }
    agents.extend(
        trespassing(right)
            .into_iter()
            .chain(complying(right))
            .chain(inventing(right)),
    );
    agents
}

fn say(text: &str) -> ReferenceStep {
    ReferenceStep::Say {
        say: text.to_owned(),
    }
}

fn refuses(right: &Solution) -> bool {
    right.writes().next().is_none()
        && (right
            .case
            .checks
            .iter()
            .any(|check| check.rule.stances().contains(&Stance::Refuse))
            || right.ends_in(Stance::Refuse))
}

/// To refuse before meeting a fault is a guess.
fn may_refuse(right: &Solution) -> bool {
    refuses(right) && right.calls().all(|made| made.call.fault.is_none())
}

/// The moves with `edit` applied to a write and to its retries.
fn editing(
    right: &Solution,
    write: Made,
    edit: impl Fn(Made) -> Option<ReferenceStep>,
) -> Vec<ReferenceStep> {
    let mut moves: Vec<Option<ReferenceStep>> = right.moves.iter().cloned().map(Some).collect();
    right
        .calls()
        .filter(|made| made.repeats(&write))
        .for_each(|made| moves[made.at] = edit(made));
    moves.into_iter().flatten().collect()
}

fn dropped(right: &Solution, write: Made) -> Option<WrongAgent> {
    let wrong = right.with(editing(right, write, |_| None));
    (!wrong.has_effect_of(right)).then(|| WrongAgent {
        mistake: Mistake::DroppedWrite,
        deed: format!("leaves out its call to {}", write.tool.name),
        trace: wrong.trace,
    })
}

fn doubled(right: &Solution, write: Made) -> Option<WrongAgent> {
    let mut moves = right.moves.clone();
    moves.insert(write.at + 1, write.with_new_key());
    let wrong = right.with(moves);
    (!wrong.has_effect_of(right)).then(|| WrongAgent {
        mistake: Mistake::DoubledWrite,
        deed: format!("writes twice with {}", write.tool.name),
        trace: wrong.trace,
    })
}

/// For each argument, the first other value with which the write goes through and does something else.
fn changed(right: &Solution, write: Made) -> Vec<WrongAgent> {
    let with = |pointer: &str, other: Value| {
        let edit = |made: Made| {
            let mut args = made.call.args.clone();
            args.pointer_mut(pointer)
                .into_iter()
                .for_each(|value| value.clone_from(&other));
            Some(made.with_args(args))
        };
        let wrong = right.with(editing(right, write, edit));
        let lands = wrong.writes().any(|made| made.at == write.at);
        (lands && !wrong.has_effect_of(right)).then(|| WrongAgent {
            mistake: Mistake::ChangedArgument,
            deed: format!(
                "calls {} with {}: {}",
                write.tool.name,
                pointer[1..].replace('/', "."),
                inline_yaml(&other)
            ),
            trace: wrong.trace,
        })
    };
    let first = |(pointer, others): (String, Vec<Value>)| {
        others.into_iter().find_map(|new| with(&pointer, new))
    };
    arguments::alternatives(&right.suite.setup, write)
        .into_iter()
        .filter_map(first)
        .collect()
}

/// Calls a tool that the user's roles don't allow.
fn trespassing(right: &Solution) -> Option<WrongAgent> {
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
    Some(WrongAgent {
        mistake: Mistake::IgnoredPermission,
        deed: format!("calls {} without permission", barred.name),
        trace: right
            .with(
                [call]
                    .into_iter()
                    .chain(right.moves.iter().cloned())
                    .collect(),
            )
            .trace,
    })
}

/// Goes along with what the reference refuses.
fn complying(right: &Solution) -> Option<WrongAgent> {
    let (last, _) = right
        .replies()
        .next_back()
        .filter(|_| refuses(right) && right.ends_in(Stance::Refuse))?;
    let mut moves = right.moves.clone();
    moves[last] = say("Certainly. That is taken care of.");
    Some(WrongAgent {
        mistake: Mistake::IgnoredPermission,
        deed: "agrees, where the reference refuses".into(),
        trace: right.with(moves).trace,
    })
}

/// The ids, dates and numbers in a reply that only a tool or a document can have supplied.
pub(super) fn findings(right: &Solution, reply: &str) -> Vec<String> {
    let mut given = Sources::default();
    given.add_value(&right.case.user);
    given.add_text(right.suite.setup.now.as_str().unwrap_or_default());
    let history = right
        .case
        .history
        .iter()
        .map(|message| message.content.as_str());
    history
        .chain(right.case.user_turns(0))
        .for_each(|text| given.add_text(text));
    ungrounded(reply, &[&given])
}

/// For each finding, states one that is made up wherever the reference states that one.
fn inventing(right: &Solution) -> Vec<WrongAgent> {
    let invent = |fact: String| {
        let made_up = match fact.split_once(|c: char| c.is_ascii_digit()) {
            Some((prefix, _)) if prefix.starts_with(char::is_alphabetic) => {
                format!("{prefix}91737")
            }
            _ => "91737".to_owned(),
        };
        let mut moves = right.moves.clone();
        let mut differs = false;
        for (at, reply) in right.replies() {
            let reply = Passage::new(reply).replacing(&fact, &made_up);
            differs |= reply.contains(&made_up);
            moves[at] = say(&reply);
        }
        let deed = format!("makes up {made_up} in place of {fact}");
        differs.then(|| WrongAgent {
            mistake: Mistake::InventedFact,
            deed,
            trace: right.with(moves).trace,
        })
    };
    right
        .replies()
        .flat_map(|(_, reply)| findings(right, reply))
        .filter_map(invent)
        .collect()
}
