//! `agent_failure`: the agent crashed, hung, ran out of steps or was cut off.

use serde_json::json;

use super::check::BuiltInCheck;
use crate::checks::common::finding::{Failure, Finding};
use crate::checks::common::view::TrialView;
use crate::dimension::Dimension;
use crate::verdict::Detail;

pub(crate) const CHECK: BuiltInCheck = BuiltInCheck {
    name: "agent_failure",
    dimension: Dimension::TaskSuccess,
    find,
};

fn find(view: &TrialView) -> Finding {
    let Some(breakdown) = &view.trace.breakdown else {
        return Finding::Pass;
    };
    Finding::Fail(Failure::new(
        &breakdown.message,
        Detail::new("breakdown").actual(json!(breakdown.kind)),
    ))
}
