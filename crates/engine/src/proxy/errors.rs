//! The errors that the proxy itself sends to an agent.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use callsheet_models::ModelError;
use serde_json::json;

/// The agent is to get nothing: its trial has been stopped, or is over.
pub(super) struct Stopped;

impl IntoResponse for Stopped {
    /// No SDK tries again after this status.
    fn into_response(self) -> Response {
        error_response(StatusCode::BAD_REQUEST, "Callsheet has ended this trial")
    }
}

pub(super) fn bad_gateway(failure: &ModelError) -> Response {
    error_response(StatusCode::BAD_GATEWAY, &failure.to_string())
}

/// An error in a shape that every provider's SDK can read.
fn error_response(status: StatusCode, message: &str) -> Response {
    let error = json!({"type": "proxy_error", "code": status.as_u16(), "message": message});
    (status, Json(json!({"type": "error", "error": error}))).into_response()
}
