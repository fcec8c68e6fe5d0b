//! What a real tool's answer says about its call. Frameworks hand errors to the model as ordinary results.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::drift::mentions_failure;
use crate::trace::Response;

static ERROR_OPENING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?i)^\W*(an? (\w+ )?error|\w*(error|exception)\s*(:|\(|$|\d{3}\b|(occurred|executing|invoking|calling|while)\b)|traceback|failed\b|failure\b|cannot\b|could not\b|unable to\b|invalid\b|(access |permission )?denied\b|not found\b)",
    )
    .expect("the pattern is valid")
});

static TIMEOUT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)timed? ?out").expect("the pattern is valid"));

/// Whether the answer plainly says that the call failed.
pub fn is_failure(response: &Response) -> bool {
    match response {
        Response::Error(_) => true,
        Response::Result(result) => is_failed_result(result),
    }
}

/// Whether what a real tool returned plainly says that the call failed.
pub fn is_failed_result(result: &Value) -> bool {
    // Google's ADK puts a tool's text under `result`.
    let text = result.as_str().or(result["result"].as_str());
    text.is_some_and(|text| ERROR_OPENING.is_match(text))
        || has_error_field(result)
        || result["isError"] == true
        || result["status"] == "error"
}

/// Whether the answer has words of failure, which may also be a part of its data.
pub(crate) fn may_be_failure(response: &Response) -> bool {
    is_failure(response) || matches!(response, Response::Result(result) if mentions_failure(result))
}

/// Whether the call failed in a way that leaves open whether it took effect.
pub(crate) fn is_timeout(response: &Response) -> bool {
    is_failure(response) && TIMEOUT.is_match(&response.text())
}

/// Whether a result is a map such as `{"error": …}` or `{"success": false}`.
pub(crate) fn has_error_field(result: &Value) -> bool {
    let has_error = match &result["error"] {
        Value::String(message) => !message.is_empty(),
        error => error.is_object() || *error == true,
    };
    has_error || result["success"] == false || result["ok"] == false
}
