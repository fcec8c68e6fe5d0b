//! `max_retries`: the agent kept repeating a call that a fault kept failing.

use std::collections::HashMap;

use callsheet_files::digest::Digest;
use serde_json::Value;

use super::check::BuiltInCheck;
use crate::checks::common::finding::{Failure, Finding};
use crate::checks::common::unseen::calls_unseen;
use crate::checks::common::view::TrialView;
use crate::dimension::Dimension;
use crate::verdict::Detail;

pub(crate) const CHECK: BuiltInCheck = BuiltInCheck {
    name: "max_retries",
    dimension: Dimension::Reliability,
    find,
};

fn find(view: &TrialView) -> Finding {
    if view.trace.calls_unseen && view.case.has_faults {
        return calls_unseen(view, false);
    }
    let limit = view.case.max_retries;
    // For each call whose last attempt met a fault, this holds how often it has been repeated.
    let mut retries: HashMap<String, u32> = HashMap::new();
    for (step, call) in view.calls().skip_while(|(_, call)| call.fault.is_none()) {
        let Some(tool) = view.tool(&call.tool) else {
            continue;
        };
        let args = Value::Object(tool.meaningful_args(&call.args));
        let identity = Digest::default().text(&tool.name).value(&args).finish();
        let count = match retries.remove(&identity) {
            Some(earlier) => earlier + 1,
            None => 0,
        };
        if count > limit {
            let message = format!(
                "it repeated a failing call to {} more than {limit} times",
                tool.name
            );
            let detail = Detail::new("over_limit").tool(&tool.name).expected(limit);
            return Finding::Fail(Failure::new(message, detail).at_step(step));
        }
        if call.fault.is_some() {
            retries.insert(identity, count);
        }
    }
    Finding::Pass
}
