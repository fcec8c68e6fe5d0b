//! Keeps back the part of a response that may hold a call, until the whole has been read.
//!
//! The text at the start of a stream goes on at once, so an agent's limit on the wait for it still holds.

use callsheet_core::chat::ToolCall;
use callsheet_models::observed::Wire;
use serde_json::Value;

use super::response::calls_in;
use super::stream::{self, Joined};
use crate::response_events::Framing;

pub(super) const EVENTS: &str = "text/event-stream";

/// The bytes of one successful response, as they arrive.
pub(super) struct HeldResponse {
    wire: Wire,
    pub is_stream: bool,
    pub bytes: Vec<u8>,
    /// How many of the bytes the agent has been given.
    released: usize,
    /// The events in those bytes.
    events: Vec<Value>,
    /// Set once nothing more may go on before the end.
    is_holding: bool,
}

/// What a response turned out to hold.
pub(super) struct ReadResponse {
    /// The body as it would be without streaming, or null if there is only a failure.
    pub body: Value,
    pub calls: Vec<ToolCall>,
    /// The provider's report of a failure, which some send with the status of a success.
    pub error: Option<Value>,
}

impl HeldResponse {
    pub fn new(wire: Wire, is_stream: bool) -> Self {
        Self {
            wire,
            is_stream,
            bytes: Vec::new(),
            released: 0,
            events: Vec::new(),
            is_holding: !is_stream,
        }
    }

    /// Takes the next bytes, and gives those that the agent may have now.
    pub fn push(&mut self, chunk: &[u8]) -> &[u8] {
        let start = self.released;
        let searched = self.bytes.len();
        self.bytes.extend_from_slice(chunk);
        for end in searched + 1..=self.bytes.len() {
            if self.is_holding {
                break;
            }
            let pending = &self.bytes[self.released..end];
            if !pending.ends_with(b"\n\n") && !pending.ends_with(b"\n\r\n") {
                continue;
            }
            let is_harmless = |event: &Value| stream::is_harmless(self.wire, event);
            match read_events(pending) {
                Some(events) if events.iter().all(is_harmless) && !self.is_done(end) => {
                    self.events.extend(events);
                    self.released = end;
                }
                _ => self.is_holding = true,
            }
        }
        &self.bytes[start..self.released]
    }

    /// Whether the bytes up to `end` finish with the event that closes a stream.
    fn is_done(&self, end: usize) -> bool {
        Framing::ServerSentEvents.is_done(&self.bytes[..end])
    }

    /// The bytes that the agent has not been given.
    pub fn held(&self) -> &[u8] {
        &self.bytes[self.released..]
    }

    /// Reads the whole response, or returns `None` if it cannot be. SDKs take no notice of the content
    /// type, so the bytes decide whether it is a stream.
    pub fn read(&mut self) -> Option<ReadResponse> {
        let mut events = std::mem::take(&mut self.events);
        let held = self.held();
        let held = held.strip_prefix("\u{feff}".as_bytes()).unwrap_or(held);
        match serde_json::from_slice(held) {
            // Gemini streams a list when it is not asked for events.
            Ok(Value::Array(listed)) => events.extend(listed),
            Ok(body) if events.is_empty() => return self.read_whole(body),
            _ => events.extend(read_events(held)?),
        }
        let mut error = events.iter().find_map(error_in).cloned();
        let Some(Joined { body, is_complete }) = stream::join(self.wire, &events) else {
            // Only a stream that is nothing but a failure is sure to hold no call.
            let is_failure = |event: &Value| error_in(event).is_some() || event["type"] == "ping";
            return events.iter().all(is_failure).then(|| only_failure(error));
        };
        if !is_complete && !self.is_done(self.bytes.len()) {
            error.get_or_insert(ended_early());
        }
        let calls = calls_in(self.wire, &body)?;
        Some(ReadResponse { body, calls, error })
    }

    fn read_whole(&self, body: Value) -> Option<ReadResponse> {
        let error = error_in(&body).cloned();
        let lists = ["choices", "output", "content", "candidates"];
        if error.is_some() && lists.iter().all(|key| body[key].is_null()) {
            return Some(only_failure(error));
        }
        let calls = calls_in(self.wire, &body)?;
        Some(ReadResponse { body, calls, error })
    }
}

/// Returns `None` if an event is not JSON, or if the text is not made of events.
fn read_events(bytes: &[u8]) -> Option<Vec<Value>> {
    let text = String::from_utf8_lossy(bytes);
    let starts = [":", "data", "event", "id:", "retry:"];
    let is_field =
        |line: &str| line.is_empty() || starts.iter().any(|start| line.starts_with(start));
    if !text.lines().map(str::trim_start).all(is_field) {
        return None;
    }
    let mut events = Vec::new();
    for event in Framing::ServerSentEvents.split(&text) {
        if !event.text.trim().is_empty() {
            events.push(event.json?);
        }
    }
    Some(events)
}

fn error_in(event: &Value) -> Option<&Value> {
    let places = [
        &event["error"],
        &event["response"]["error"],
        &event["choices"][0]["error"],
    ];
    let error = places.into_iter().find(|error| !error.is_null());
    error.or((event["type"] == "error").then_some(event))
}

fn only_failure(error: Option<Value>) -> ReadResponse {
    ReadResponse {
        body: Value::Null,
        calls: Vec::new(),
        error: Some(error.unwrap_or_else(ended_early)),
    }
}

fn ended_early() -> Value {
    "the response ended before the reply did".into()
}
