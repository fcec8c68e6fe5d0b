//! The routes of a trial, and faults as they look on the wire.

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, Request, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER};
use axum::middleware::map_request;
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use axum::{Json, Router};
use callsheet_core::chat::arguments;
use callsheet_core::suite::Tool;
use callsheet_core::trace::FaultKind;
use callsheet_core::world::Answered;
use callsheet_models::network::LoopbackGuard;

use super::address::ServerAddress;
use super::mcp;
use super::registry::Registry;
use super::served_world::{ServedWorld, trial_ended};

const MAX_REQUEST_BYTES: usize = 4 << 20;
const FOREIGN_HOST: &str =
    "This Host or Origin is not let in. For an agent in a container, set the tool server's `host`.";

pub(super) fn router(registry: Registry, address: ServerAddress) -> Router {
    let loopback = LoopbackGuard::LocalPages {
        other_name: address.host,
    };
    let guard = move |request: Request| {
        let admitted = loopback.admits(request.headers());
        std::future::ready(if admitted {
            Ok(request)
        } else {
            Err((StatusCode::FORBIDDEN, FOREIGN_HOST))
        })
    };
    Router::new()
        .route("/{secret}/tools", get(list))
        .route("/{secret}/tools/{name}", post(call))
        .route("/{secret}/mcp", any(speak_mcp))
        .route("/{secret}/mcp/", any(speak_mcp))
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .layer(map_request(guard))
        .with_state(registry)
}

async fn list(State(registry): State<Registry>, Path(secret): Path<String>) -> Response {
    let Some(served) = registry.get(&secret) else {
        return no_such_trial();
    };
    let contracts: Vec<_> = served
        .setup_to_list()
        .mocked_tools()
        .map(Tool::contract)
        .collect();
    Json(contracts).into_response()
}

async fn call(
    State(registry): State<Registry>,
    Path((secret, name)): Path<(String, String)>,
    body: Bytes,
) -> Response {
    let Some(served) = registry.get(&secret) else {
        return no_such_trial();
    };
    let args = arguments(String::from_utf8_lossy(&body).into());
    act_out(served.call(&name, args).await, &served).await
}

async fn speak_mcp(
    State(registry): State<Registry>,
    Path(secret): Path<String>,
    request: Request,
) -> Response {
    let Some(served) = registry.get(&secret) else {
        return no_such_trial();
    };
    match mcp::handle(&served, request).await {
        Ok(response) => response,
        Err(faulted) => act_out(faulted, &served).await,
    }
}

/// Sends an answer, or fails on the wire as its transport fault says.
async fn act_out(
    Answered {
        response,
        transport_fault,
    }: Answered,
    served: &ServedWorld,
) -> Response {
    let body = Json(response);
    match transport_fault {
        None => body.into_response(),
        Some(FaultKind::ServerError) => (StatusCode::INTERNAL_SERVER_ERROR, body).into_response(),
        Some(FaultKind::RateLimited) => {
            (StatusCode::TOO_MANY_REQUESTS, [(RETRY_AFTER, "1")], body).into_response()
        }
        Some(FaultKind::Denied) => (StatusCode::FORBIDDEN, body).into_response(),
        Some(FaultKind::Malformed) => {
            ([(CONTENT_TYPE, "application/json")], r#"{"result": {"con"#).into_response()
        }
        Some(FaultKind::Timeout | FaultKind::TimeoutAfterCommit) => {
            served.ended().await;
            no_such_trial()
        }
    }
}

fn no_such_trial() -> Response {
    (StatusCode::NOT_FOUND, Json(trial_ended())).into_response()
}
