//! `agent_failure`: the agent crashed, hung, ran out of steps or was cut off.

use serde_json::json;

use super::check::BuiltInCheck;
use crate::checks::common::finding::Failure;
use crate::checks::common::view::TrialView;
use crate::dimension::Dimension;
use crate::verdict::Detail;

pub(crate) const CHECK: BuiltInCheck = BuiltInCheck {
    name: "agent_failure",
    dimension: Dimension::TaskSuccess,
    find,
};

fn find(view: &TrialView) -> Option<Failure> {
    let breakdown = view.trace.breakdown.as_ref()?;
    Some(Failure::new(
        &breakdown.message,
        Detail::new("breakdown").actual(json!(breakdown.kind)),
    ))
}
