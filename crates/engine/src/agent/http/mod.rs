//! A service that is sent one request a turn. No request is ever sent twice, since a turn may have had effects.

mod events;
mod reply;
mod request;
mod secrets;
mod template;

use std::error::Error;

use callsheet_core::trace::BreakdownKind;
use callsheet_files::digest::Digest;
use callsheet_files::input::{Item, Key, Keys, Shape};
use callsheet_models::network::{self, CONNECT_TIMEOUT, root_cause};
use events::Framing;
use reply::Reader;
use request::Request;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Response};
use secrets::Secrets;
use serde_json::{Value, json};

use super::external::{Answer, Limits, MAX_REPLY_BYTES, outage, too_long};
use super::{Stop, Trouble};

pub(super) const KEYS: Keys = &[
    Key::new("url", Shape::Text).required(),
    Key::new("method", Shape::Choice(&["POST", "PUT", "GET"])),
    Key::new("headers", Shape::OpenMap(&Shape::Text)),
    Key::new("body", Shape::Any).about("A template of the JSON to send."),
    Key::new("preset", Shape::Choice(&["openai_chat"])),
    Key::new("reply", Shape::Text).about("A JSONPath to the reply."),
    Key::new("usage", Shape::Text).about("A JSONPath to the token counts."),
    Key::new("conversation_id", Shape::Text).about("A JSONPath to the conversation's id."),
    Key::new("event", Shape::Texts).about("The streamed events that hold the reply."),
    Key::new("stream", Shape::Text).about("`last` if each event holds the whole reply so far."),
];
/// A stream wraps each word in a few hundred bytes.
const MAX_STREAM_BYTES: usize = 8 * MAX_REPLY_BYTES;

pub(super) struct HttpAgent {
    client: Client,
    request: Request,
    reader: Reader,
    secrets: Secrets,
}

impl HttpAgent {
    pub fn read(item: Item, limits: Limits, digest: &mut Digest) -> Option<Self> {
        if !item.is_map() {
            item.problem_unquoted(
                "`http` must be a map, such as {url: http://localhost:8000/chat}",
            );
            return None;
        }
        let fields = item.fields(&[KEYS])?;
        let openai_chat = fields
            .get("preset")
            .map(|item| item.choice(&["openai_chat"], |name| name))
            .is_some();
        let mut secrets = Secrets::default();
        let reader = Reader::read(&fields, openai_chat);
        let request = Request::read(&fields, openai_chat, &mut secrets)?;
        let client = network::client(&request.sample_url)
            .retry(reqwest::retry::never())
            // A kept connection that the service has just closed would look like a crash.
            .pool_max_idle_per_host(0)
            // A service that cannot be reached must not be taken for one that hangs.
            .connect_timeout(CONNECT_TIMEOUT.min(limits.timeout.mul_f64(0.9)))
            .build();
        let client = client.map_err(|error| {
            item.problem_unquoted(format!("cannot set up HTTPS: {}", root_cause(&error)))
        });
        // Headers are left out, so that a new key makes no new agent.
        for key in KEYS.iter().filter(|key| key.name != "headers") {
            digest.value(&json!(fields.get(key.name).map(Item::value)));
        }
        Some(Self {
            client: client.ok()?,
            request,
            reader,
            secrets,
        })
    }

    /// Whether the service gives out the ids of conversations.
    pub fn names_conversations(&self) -> bool {
        self.reader.conversation_id.is_some()
    }

