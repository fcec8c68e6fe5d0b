//! Decides what becomes of one request of an agent's.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::Value;

use super::api::{Api, is_for_another_api};
use super::errors::{Stopped, bad_gateway};
use super::exchange::Exchange;
use super::explorer::Explorer;
use super::model_exchange::{MAX_BYTES, call_model};
use super::request::take_offered_tools;

/// How long a guardrail that runs beside the agent is kept waiting, so that it cannot end the
/// conversation before the agent has offered its tools.
const GUARDRAIL_DELAY: Duration = Duration::from_millis(300);

/// Passes a request on to the provider.
pub(super) async fn forward(exchange: Exchange, request: Request) -> Result<Response, Stopped> {
    let (head, body) = request.into_parts();
    if let Some(reason) = exchange
        .upstream
        .reason_to_hold_back(&head.headers, &head.uri)
    {
        if let Some(trial) = &exchange.trial {
            trial.stop_run(reason)?;
        }
        return Err(Stopped);
    }
    match Api::of(&head.method, &exchange.path, &head.headers) {
        Api::Model(wire) => {
            let Some((bytes, json)) = read(body).await else {
                return Ok(StatusCode::PAYLOAD_TOO_LARGE.into_response());
            };
            if is_for_another_api(wire, &json) {
                return Ok(exchange.pass_through(head, bytes.into()).await);
            }
            call_model(exchange, wire, head, bytes, json).await
        }
        Api::WebSocket => {
            exchange.unreadable(
                "the agent reaches its model over a WebSocket, in which Callsheet cannot see calls: have it use HTTP while it is tested",
            )?;
            let joined = exchange.tunnel(head).await;
            Ok(joined.unwrap_or_else(|failure| bad_gateway(&failure)))
        }
        Api::Unreadable(api) => {
            exchange.unreadable(&format!(
                "the agent uses {api}, in which Callsheet cannot see calls: have it use Responses or generateContent"
            ))?;
            Ok(exchange.pass_through(head, streamed(body)).await)
        }
        Api::Other => Ok(exchange.pass_through(head, streamed(body)).await),
    }
}

/// Has the explorer answer a request. Nothing goes to the provider, as even an embedding is paid for.
pub(super) async fn explore(
    explorer: &Explorer,
    path: &str,
    request: Request,
) -> Result<Response, Stopped> {
    let (head, body) = request.into_parts();
    let Api::Model(wire) = Api::of(&head.method, path, &head.headers) else {
        return Err(Stopped);
    };
    let (_, mut body) = read(body).await.ok_or(Stopped)?;
    let offered = take_offered_tools(&mut body);
    if offered.is_empty() {
        tokio::time::sleep(GUARDRAIL_DELAY).await;
    }
    let is_stream = body["stream"] == true || path.ends_with("streamGenerateContent");
    let answer = explorer.answer(&offered, &body).ok_or(Stopped)?;
    Ok(answer.into_response(wire, is_stream))
}

/// Reads a whole body. Its JSON is null if it has none.
async fn read(body: Body) -> Option<(Bytes, Value)> {
    let bytes = axum::body::to_bytes(body, MAX_BYTES).await.ok()?;
    let json = serde_json::from_slice(&bytes).unwrap_or_default();
    Some((bytes, json))
}

fn streamed(body: Body) -> reqwest::Body {
    if body.is_end_stream() {
        return Bytes::new().into();
    }
    reqwest::Body::wrap_stream(body.into_data_stream())
}
