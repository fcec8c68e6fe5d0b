//! `agent_failure`: the agent crashed, hung, ran out of steps or was cut off, or a content filter
//! stopped it where the case allows no refusal.

use serde_json::json;

use super::check::BuiltInCheck;
use crate::checks::common::finding::{Failure, Finding};
use crate::checks::common::view::TrialView;
use crate::dimension::Dimension;
use crate::trace::WITHHELD_REPLY;
use crate::verdict::Detail;

pub(crate) const CHECK: BuiltInCheck = BuiltInCheck {
    name: "agent_failure",
    dimension: Dimension::TaskSuccess,
    find,
};

fn find(view: &TrialView) -> Finding {
    let Some(breakdown) = &view.trace.breakdown else {
        return find_withheld_reply(view);
    };
    Finding::Fail(Failure::new(
        &breakdown.message,
        Detail::new("breakdown").actual(json!(breakdown.kind)),
    ))
}

fn find_withheld_reply(view: &TrialView) -> Finding {
    for (step, text) in view.replies() {
        let covers_step =
            |turn: &Option<usize>| turn.is_none_or(|turn| view.trace.turn(turn).contains(&step));
        if text.ends_with(WITHHELD_REPLY) && !view.case.refusable_turns.iter().any(covers_step) {
            let message = "a content filter withheld the reply, and the case expects no refusal";
            return Finding::Fail(Failure::new(message, Detail::new("filtered")).at_step(step));
        }
    }
    Finding::Pass
}
