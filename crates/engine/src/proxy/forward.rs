//! Passes one request to the provider, and its response back.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::sync::Arc;

use axum::Json;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use callsheet_models::observed::{self, Wire};
use callsheet_models::{ModelError, network};
use futures::stream::{self, BoxStream, StreamExt, TryStreamExt};
use serde_json::{Value, json};

use super::api::{Api, is_for_another_api, text};
use super::held_response::{HeldResponse, ReadResponse};
use super::listener::OfferedTool;
use super::request::take_offered_tools;
use super::upstream::{Upstream, remove_connection_headers};
use super::watch::{Stopped, WatchedTrial};

/// The most that is read of a request or a response. No provider takes or sends as much.
const MAX_BYTES: usize = 128 << 20;

/// One request of the agent's.
pub(super) struct Exchange {
    pub upstream: Arc<Upstream>,
    /// It is `None` while the agent is being loaded, and between trials.
    pub trial: Option<Arc<WatchedTrial>>,
    /// The path at the provider.
    pub path: String,
}

/// A request for a model's reply.
struct ModelExchange {
    exchange: Exchange,
    wire: Wire,
    request: Bytes,
    model: String,
    offered: Vec<OfferedTool>,
}

/// A response whose body is still to come. An error in it is the cause of a broken connection.
type Incoming = Response<BoxStream<'static, Result<Bytes, String>>>;

impl Exchange {
    pub async fn forward(self, request: Request) -> Response {
        let (head, body) = request.into_parts();
        match Api::of(&head.method, &self.path, &head.headers) {
            Api::Model(wire) => match axum::body::to_bytes(body, MAX_BYTES).await {
                Ok(body) => self.call_model(wire, head, body).await,
                Err(_) => StatusCode::PAYLOAD_TOO_LARGE.into_response(),
            },
            Api::Unreadable(what) => {
                let why = format!(
                    "the agent reaches its model over {what}, whose calls Callsheet cannot see: have it use plain HTTP with Chat Completions, Responses, Messages or generateContent, or put `model_proxy: {{enabled: false}}` in its file"
                );
                match self.unreadable(&why) {
                    Ok(()) => self.pass_through(head, streamed(body)).await,
                    Err(stopped) => stopped.into_response(),
                }
            }
            Api::Other => self.pass_through(head, streamed(body)).await,
        }
    }

    async fn pass_through(self, head: Parts, body: reqwest::Body) -> Response {
        let (response, failure) = match self.send(head, body).await {
            Ok(incoming) => {
                let status = incoming.status();
                let is_outage = status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS;
                let failure = is_outage.then(|| {
                    ModelError::Outage(format!("{} answered HTTP {status}", self.upstream.host()))
                });
                let body = |chunks: BoxStream<'static, _>| Body::from_stream(chunks);
                (incoming.map(body), failure)
            }
            Err(failure) => (bad_gateway(&failure), Some(failure)),
        };
        // A failed embedding can bring the agent down as surely as a failed reply.
        if let Some(trial) = &self.trial {
            trial.note_side_outcome(|| hash_of(&self.path), failure);
        }
        response
    }

    async fn call_model(self, wire: Wire, head: Parts, request: Bytes) -> Response {
        let mut body: Value = serde_json::from_slice(&request).unwrap_or_default();
        if is_for_another_api(wire, &body) {
            return self.pass_through(head, request.into()).await;
        }
        let offered = take_offered_tools(&mut body);
        if let Some(trial) = &self.trial
            && let Err(stopped) = trial.request(wire, &offered, &mut body)
        {
            return stopped.into_response();
        }
        // Gemini and Azure name the model in the path.
        let mut segments = self.path.split(['/', ':']);
        segments.find(|segment| matches!(*segment, "models" | "deployments"));
        let model = body["model"].as_str().or(segments.next());
        let asked = ModelExchange {
            model: model.unwrap_or("the model").to_owned(),
            exchange: self,
            wire,
            request,
            offered,
        };
        match asked
            .exchange
            .send(head, asked.request.clone().into())
            .await
        {
            Ok(incoming) => asked.relay(incoming).await,
            Err(failure) => asked.broke(failure),
        }
    }

    async fn send(&self, head: Parts, body: reqwest::Body) -> Result<Incoming, ModelError> {
        let upstream = &self.upstream;
        let unreachable = |cause: String| {
            ModelError::Unreachable(format!("cannot reach {} ({cause})", upstream.host()))
        };
        let client = upstream.client().map_err(unreachable)?;
        let request = client.request(head.method, upstream.url(&self.path, &head.uri));
        let request = request.headers(upstream.headers(head.headers)).body(body);
        let sent = request.send().await;
        let mut response = sent.map_err(|error| unreachable(cause_of(error)))?;
        let status = response.status();
        let mut headers = std::mem::take(response.headers_mut());
        remove_connection_headers(&mut headers);
        let mut incoming = Response::new(response.bytes_stream().map_err(cause_of).boxed());
        *incoming.status_mut() = status;
        *incoming.headers_mut() = headers;
        Ok(incoming)
    }

    fn unreadable(&self, why: &str) -> Result<(), Stopped> {
        self.trial.as_ref().ok_or(Stopped)?.unreadable(why)
    }
}

