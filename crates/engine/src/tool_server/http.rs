//! `POST {tools_url}/{name}`.

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use callsheet_core::trace::{self, ToolError};
use callsheet_core::transcript::arguments;

use super::Registry;

const MAX_REQUEST_BYTES: usize = 4 << 20;

pub(super) fn router(registry: Registry) -> Router {
    Router::new()
        .route("/{secret}/tools/{name}", post(call))
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .with_state(registry)
}

async fn call(
    State(registry): State<Registry>,
    Path((secret, name)): Path<(String, String)>,
    body: Bytes,
) -> Response {
    let args = arguments(String::from_utf8_lossy(&body).into());
    match registry.get(&secret).and_then(|served| served.call(&name, args)) {
        Some(answered) => Json(answered.response).into_response(),
        None => {
            let ended = trace::Response::Error(ToolError::new("trial_ended", "this trial has ended"));
            (StatusCode::NOT_FOUND, Json(ended)).into_response()
        }
    }
}
