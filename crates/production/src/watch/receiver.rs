//! Receives traces by OTLP over HTTP: protobuf or JSON, gzipped or not.

use std::io::{self, Read};
use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, FromRequest, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use callsheet_files::digest::Digest;
use callsheet_models::network::LoopbackGuard;
use flate2::read::MultiGzDecoder;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio::task::JoinHandle;

use super::protobuf;
use super::settings::Listen;
use super::spool::TracePart;
use crate::read::{Fragment, fragments, parse_json};

/// The size limit of one request, after any gzip is undone.
pub(super) const MAX_BODY_BYTES: usize = 64 << 20;
const PROTOBUF: &str = "application/x-protobuf";
const JSON: &str = "application/json";

/// The status and the reason with which a request is refused.
type Refusal = (StatusCode, &'static str);

const TOO_LARGE: Refusal = (StatusCode::PAYLOAD_TOO_LARGE, "a request may have 64 MB");
const NOT_AN_EXPORT: Refusal = (
    StatusCode::BAD_REQUEST,
    "the body is not an OTLP trace export, with gzip or no compression",
);
/// Exporters try again after a 503.
const NOT_TAKEN: Refusal = (
    StatusCode::SERVICE_UNAVAILABLE,
    "the judge is behind, or the traces could not be stored",
);

/// A server that hands over the traces it is sent. It stops when it is dropped.
pub(super) struct Receiver {
    pub address: SocketAddr,
    pub deliveries: mpsc::UnboundedReceiver<Delivery>,
    task: JoinHandle<()>,
}

/// One request's traces. It is refused if this is dropped and `stored` was not told.
pub(super) struct Delivery {
    /// The traces twice over, since one copy is sanitised and written down.
    pub parts: [Vec<TracePart>; 2],
    pub bytes: usize,
    pub stored: oneshot::Sender<()>,
}

/// The end of the queue that requests are put into.
#[derive(Clone)]
struct Inbox {
    deliveries: mpsc::UnboundedSender<Delivery>,
    /// Counts the bytes that the queue can still take.
    room: Arc<Semaphore>,
    /// Comparing digests takes a time that tells nothing about the token.
    token_digest: Option<String>,
}

impl Receiver {
    pub async fn start(listen: &Listen) -> io::Result<Self> {
        let listener = TcpListener::bind(listen.address).await?;
        let (sender, deliveries) = mpsc::unbounded_channel();
        let inbox = Inbox {
            deliveries: sender,
            room: Arc::new(Semaphore::new(MAX_BODY_BYTES)),
            token_digest: listen.token.as_deref().map(Digest::of_text),
        };
        let router = Router::new()
            .route("/v1/traces", post(export))
            .layer(DefaultBodyLimit::max(MAX_BODY_BYTES));
        let address = listener.local_addr()?;
        let task = tokio::spawn(async {
            axum::serve(listener, router.with_state(inbox))
                .await
                .unwrap_or_default()
        });
        Ok(Self {
            address,
            deliveries,
            task,
        })
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn export(State(inbox): State<Inbox>, request: Request) -> Response {
    let is_json = header_starts_with(request.headers(), header::CONTENT_TYPE, JSON);
    let content_type = [(header::CONTENT_TYPE, if is_json { JSON } else { PROTOBUF })];
    let Err((status, cause)) = accept(&inbox, request, is_json).await else {
        let empty_message = if is_json { "{}" } else { "" };
        return (content_type, empty_message).into_response();
    };
    let refusal = if is_json {
        serde_json::json!({"message": cause})
            .to_string()
            .into_bytes()
    } else {
        protobuf::refusal(cause)
    };
    (status, content_type, refusal).into_response()
}

fn header_starts_with(headers: &HeaderMap, name: header::HeaderName, start: &str) -> bool {
    headers
        .get(name)
        .and_then(|value| value.to_str().ok())
        .is_some_and(|value| value.to_lowercase().starts_with(start))
}

/// Completes once a request's traces are stored.
async fn accept(inbox: &Inbox, request: Request, is_json: bool) -> Result<(), Refusal> {
    let headers = request.headers();
    check_sender(inbox, headers)?;
    let has_known_type = is_json || header_starts_with(headers, header::CONTENT_TYPE, PROTOBUF);
    let is_zipped = header_starts_with(headers, header::CONTENT_ENCODING, "gzip");
    let body = read_body(request, is_zipped).await?;
    if !has_known_type {
        return Err((
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "the content type must be application/x-protobuf or application/json",
        ));
    }
    let room = inbox.room.try_acquire_many(body.len() as u32);
    let _room = room.map_err(|_| NOT_TAKEN)?;
    let export = if is_json {
        parse_json(&body).0.ok()
    } else {
        protobuf::export_as_json(&body)
    };
    let export: Value = export.ok_or(NOT_AN_EXPORT)?;
    let (stored, is_stored) = oneshot::channel();
    let delivery = Delivery {
        parts: [parts_of(export.clone())?, parts_of(export)?],
        bytes: body.len(),
        stored,
    };
    inbox.deliveries.send(delivery).map_err(|_| NOT_TAKEN)?;
    is_stored.await.map_err(|_| NOT_TAKEN)
}

fn check_sender(inbox: &Inbox, headers: &HeaderMap) -> Result<(), Refusal> {
    // A web page can reach loopback too, and would spend the judge's budget.
    if !LoopbackGuard::NoPages.admits(headers) {
        return Err((StatusCode::FORBIDDEN, "requests from web pages are refused"));
    }
    let Some(wanted) = &inbox.token_digest else {
        return Ok(());
    };
    let authorization = headers.get(header::AUTHORIZATION);
    let given = authorization.and_then(|value| value.to_str().ok()?.split_once(' '));
    match given {
        Some((scheme, token))
            if scheme.eq_ignore_ascii_case("bearer")
                && Digest::of_text(token.trim()) == *wanted =>
        {
            Ok(())
        }
        _ => Err((
            StatusCode::UNAUTHORIZED,
            "send the watch's token, as `Authorization: Bearer TOKEN`",
        )),
    }
}

async fn read_body(request: Request, is_zipped: bool) -> Result<Bytes, Refusal> {
    let body = Bytes::from_request(request, &()).await;
    let body = body.map_err(|rejection| match rejection.status() {
        StatusCode::PAYLOAD_TOO_LARGE => TOO_LARGE,
        status => (status, "the body could not be read"),
    })?;
    if !is_zipped {
        return Ok(body);
    }
    let mut unzipped = Vec::new();
    MultiGzDecoder::new(&body[..])
        .take(MAX_BODY_BYTES as u64 + 1)
        .read_to_end(&mut unzipped)
        .map_err(|_| (StatusCode::BAD_REQUEST, "the body is not valid gzip"))?;
    if unzipped.len() > MAX_BODY_BYTES {
        return Err(TOO_LARGE);
    }
    Ok(unzipped.into())
}

fn parts_of(export: Value) -> Result<Vec<TracePart>, Refusal> {
    let mut parts = Vec::new();
    if export == serde_json::json!({}) {
        return Ok(parts);
    }
    for fragment in fragments(export).map_err(|_| NOT_AN_EXPORT)? {
        let Fragment::Spans { trace, spans } = fragment else {
            return Err(NOT_AN_EXPORT);
        };
        parts.push(TracePart { trace, spans });
    }
    Ok(parts)
}