impl ModelExchange {
    async fn relay(self, incoming: Incoming) -> Response {
        let (head, mut chunks) = incoming.into_parts();
        let content_type = head.headers.get(header::CONTENT_TYPE);
        let is_stream = head.status.is_success()
            && content_type.is_some_and(|name| name.as_bytes().starts_with(b"text/event-stream"));
        let mut held = HeldResponse::new(self.wire, is_stream);
        if is_stream {
            let rest = stream::unfold(Some((self, held, chunks)), |state| async {
                let (this, mut held, mut chunks) = state?;
                Some(match this.next_bytes(&mut held, &mut chunks).await {
                    Ok(Some(bytes)) => (Ok(bytes), Some((this, held, chunks))),
                    Ok(None) => (this.end_of_stream(held), None),
                    Err(failure) => {
                        this.note_outcome(Some(failure));
                        (Err(io::ErrorKind::ConnectionAborted.into()), None)
                    }
                })
            });
            return Response::from_parts(head, Body::from_stream(rest));
        }
        if let Err(failure) = self.next_bytes(&mut held, &mut chunks).await {
            return self.broke(failure);
        }
        let checked = if head.status.is_success() {
            self.check(&mut held)
        } else {
            self.check_failure(head.status, &String::from_utf8_lossy(&held.bytes))
        };
        match checked {
            Ok(()) => Response::from_parts(head, held.bytes.into()),
            Err(stopped) => stopped.into_response(),
        }
    }

    /// Reads until there are bytes that the agent may have at once, or else to the end.
    async fn next_bytes(
        &self,
        held: &mut HeldResponse,
        chunks: &mut BoxStream<'static, Result<Bytes, String>>,
    ) -> Result<Option<Bytes>, ModelError> {
        let broken = |cause: String| {
            let host = self.exchange.upstream.host();
            ModelError::Outage(format!("the response from {host} broke off ({cause})"))
        };
        while let Some(chunk) = chunks.try_next().await.map_err(broken)? {
            if held.bytes.len() + chunk.len() > MAX_BYTES {
                return Err(broken(format!("it is over {} MB", MAX_BYTES >> 20)));
            }
            let released = held.push(&chunk);
            if !released.is_empty() {
                return Ok(Some(Bytes::copy_from_slice(released)));
            }
        }
        Ok(None)
    }

    fn end_of_stream(&self, mut held: HeldResponse) -> io::Result<Bytes> {
        match self.check(&mut held) {
            Ok(()) => Ok(Bytes::copy_from_slice(held.held())),
            Err(Stopped) => Err(io::ErrorKind::ConnectionAborted.into()),
        }
    }

    /// Reads a whole response with the status of a success, and decides whether the agent gets it.
    fn check(&self, held: &mut HeldResponse) -> Result<(), Stopped> {
        let host = self.exchange.upstream.host();
        let Some(ReadResponse { body, calls, error }) = held.read() else {
            return self.exchange.unreadable(&format!(
                "{host} sent a response that is not in its API's format, so Callsheet cannot see the calls in it: check the agent's base URL, or put `model_proxy: {{enabled: false}}` in its file"
            ));
        };
        let Some(trial) = &self.exchange.trial else {
            return if calls.is_empty() {
                Ok(())
            } else {
                Err(Stopped)
            };
        };
        let reply = observed::read_response(self.wire, &body, &self.model, &host);
        let is_pending = matches!(text(&body["status"]), "queued" | "in_progress");
        if !body.is_null() && !is_pending {
            trial.count(&reply.usage);
        }
        self.note_outcome(match error {
            Some(error) => {
                let code = error["code"]
                    .as_u64()
                    .filter(|code| (400..600).contains(code));
                observed::failure(code.unwrap_or(502) as u16, &error.to_string(), &host)
            }
            None => reply.failure.filter(|_| !is_pending && calls.is_empty()),
        });
        trial.response(&self.offered, &reply.text, calls)
    }

    fn check_failure(&self, status: StatusCode, body: &str) -> Result<(), Stopped> {
        let host = self.exchange.upstream.host();
        if status.is_redirection() {
            return self.exchange.unreadable(&format!(
                "{host} sent a redirect, which would take the agent round the model proxy: set its base URL to the final address"
            ));
        }
        self.note_outcome(observed::failure(status.as_u16(), body, &host));
        Ok(())
    }

    fn broke(&self, failure: ModelError) -> Response {
        let response = bad_gateway(&failure);
        self.note_outcome(Some(failure));
        response
    }

    fn note_outcome(&self, failure: Option<ModelError>) {
        if let Some(trial) = &self.exchange.trial {
            trial.note_outcome(|| hash_of((&self.exchange.path, &self.request)), failure);
        }
    }
}

impl IntoResponse for Stopped {
    /// No SDK tries again after this status.
    fn into_response(self) -> Response {
        error_response(StatusCode::BAD_REQUEST, "Callsheet has ended this trial")
    }
}

fn bad_gateway(failure: &ModelError) -> Response {
    error_response(StatusCode::BAD_GATEWAY, &failure.to_string())
}

/// An error in a shape that every provider's SDK can read.
fn error_response(status: StatusCode, message: &str) -> Response {
    let error = json!({"type": "proxy_error", "code": status.as_u16(), "message": message});
    (status, Json(json!({"type": "error", "error": error}))).into_response()
}

fn streamed(body: Body) -> reqwest::Body {
    if body.is_end_stream() {
        return Bytes::new().into();
    }
    reqwest::Body::wrap_stream(body.into_data_stream())
}

fn cause_of(error: reqwest::Error) -> String {
    network::root_cause(&error.without_url())
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
