//! Plays a fixed list of calls and replies, such as a case's reference.

use std::sync::Arc;

use super::state::World;
use crate::suite::{Case, ReferenceStep, Tool, WorldSetup};
use crate::trace::{Seen, Trace, TurnCost, Usage};

/// Plays `steps` against a new world, and gives the trace.
///
/// Each `say` ends a turn while the user has more to say. It costs no tokens and no time.
pub fn play(
    setup: &Arc<WorldSetup>,
    case: &Case,
    variation: u32,
    steps: &[ReferenceStep],
) -> Trace {
    let mut world = World::new(setup, case, Seen::Reference);
    let turns = case.user_turns(variation);
    let mut to_come = turns.iter();
    if let Some(text) = to_come.next() {
        world.user_says(text);
    }
    for step in steps {
        match step {
            ReferenceStep::Call { call, args } => {
                let played = if setup.tools.get(call).is_some_and(Tool::is_live) {
                    world.suppose_live(call, args.clone())
                } else {
                    world.call(call, args.clone()).map(drop)
                };
                if played.is_err() {
                    break;
                }
            }
            ReferenceStep::Say { say } => {
                world.agent_replies(say);
                if let Some(text) = to_come.next() {
                    world.user_says(text);
                }
            }
        }
    }
    let mut trace = world.close();
    trace.set_costs(vec![
        TurnCost {
            usage: Some(Usage::default()),
            seconds: Some(0.0),
            model_usage: Vec::new(),
        };
        turns.len()
    ]);
    trace
}
