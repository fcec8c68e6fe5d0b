//! Passes a request for a model's reply to the provider, and reads the response on its way back.

use std::io;
use std::time::Instant;

use axum::body::{Body, Bytes};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use callsheet_models::ModelError;
use callsheet_models::cache::{CacheSlot, CachedResponse};
use callsheet_models::observed::{self, Wire};
use futures::stream::{self, TryStreamExt};
use serde_json::{Value, json};

use super::api::text;
use super::caching::slot_for;
use super::errors::{Stopped, bad_gateway};
use super::exchange::{Chunks, Exchange, hash_of};
use super::held_response::{EVENTS, HeldResponse, ReadResponse};
use super::hosted_calls::hosted_steps;
use super::hosted_tools::HostedTools;
use super::listener::OfferedTool;
use super::request::take_offered_tools;
use super::watch::WatchedTrial;

/// The most that is read of a request or a response. No provider takes or sends as much.
pub(super) const MAX_BYTES: usize = 128 << 20;

/// A request for a model's reply.
struct ModelExchange {
    exchange: Exchange,
    wire: Wire,
    request: Bytes,
    model: String,
    offered: Vec<OfferedTool>,
    hosted: HostedTools,
    /// Where to keep the response.
    cache_slot: Option<CacheSlot>,
    /// Whether the response comes from the cache.
    is_reused: bool,
    started: Instant,
}

/// `body` is the JSON in `request`, or null.
pub(super) async fn call_model(
    exchange: Exchange,
    wire: Wire,
    head: Parts,
    request: Bytes,
    mut body: Value,
) -> Result<Response, Stopped> {
    let cache = exchange
        .trial
        .as_ref()
        .and_then(|trial| trial.cache.as_ref());
    let cache_slot = cache.and_then(|cache| {
        let url = exchange.upstream.url(&exchange.path, &head.uri);
        slot_for(cache, &url, &head, &body)
    });
    let offered = take_offered_tools(&mut body);
    let hosted = HostedTools::of(wire, &offered, &body);
    if let Some(trial) = &exchange.trial {
        trial.request(wire, &offered, &mut body)?;
        trial.may_run(&hosted.readable);
        trial.may_run(&hosted.unreadable);
    }
    // Gemini and Azure name the model in the path.
    let mut segments = exchange.path.split(['/', ':']);
    segments.find(|segment| matches!(*segment, "models" | "deployments"));
    let model = body["model"].as_str().or(segments.next());
    let asked = ModelExchange {
        model: model.unwrap_or("unnamed").to_owned(),
        exchange,
        wire,
        request,
        offered,
        hosted,
        cache_slot,
        is_reused: false,
        started: Instant::now(),
    };
    if let Some(cached) = asked.cache_slot.as_ref().and_then(CacheSlot::load) {
        return asked.replay(cached);
    }
    let request = asked.request.clone().into();
    match asked.exchange.send(head, request).await {
        Ok(response) => asked.relay(response).await,
        Err(failure) => Ok(asked.broke(failure)),
    }
}

impl ModelExchange {
    /// Answers from the cache. The calls in the response are checked like any others.
    fn replay(mut self, cached: CachedResponse) -> Result<Response, Stopped> {
        self.cache_slot = None;
        self.is_reused = true;
        if let Some(trial) = &self.exchange.trial {
            trial.count_saved_time(cached.latency);
        }
        let mut held = HeldResponse::new(self.wire, false);
        held.push(cached.body.as_bytes());
        self.check(&mut held)?;
        let content_type = if cached.is_stream {
            EVENTS
        } else {
            "application/json"
        };
        Ok(([(header::CONTENT_TYPE, content_type)], cached.body).into_response())
    }

