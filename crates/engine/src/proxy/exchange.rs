//! One request of an agent's, and how it is sent on without being read.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use callsheet_models::{ModelError, network};
use futures::stream::{BoxStream, StreamExt, TryStreamExt};
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;

use super::errors::{Stopped, bad_gateway};
use super::upstream::{Upstream, remove_connection_headers};
use super::watch::WatchedTrial;

/// A body as it arrives. An error is the cause of a broken connection.
pub(super) type Chunks = BoxStream<'static, Result<Bytes, String>>;

pub(super) struct Exchange {
    pub upstream: Arc<Upstream>,
    /// It is `None` while the agent is being loaded, and between trials.
    pub trial: Option<Arc<WatchedTrial>>,
    /// The path at the provider.
    pub path: String,
}

impl Exchange {
    pub async fn pass_through(self, head: Parts, body: reqwest::Body) -> Response {
        let (response, failure) = match self.send(head, body).await {
            Ok(response) => {
                let status = response.status();
                let is_outage = status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS;
                let failure = is_outage.then(|| {
                    ModelError::Outage(format!("{} answered HTTP {status}", self.upstream.host()))
                });
                (response.map(Body::from_stream), failure)
            }
            Err(failure) => (bad_gateway(&failure), Some(failure)),
        };
        // A failed embedding can bring the agent down as surely as a failed reply.
        if let Some(trial) = &self.trial {
            trial.note_side_outcome(|| hash_of(&self.path), failure);
        }
        response
    }

    /// Joins the agent's WebSocket to one at the provider.
    pub async fn tunnel(self, mut head: Parts) -> Result<Response, ModelError> {
        let upstream = &self.upstream;
        let client = upstream.new_socket_client();
        let client = client.map_err(|cause| self.unreachable(cause))?;
        let agents_end = head.extensions.remove::<OnUpgrade>();
        let mut headers = upstream.headers(head.headers);
        headers.insert(header::CONNECTION, HeaderValue::from_static("Upgrade"));
        headers.insert(header::UPGRADE, HeaderValue::from_static("websocket"));
        let request = client.get(upstream.url(&self.path, &head.uri));
        let sent = request.headers(headers).send().await;
        let answered = sent.map_err(|error| self.unreachable(cause_of(error)))?;
        if answered.status() != StatusCode::SWITCHING_PROTOCOLS {
            return Ok(incoming(answered).map(Body::from_stream));
        }
        let mut response = Response::new(Body::empty());
        *response.status_mut() = answered.status();
        *response.headers_mut() = answered.headers().clone();
        tokio::spawn(async move {
            let mut agent = TokioIo::new(agents_end?.await.ok()?);
            let mut provider = answered.upgrade().await.ok()?;
            tokio::io::copy_bidirectional(&mut agent, &mut provider)
                .await
                .ok()
        });
        Ok(response)
    }

    pub async fn send(
        &self,
        head: Parts,
        body: reqwest::Body,
    ) -> Result<Response<Chunks>, ModelError> {
        let upstream = &self.upstream;
        let client = upstream.client().map_err(|cause| self.unreachable(cause))?;
        let request = client.request(head.method, upstream.url(&self.path, &head.uri));
        let request = request.headers(upstream.headers(head.headers)).body(body);
        match request.send().await {
            Ok(response) => Ok(incoming(response)),
            Err(error) => Err(self.unreachable(cause_of(error))),
        }
    }

    /// Asks the trial whether the agent may have something in which calls cannot be seen.
    pub fn unreadable(&self, why: &str) -> Result<(), Stopped> {
        let why = format!("{why}, or put `model_proxy: {{enabled: false}}` in the agent's file");
        self.trial.as_ref().ok_or(Stopped)?.unreadable(&why)
    }

    fn unreachable(&self, cause: String) -> ModelError {
        let host = self.upstream.host();
        match network::certificate_advice(&cause) {
            Some(advice) => {
                ModelError::Permanent(format!("cannot reach {host} ({cause}): {advice}"))
            }
            None => ModelError::Unreachable(format!("cannot reach {host} ({cause})")),
        }
    }
}

fn incoming(mut response: reqwest::Response) -> Response<Chunks> {
    let status = response.status();
    let mut headers = std::mem::take(response.headers_mut());
    remove_connection_headers(&mut headers);
    let mut incoming = Response::new(response.bytes_stream().map_err(cause_of).boxed());
    *incoming.status_mut() = status;
    *incoming.headers_mut() = headers;
    incoming
}

fn cause_of(error: reqwest::Error) -> String {
    network::root_cause(&error.without_url())
}

pub(super) fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
