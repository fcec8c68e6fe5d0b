//! Splits a response's body into events: those of a stream, or the whole as one.

use serde_json::Value;

const DONE: &str = "[DONE]";
const TAIL_BYTES: usize = 256;

/// How a body is divided into events.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Framing {
    Whole,
    ServerSentEvents,
    JsonLines,
}

/// One event of a stream, or a whole body that is not streamed.
pub(crate) struct ResponseEvent {
    /// A server-sent event's name, or empty.
    pub name: String,
    pub text: String,
    pub json: Option<Value>,
}

impl Framing {
    pub fn of(content_type: &str) -> Self {
        match content_type {
            "text/event-stream" => Self::ServerSentEvents,
            "application/x-ndjson" | "application/ndjson" | "application/jsonl" => Self::JsonLines,
            _ => Self::Whole,
        }
    }

    /// Whether a stream has said that it is over, which some do without closing.
    pub fn is_done(self, body: &[u8]) -> bool {
        // Asked after every chunk, so it must not walk back over a long run of blank lines.
        let tail = &body[body.len().saturating_sub(TAIL_BYTES)..];
        let rest = tail.trim_ascii_end().strip_suffix(DONE.as_bytes());
        self == Self::ServerSentEvents
            && rest.is_some_and(|rest| rest.trim_ascii_end().ends_with(b"data:"))
    }

    pub fn split(self, body: &str) -> Vec<ResponseEvent> {
        let body = body.trim_start_matches('\u{feff}');
        match self {
            Self::Whole => vec![ResponseEvent::new("", body.to_owned())],
            Self::JsonLines => body
                .lines()
                .filter(|line| !line.trim().is_empty())
                .map(|line| ResponseEvent::new("", line.to_owned()))
                .collect(),
            Self::ServerSentEvents => server_sent(body),
        }
    }
}

/// Unlike a browser, this keeps a last event that has no empty line after it.
fn server_sent(body: &str) -> Vec<ResponseEvent> {
    let body = body.replace("\r\n", "\n").replace('\r', "\n");
    let mut events = Vec::new();
    let mut name = "";
    let mut data = Vec::new();
    for line in body.lines().chain([""]) {
        let (field, value) = line.split_once(':').unwrap_or((line, ""));
        match field {
            "data" => data.push(value.strip_prefix(' ').unwrap_or(value)),
            "event" => name = value.trim(),
            _ if line.is_empty() => {
                if !data.is_empty() && data != [DONE] {
                    events.push(ResponseEvent::new(name, data.join("\n")));
                }
                name = "";
                data.clear();
            }
            _ => {}
        }
    }
    events
}

impl ResponseEvent {
    fn new(name: &str, text: String) -> Self {
        Self {
            name: name.to_owned(),
            json: serde_json::from_str(&text).ok(),
            text,
        }
    }

    /// Services name an event in the stream, or in its JSON.
    pub fn is(&self, name: &str) -> bool {
        self.name == name
            || self
                .json
                .as_ref()
                .is_some_and(|json| json["type"] == name || json["event"] == name)
    }

    /// What it says went wrong, if it says so.
    pub fn error(&self) -> Option<&str> {
        let field = self.json.as_ref().map(|json| &json["error"]);
        let has_error = field.is_some_and(|error| {
            error.is_object() || error.as_str().is_some_and(|text| !text.is_empty())
        });
        (self.is("error") || has_error).then(|| self.message())
    }

    pub fn message(&self) -> &str {
        match &self.json {
            Some(json) => callsheet_models::network::error_message(json).unwrap_or_default(),
            None => self
                .text
                .trim()
                .lines()
                .next()
                .filter(|line| !line.starts_with('<'))
                .unwrap_or_default(),
        }
    }
}