    pub async fn exchange(
        &self,
        told: Value,
        has_history: bool,
        conversation_id: &mut Value,
    ) -> Result<Answer, Stop> {
        if has_history && !self.request.sends("messages") {
            return Err(outage(
                "this case has `history`, but the agent file does not send \"{{ messages }}\"",
            ));
        }
        if self.names_conversations()
            && conversation_id.is_null()
            && !has_history
            && told["messages"][1].is_object()
        {
            return Err(outage(
                "the agent's last response had nothing at the path of `conversation_id`",
            ));
        }
        let sent = self
            .request
            .build(&self.client, told)
            .map_err(outage)?
            .send()
            .await;
        let mut response = sent.map_err(|error| self.broken(&error))?;
        let content_type = response
            .headers()
            .get(CONTENT_TYPE)
            .and_then(|value| value.to_str().ok());
        let content_type = content_type
            .unwrap_or_default()
            .split(';')
            .next()
            .unwrap_or_default()
            .trim()
            .to_lowercase();
        let framing = Framing::of(&content_type);
        let body = self.body(&mut response, framing).await;
        if !response.status().is_success() {
            return Err(self.refused(response.status().as_u16(), &body.unwrap_or_default()));
        }
        let body = body?;
        let text = String::from_utf8_lossy(&body);
        let start = text
            .trim_start()
            .chars()
            .take(14)
            .collect::<String>()
            .to_lowercase();
        if start.starts_with("<!doctype html") || start.starts_with("<html") {
            return Err(outage(format!(
                "{} sent a web page, not a reply: check `url` and `headers`",
                self.host()
            )));
        }
        let events = framing.split(&text);
        if content_type == "application/json" && events.iter().any(|event| event.json.is_none()) {
            return Err(Stop::Broke(
                BreakdownKind::Crashed,
                "the agent's response is not valid JSON".into(),
            ));
        }
        if let Some(id) = self.reader.conversation_id(&events) {
            conversation_id.clone_from(id);
        }
        self.reader
            .answer(&events, framing, framing.is_done(&body), &self.secrets)
    }

    async fn body(&self, response: &mut Response, framing: Framing) -> Result<Vec<u8>, Stop> {
        let limit = if framing == Framing::Whole {
            MAX_REPLY_BYTES
        } else {
            MAX_STREAM_BYTES
        };
        let mut body = Vec::new();
        while !framing.is_done(&body)
            && let Some(chunk) = response
                .chunk()
                .await
                .map_err(|error| self.broken(&error))?
        {
            body.extend_from_slice(&chunk);
            if body.len() > limit {
                return Err(too_long(limit));
            }
        }
        Ok(body)
    }

    fn host(&self) -> String {
        network::host(&self.request.sample_url)
    }

    fn broken(&self, error: &reqwest::Error) -> Stop {
        let cause = error.source().map(root_cause).unwrap_or_default();
        let cause = self.secrets.quote(&cause);
        if error.is_connect() || error.is_builder() {
            return outage(format!(
                "cannot reach the agent at {} ({cause}): check `url`, and that it is up",
                self.host()
            ));
        }
        Stop::Broke(
            BreakdownKind::Crashed,
            format!("the agent dropped the connection ({cause})"),
        )
    }

    /// Only a 500 is the agent's own failure. Other statuses come from a gateway, or from our request.
    fn refused(&self, status: u16, body: &[u8]) -> Stop {
        let events = Framing::Whole.split(&String::from_utf8_lossy(body));
        // A refusal of a key often shows part of it, which no search for the whole key would find.
        let words = events
            .first()
            .filter(|_| !matches!(status, 401 | 403 | 407))
            .map(|event| self.secrets.quote(event.message()));
        let words = words
            .filter(|words| !words.is_empty())
            .map(|words| format!(": {words}"))
            .unwrap_or_default();
        let said =
            |advice: &str| format!("{} answered HTTP {status}{words}; {advice}", self.host());
        let lasting = |advice| Stop::Trouble(Trouble::Permanent(said(advice)));
        match status {
            500 => Stop::Broke(
                BreakdownKind::Crashed,
                format!("the agent crashed (HTTP 500{words})"),
            ),
            300..=399 => lasting("redirects are not followed, so set `url` to the final address"),
            401 | 407 => lasting("check the key in `headers`"),
            403 => outage(said("check the key in `headers`")),
            404 | 405 | 501 => outage(said("check `url` and `method`")),
            429 => outage(said("lower --concurrency")),
            408 | 502.. => outage(said("the service is not available")),
            _ => outage(said("check `body`")),
        }
    }
}
