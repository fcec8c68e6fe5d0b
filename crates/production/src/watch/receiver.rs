//! Receives traces by OTLP over HTTP on loopback: protobuf or JSON, gzipped or not.

use std::io::{self, Read};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use callsheet_models::network::LoopbackGuard;
use flate2::read::MultiGzDecoder;
use tokio::net::TcpListener;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::task::JoinHandle;

use super::protobuf;
use crate::read::{Assembler, Fragment, fragments};

/// The size limit of one request, after any gzip is undone.
const MAX_BODY_BYTES: usize = 64 << 20;
const TOO_LARGE: (StatusCode, &str) = (StatusCode::PAYLOAD_TOO_LARGE, "a request may have 64 MB");
const PROTOBUF: &str = "application/x-protobuf";
const JSON: &str = "application/json";

/// A server that holds the traces it is sent until they are drained. It stops when it is dropped.
pub(super) struct Receiver {
    pub address: SocketAddr,
    deliveries: mpsc::UnboundedReceiver<Delivery>,
    task: JoinHandle<()>,
}

/// A request's traces, with the room that they take up while the judge is busy.
type Delivery = (Vec<Fragment>, OwnedSemaphorePermit);

/// The end of the queue that requests are put into. `room` counts the bytes that it can still take.
#[derive(Clone)]
struct Inbox {
    deliveries: mpsc::UnboundedSender<Delivery>,
    room: Arc<Semaphore>,
}

impl Receiver {
    pub async fn start(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        let (sender, deliveries) = mpsc::unbounded_channel();
        let inbox = Inbox {
            deliveries: sender,
            room: Arc::new(Semaphore::new(MAX_BODY_BYTES)),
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

    pub fn drain_into(&mut self, assembler: &mut Assembler) {
        while let Ok((fragments, room)) = self.deliveries.try_recv() {
            let bytes = room.num_permits() / fragments.len().max(1);
            for fragment in fragments {
                assembler.add(fragment, None, bytes);
            }
        }
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn export(
    State(inbox): State<Inbox>,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> Response {
    let is_json = header_starts_with(&headers, header::CONTENT_TYPE, JSON);
    let content_type = [(header::CONTENT_TYPE, if is_json { JSON } else { PROTOBUF })];
    let body = body.map_err(|rejection| match rejection.status() {
        StatusCode::PAYLOAD_TOO_LARGE => TOO_LARGE,
        status => (status, "the body could not be read"),
    });
    let Err((status, cause)) = body.and_then(|body| accept(&inbox, &headers, &body, is_json))
    else {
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

/// Queues a request's traces, or gives the status and the reason to refuse it with.
fn accept(
    inbox: &Inbox,
    headers: &HeaderMap,
    body: &[u8],
    is_json: bool,
) -> Result<(), (StatusCode, &'static str)> {
    let bad = |cause| (StatusCode::BAD_REQUEST, cause);
    // A web page can reach loopback too, and would spend the judge's budget.
    if !LoopbackGuard::NoPages.admits(headers) {
        return Err((StatusCode::FORBIDDEN, "requests from web pages are refused"));
    }
    if !is_json && !header_starts_with(headers, header::CONTENT_TYPE, PROTOBUF) {
        return Err((
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "the content type must be application/x-protobuf or application/json",
        ));
    }
    let mut unzipped = Vec::new();
    let body = if header_starts_with(headers, header::CONTENT_ENCODING, "gzip") {
        let mut decoder = MultiGzDecoder::new(body).take(MAX_BODY_BYTES as u64 + 1);
        decoder
            .read_to_end(&mut unzipped)
            .map_err(|_| bad("the body is not valid gzip"))?;
        &unzipped
    } else {
        body
    };
    if body.len() > MAX_BODY_BYTES {
        return Err(TOO_LARGE);
    }
    // Exporters try again after a 503.
    let busy = (StatusCode::SERVICE_UNAVAILABLE, "the judge is behind");
    let room = Arc::clone(&inbox.room)
        .try_acquire_many_owned(body.len() as u32)
        .map_err(|_| busy)?;
    let export = if is_json {
        serde_json::from_slice(body).ok()
    } else {
        protobuf::export_as_json(body)
    };
    let export = export.ok_or(bad(
        "the body is not an OTLP trace export, with gzip or no compression",
    ))?;
    let fragments = if export == serde_json::json!({}) {
        Vec::new()
    } else {
        fragments(export).map_err(bad)?
    };
    inbox.deliveries.send((fragments, room)).map_err(|_| busy)
}
