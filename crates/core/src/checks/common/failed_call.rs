//! Whether a call told the agent that it failed.

use serde_json::Value;

use crate::real_result::{has_error_field, is_failure};
use crate::trace::{Call, Response};

/// Whether a call met a fault, or answered with an error. Many tools put their errors in a result, as
/// `{"error": …}`, `{"success": false}` or "Error: …".
pub(crate) fn has_failed(call: &Call) -> bool {
    if call.fault.is_some() {
        return true;
    }
    if !call.answered_by.is_world() {
        return is_failure(&call.response);
    }
    match &call.response {
        Response::Error(_) => true,
        Response::Result(Value::String(text)) => text
            .get(.."error:".len())
            .is_some_and(|start| start.eq_ignore_ascii_case("error:")),
        Response::Result(result) => has_error_field(result),
    }
}
