//! Plays a fixed list of calls and replies, such as a case's reference.

use std::sync::Arc;

use super::World;
use crate::suite::{Case, ReferenceStep, WorldSetup};
use crate::trace::{Trace, TurnCost, Usage};

/// Each `say` ends a turn while the user has more to say. It costs no tokens and no time.
pub fn play(
    setup: &Arc<WorldSetup>,
    case: &Case,
    variation: u32,
    moves: &[ReferenceStep],
) -> Trace {
    let mut world = World::new(setup, case);
    let turns = case.user_turns(variation);
    let mut to_come = turns.iter();
    to_come
        .next()
        .into_iter()
        .for_each(|text| world.user_says(text));
    for step in moves {
        match step {
            ReferenceStep::Call { call, args } => {
                if world.call(call, args.clone()).is_err() {
                    break;
                }
            }
            ReferenceStep::Say { say } => {
                world.agent_replies(say);
                to_come
                    .next()
                    .into_iter()
                    .for_each(|text| world.user_says(text));
            }
        }
    }
    let mut trace = world.close();
    trace.set_costs(vec![
        TurnCost {
            usage: Some(Usage::default()),
            seconds: Some(0.0)
        };
        turns.len()
    ]);
    trace
}