    async fn relay(self, response: Response<Chunks>) -> Result<Response, Stopped> {
        let (mut head, mut chunks) = response.into_parts();
        let content_type = head.headers.get(header::CONTENT_TYPE);
        let is_stream = head.status.is_success()
            && content_type.is_some_and(|name| name.as_bytes().starts_with(EVENTS.as_bytes()));
        let mut held = HeldResponse::new(self.wire, is_stream);
        if is_stream {
            // With a length, the response could be over for the agent before it had been checked.
            head.headers.remove(header::CONTENT_LENGTH);
            if let Some(trial) = &self.exchange.trial {
                trial.stream_started(&self.model);
            }
            return Ok(Response::from_parts(head, self.stream(held, chunks)));
        }
        if let Err(failure) = self.next_bytes(&mut held, &mut chunks).await {
            return Ok(self.broke(failure));
        }
        if head.status.is_success() {
            self.check(&mut held)?;
        } else {
            self.check_failure(head.status, &String::from_utf8_lossy(&held.bytes))?;
        }
        Ok(Response::from_parts(head, held.bytes.into()))
    }

    /// The body that the agent gets for a stream. It breaks off if the rest may not be had.
    fn stream(self, held: HeldResponse, chunks: Chunks) -> Body {
        Body::from_stream(stream::unfold(Some((self, held, chunks)), |state| async {
            let (this, mut held, mut chunks) = state?;
            Some(match this.next_bytes(&mut held, &mut chunks).await {
                Ok(Some(bytes)) => (Ok(bytes), Some((this, held, chunks))),
                Ok(None) => (this.end_of_stream(held), None),
                Err(failure) => {
                    this.note_outcome(Some(failure));
                    (Err(io::ErrorKind::ConnectionAborted.into()), None)
                }
            })
        }))
    }

    /// Reads until there are bytes that the agent may have at once, or else to the end.
    async fn next_bytes(
        &self,
        held: &mut HeldResponse,
        chunks: &mut Chunks,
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
        if let Some(trial) = &self.exchange.trial {
            trial.stream_ended(&self.model);
        }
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
                "{host} sent a response that is not in its API's format, so Callsheet cannot see the calls in it: check the agent's base URL"
            ));
        };
        let Some(trial) = &self.exchange.trial else {
            return if calls.is_empty() {
                Ok(())
            } else {
                Err(Stopped)
            };
        };
        let mut reply = observed::read_response(self.wire, &body, &self.model, &host);
        reply.usage.reused = self.is_reused;
        let is_pending = matches!(text(&body["status"]), "queued" | "in_progress");
        if !body.is_null() && !is_pending {
            trial.count(&reply.usage);
        }
        let is_whole = error.is_none() && reply.failure.is_none();
        if is_whole && let Some(slot) = &self.cache_slot {
            slot.store(&CachedResponse {
                is_stream: held.is_stream,
                latency: self.started.elapsed(),
                body: String::from_utf8_lossy(&held.bytes).into_owned(),
            });
        }
        if is_pending && error.is_none() {
            trial.runs_in_background(text(&body["id"]), &self.hosted.readable);
        } else {
            self.trace_hosted_calls(trial, &body)?;
            // A response that broke off may lack calls that were made.
            if error.is_none() {
                trial.accounted_for(&self.hosted.readable);
            }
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

    fn trace_hosted_calls(&self, trial: &WatchedTrial, body: &Value) -> Result<(), Stopped> {
        // A response lists its tools, which a stored prompt or a request by id does not.
        let listed = take_offered_tools(&mut json!({"tools": body["tools"]}));
        trial.may_run(&HostedTools::of(self.wire, &listed, &Value::Null).unreadable);
        let tools = [self.offered.as_slice(), &listed].concat();
        let steps = hosted_steps(self.wire, &tools, body);
        trial.hosted(text(&body["id"]), self.request.is_empty(), steps)
    }

    fn check_failure(&self, status: StatusCode, body: &str) -> Result<(), Stopped> {
        let host = self.exchange.upstream.host();
        if status.is_redirection() {
            return self.exchange.unreadable(&format!(
                "{host} sent a redirect, which would take the agent round the model proxy: set its base URL to the final address"
            ));
        }
        // A request that was turned away ran nothing. After any other failure, that is not known.
        let was_turned_away = status.is_client_error() || matches!(status.as_u16(), 503 | 529);
        if was_turned_away && let Some(trial) = &self.exchange.trial {
            trial.accounted_for(&self.hosted.readable);
            trial.accounted_for(&self.hosted.unreadable);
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
