//! A service that is sent one request a turn. No request is ever sent twice, since a turn may have had effects.

mod reply;
mod request;
mod template;

use reply::quote;
use std::error::Error;
use std::time::Instant;

use crate::response_events::Framing;
use callsheet_core::trace::BreakdownKind;
use callsheet_files::input::{Item, Key, Keys, Shape};
use callsheet_models::network::{self, CONNECT_TIMEOUT, root_cause};
use callsheet_runs::RunError;
use futures::future::BoxFuture;
use reply::ReplyReader;
use request::RequestTemplate;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Response};
use serde_json::{Value, json};

use super::dialogue::Dialogue;
use super::early_end::{EarlyEnd, breakdown, outage, permanent, too_long, unusable};
use super::external::{Harness, MAX_REPLY_BYTES, turn_timeout};
use super::interface::{Agent, Played};
use super::kind::{AgentFile, AgentKind};
use super::reply::AgentReply;
use crate::attempt::Attempt;
use crate::service_call::ServiceCall;

pub(super) const KIND: AgentKind = AgentKind {
    key: Key::new("http", Shape::Map(&[KEYS, REPORT_KEYS])),
    own_keys: &[],
    is_external: true,
    runs_in_folder: false,
    read: HttpAgent::read,
};

const KEYS: Keys = &[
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
const REPORT_KEYS: Keys = &[
    Key::new("steps", Shape::Text)
        .about("A JSONPath to the calls and handoffs that the service made."),
    Key::new("contexts", Shape::Text)
        .about("A JSONPath to the passages that the service retrieved."),
];
/// A stream wraps each word in a few hundred bytes.
const MAX_STREAM_BYTES: usize = 8 * MAX_REPLY_BYTES;

struct HttpAgent {
    client: Client,
    request: RequestTemplate,
    reader: ReplyReader,
    harness: Harness,
}

impl Agent for HttpAgent {
    fn play<'a>(&'a self, attempt: Attempt<'a>) -> BoxFuture<'a, Result<Played, RunError>> {
        Box::pin(async move {
            let mut dialogue = Dialogue::new(attempt);
            let mut service_call = None;
            let ended = self.take_turns(&mut dialogue, &mut service_call).await;
            Ok(Played {
                service_call,
                ..dialogue.finish(ended)
            })
        })
    }
}

impl HttpAgent {
    fn read(item: Item, file: &mut AgentFile) -> Option<Box<dyn Agent>> {
        let harness = Harness::read(file);
        if !item.is_map() {
            item.problem_unquoted(
                "`http` must be a map, such as {url: http://localhost:8000/chat}",
            );
            return None;
        }
        let fields = item.fields(&[KEYS, REPORT_KEYS])?;
        let openai_chat = fields
            .get("preset")
            .map(|item| item.choice(&["openai_chat"], |name| name))
            .is_some();
        let reader = ReplyReader::read(&fields, openai_chat);
        let request = RequestTemplate::read(&fields, openai_chat)?;
        let client = network::client(&request.sample_url)
            .retry(reqwest::retry::never())
            // A kept connection that the service has just closed would look like a crash.
            .pool_max_idle_per_host(0)
            // A service that cannot be reached must not be taken for one that hangs.
            .connect_timeout(CONNECT_TIMEOUT.min(turn_timeout(file).mul_f64(0.9)))
            .build();
        let client = client.map_err(|error| {
            item.problem_unquoted(format!("cannot set up HTTPS: {}", root_cause(&error)))
        });
        // Headers are left out, so that a new key makes no new agent.
        for key in KEYS.iter().filter(|key| key.name != "headers") {
            file.digest
                .value(&json!(fields.get(key.name).map(Item::value)));
        }
        for key in REPORT_KEYS {
            if let Some(path) = fields.name(key.name) {
                file.digest.text(key.name).text(&path);
            }
        }
        Some(Box::new(Self {
            client: client.ok()?,
            request,
            reader,
            harness: harness?,
        }))
    }

    async fn take_turns(
        &self,
        dialogue: &mut Dialogue<'_>,
        last_call: &mut Option<ServiceCall>,
    ) -> Result<(), EarlyEnd> {
        let has_history = !dialogue.attempt.case().history.is_empty();
        let mut trial = self.harness.open(dialogue).await?;
        if self.request.names("tools_url") || self.request.names("mcp_url") {
            dialogue.world.lock().sees_calls();
        }
        if self.names_conversations() {
            trial.conversation_id = Value::Null;
        }
        while let Some(told) = trial.next_request(dialogue).await? {
            let mut conversation_id = trial.conversation_id.clone();
            let work = self.exchange(told, has_history, &mut conversation_id, last_call);
            trial
                .within_limits(dialogue, work)
                .await?
                .end_turn(dialogue);
            trial.conversation_id = conversation_id;
        }
        Ok(())
    }

    /// Whether the service gives out the ids of conversations.
    fn names_conversations(&self) -> bool {
        self.reader.conversation_id.is_some()
    }

    /// Sends one turn's request, and reads the reply and the conversation's id from the response.
    async fn exchange(
        &self,
        told: Value,
        has_history: bool,
        conversation_id: &mut Value,
        last_call: &mut Option<ServiceCall>,
    ) -> Result<AgentReply, EarlyEnd> {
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
        let sent_at = Instant::now();
        let sent = self
            .request
            .build(&self.client, told)
            .map_err(outage)?
            .send()
            .await;
        let was_available = match &sent {
            Ok(response) => !is_unavailable(response.status().as_u16()),
            Err(error) => !error.is_connect(),
        };
        let timed_out = sent
            .as_ref()
            .is_ok_and(|response| matches!(response.status().as_u16(), 408 | 504 | 524));
        *last_call = Some(ServiceCall::sent_at(sent_at, was_available, timed_out));
        let mut response = sent.map_err(|error| self.connection_failure(&error))?;
        let content_type = media_type(&response);
        let framing = Framing::of(&content_type);
        let body = self.read_body(&mut response, framing).await;
        if !response.status().is_success() {
            return Err(self.status_failure(response.status().as_u16(), &body.unwrap_or_default()));
        }
        let body = body?;
        let text = String::from_utf8_lossy(&body);
        if is_web_page(&text) {
            return Err(outage(format!(
                "{} sent a web page, not a reply: check `url` and `headers`",
                self.host()
            )));
        }
        let events = framing.split(&text);
        if content_type == "application/json" && events.iter().any(|event| event.json.is_none()) {
            return Err(breakdown(
                BreakdownKind::Crashed,
                "the agent's response is not valid JSON",
            ));
        }
        if let Some(id) = self.reader.conversation_id(&events) {
            conversation_id.clone_from(id);
        }
        self.reader.answer(&events, framing, framing.is_done(&body))
    }

    async fn read_body(
        &self,
        response: &mut Response,
        framing: Framing,
    ) -> Result<Vec<u8>, EarlyEnd> {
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
                .map_err(|error| self.connection_failure(&error))?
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

    /// A service that cannot be reached is an outage. One that drops the connection has crashed.
    fn connection_failure(&self, error: &reqwest::Error) -> EarlyEnd {
        let cause = error.source().map(root_cause).unwrap_or_default();
        let cause = quote(&cause);
        if error.is_connect() || error.is_builder() {
            let advice = network::certificate_advice(&cause);
            let advice = advice.unwrap_or("check `url`, and that it is up");
            return outage(format!(
                "cannot reach the agent at {} ({cause}): {advice}",
                self.host()
            ));
        }
        breakdown(
            BreakdownKind::Crashed,
            format!("the agent dropped the connection ({cause})"),
        )
    }

    /// Only a 500 is the agent's own failure. Other statuses come from a gateway, or from our request.
    fn status_failure(&self, status: u16, body: &[u8]) -> EarlyEnd {
        let events = Framing::Whole.split(&String::from_utf8_lossy(body));
        // A refusal of a key often shows part of it, which no search for the whole key would find.
        let mut words = String::new();
        if !matches!(status, 401 | 403 | 407)
            && let Some(event) = events.first()
        {
            words = quote(event.message());
        }
        if !words.is_empty() {
            words.insert_str(0, ": ");
        }
        let said =
            |advice: &str| format!("{} answered HTTP {status}{words}; {advice}", self.host());
        match status {
            500 => breakdown(
                BreakdownKind::Crashed,
                format!("the agent crashed (HTTP 500{words})"),
            ),
            300..=399 => permanent(said(
                "redirects are not followed, so set `url` to the final address",
            )),
            401 | 407 => permanent(said("check the key in `headers`")),
            403 => outage(said("check the key in `headers`")),
            404 | 405 | 501 => outage(said("check `url` and `method`")),
            429 => outage(said("lower --concurrency")),
            _ if is_unavailable(status) => outage(said("the service is not available")),
            400 | 413 | 422 => unusable(said("check `body`")),
            _ => outage(said("check `body`")),
        }
    }
}

/// Whether a gateway says with this status that the service behind it did not answer.
fn is_unavailable(status: u16) -> bool {
    matches!(status, 408 | 502..)
}

/// The response's content type, in lower case and without its parameters.
fn media_type(response: &Response) -> String {
    let header = response.headers().get(CONTENT_TYPE);
    let content_type = header
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default();
    let media_type = content_type.split(';').next().unwrap_or_default();
    media_type.trim().to_lowercase()
}

fn is_web_page(body: &str) -> bool {
    const DOCTYPE: &str = "<!doctype html";
    let start: String = body.trim_start().chars().take(DOCTYPE.len()).collect();
    let start = start.to_lowercase();
    start == DOCTYPE || start.starts_with("<html")
}
