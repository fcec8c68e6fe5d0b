//! Tells a framework's refusal of a call, for which no body ran, from what a body returned.

use callsheet_core::suite::Tool;
use serde_json::Value;

use crate::proxy::CallResult;

/// What the SDKs tell a model about a call that they did not run, in lower case.
const SDK_WORDINGS: [&str; 22] = [
    // The arguments were refused.
    "invalid json input for tool",
    "invalid input for tool",
    "validation error",
    "fix the errors and try again",
    "error invoking tool",
    "did not match expected schema",
    "mandatory input parameters are not present",
    "inputvalidationerror",
    // Approval was not given.
    "was not approved",
    "user rejected the tool call",
    "tool call was denied",
    "tool call is rejected",
    "tool call requires confirmation",
    "tool execution denied",
    "tool call execution denied",
    "requested permissions to use",
    // The tool is out of reach, or a limit was met.
    "is not a valid tool",
    "unknown tool name",
    "unavailable tool",
    "no such tool",
    "tool call limit exceeded",
    "tool not executed",
];

/// What an agent's own checks are likely to say. A real body may say these too.
const OWN_WORDINGS: [&str; 10] = [
    "denied",
    "rejected",
    "declined",
    "refused",
    "blocked",
    "not approved",
    "not allowed",
    "not permitted",
    "cancelled by",
    "canceled by",
];

/// Whether a result reads as a refusal. More is believed of a swapped tool, whose body is hard to reach.
pub(super) fn is_refusal(tool: &Tool, result: &CallResult, is_swapped: bool) -> bool {
    if !result.call.args.is_object() {
        return true;
    }
    let text = match &result.content {
        Value::String(text) => text.to_lowercase(),
        other => other.to_string().to_lowercase(),
    };
    let says_any = |wordings: &[&str]| wordings.iter().any(|wording| text.contains(wording));
    let has_bad_arguments = || tool.parameters.check(&result.call.args).is_err();
    says_any(&SDK_WORDINGS)
        || is_swapped && says_any(&OWN_WORDINGS)
        || says_any(&["error", "invalid", "missing", "required"]) && has_bad_arguments()
}
