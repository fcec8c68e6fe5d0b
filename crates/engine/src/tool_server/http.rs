//! The routes of a trial, and faults as they look on the wire.

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, Request, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER};
use axum::middleware::map_request;
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use axum::{Json, Router};
use callsheet_core::suite::Tool;
use callsheet_core::trace::FaultKind;
use callsheet_core::transcript::arguments;
use callsheet_core::world::Answered;
use callsheet_models::network::LoopbackGuard;

use super::served::trial_ended;
use super::{Reach, Registry, Served, mcp};

const MAX_REQUEST_BYTES: usize = 4 << 20;
const FOREIGN: &str =
    "This Host or Origin is not let in. For an agent in a container, set the tool server's `host`.";

pub(super) fn router(registry: Registry, reach: Reach) -> Router {
    let loopback = LoopbackGuard::LocalPages {
        other_name: reach.host,
    };
    let guard = move |request: Request| {
        let admitted = loopback.admits(request.headers());
        std::future::ready(if admitted {
            Ok(request)
        } else {
            Err((StatusCode::FORBIDDEN, FOREIGN))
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
        return dead();
    };
    Json(
        served
            .world
            .lock()
            .setup()
            .tools
            .values()
            .map(Tool::contract)
            .collect::<Vec<_>>(),
    )
    .into_response()
}

async fn call(
    State(registry): State<Registry>,
    Path((secret, name)): Path<(String, String)>,
    body: Bytes,
) -> Response {
    let Some(served) = registry.get(&secret) else {
        return dead();
    };
    act_out(
        served.call(&name, arguments(String::from_utf8_lossy(&body).into())),
        &served,
    )
    .await
}

async fn speak_mcp(
    State(registry): State<Registry>,
    Path(secret): Path<String>,
    request: Request,
) -> Response {
    let Some(served) = registry.get(&secret) else {
        return dead();
    };
    match mcp::handle(&served, request).await {
        Ok(response) => response,
        Err(faulted) => act_out(faulted, &served).await,
    }
}

async fn act_out(
    Answered {
        response,
        transport_fault,
    }: Answered,
    served: &Served,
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
            dead()
        }
    }
}

fn dead() -> Response {
    (StatusCode::NOT_FOUND, Json(trial_ended())).into_response()
}
