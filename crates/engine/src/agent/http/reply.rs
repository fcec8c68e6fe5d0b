//! Finds the reply, the tokens and the conversation's id in what a service sent.

use callsheet_files::json::shortened;
use callsheet_files::redact::hide_in_message;
use std::collections::BTreeSet;

use callsheet_core::chat::ReportedUsage;
use callsheet_core::trace::{BreakdownKind, WITHHELD_REPLY};
use callsheet_files::input::Fields;
use callsheet_models::{Ending, StopReason};
use serde_json::Value;
use serde_json_path::JsonPath;

use crate::agent::early_end::{EarlyEnd, breakdown, outage, unusable};
use crate::agent::reply::AgentReply;
use crate::agent::report::Report;
use crate::response_events::{Framing, ResponseEvent};

const OPENAI_REPLY: &str = "$.choices[0]['message','delta']['content','refusal']";

/// Where in a response the agent file says that each part is.
pub(super) struct ReplyReader {
    /// With none, plain text, or the `reply` of a JSON object.
    reply: Option<JsonPath>,
    usage: Option<JsonPath>,
    steps: Option<JsonPath>,
    contexts: Option<JsonPath>,
    pub conversation_id: Option<JsonPath>,
    /// The only events that hold the reply.
    event: Option<String>,
    /// Whether each event holds the whole reply so far, and not a piece of it.
    last_event: bool,
    openai_chat: bool,
}

impl ReplyReader {
    pub fn read(fields: &Fields, openai_chat: bool) -> Self {
        let path = |key: &str| {
            let (item, text) = fields.get(key).zip(fields.name(key))?;
            let rooted = if text.starts_with('$') {
                text
            } else {
                format!("$.{text}")
            };
            let invalid = |error| {
                item.problem(format!(
                    "`{key}` must be a JSONPath, such as $.data.answer: {error}"
                ))
            };
            JsonPath::parse(&rooted).map_err(invalid).ok()
        };
        let stream = fields
            .get("stream")
            .and_then(|item| item.choice(&["join", "last"], |name| name));
        let mut reply = path("reply");
        if reply.is_none() && openai_chat {
            reply = JsonPath::parse(OPENAI_REPLY).ok();
        }
        Self {
            reply,
            usage: path("usage"),
            steps: path("steps"),
            contexts: path("contexts"),
            conversation_id: path("conversation_id"),
            event: fields.name("event"),
            last_event: stream == Some("last"),
            openai_chat,
        }
    }

    /// Puts the reply together. `done` says whether a stream marked its own end.
    pub fn answer(
        &self,
        events: &[ResponseEvent],
        framing: Framing,
        done: bool,
    ) -> Result<AgentReply, EarlyEnd> {
        let streamed = framing != Framing::Whole;
        let wanted = |event: &&ResponseEvent| {
            !streamed || self.event.as_ref().is_none_or(|name| event.is(name))
        };
        let pieces: Vec<String> = events
            .iter()
            .filter(wanted)
            .filter_map(|event| self.piece(event))
            .collect();
        let found = !pieces.is_empty();
        let mut text = if self.last_event {
            pieces
                .into_iter()
                .rfind(|piece| !piece.is_empty())
                .unwrap_or_default()
        } else {
            pieces.concat()
        };
        if (streamed || text.is_empty())
            && let Some(words) = events.iter().find_map(ResponseEvent::error)
        {
            let cause = format!("the agent reported an error: {}", quote(words));
            return Err(breakdown(BreakdownKind::Crashed, cause));
        }
        let mut is_filtered = false;
        if self.openai_chat {
            let reason = finish_reason(events);
            check_finish(reason.as_ref(), streamed && !done && found)?;
            is_filtered = reason.is_some_and(|reason| reason.ending == Ending::Filtered);
        }
        if is_filtered {
            // What came before the filter has reached the user, so it stays for the checks to read.
            text = format!("{text}\n\n{WITHHELD_REPLY}")
                .trim_start()
                .to_owned();
        } else if !found {
            return Err(self.no_reply(events));
        }
        let reported = events
            .iter()
            .rev()
            .filter_map(|event| event.json.as_ref())
            .find_map(|json| self.usage_in(json));
        Ok(AgentReply {
            text,
            usage: reported,
            report: self.report(events).map_err(unusable)?,
        })
    }

    fn report(&self, events: &[ResponseEvent]) -> Result<Report, String> {
        let mut steps = self.list_in(events, "steps", self.steps.as_ref());
        let mut contexts = self.list_in(events, "contexts", self.contexts.as_ref());
        // A response in a shape of the service's own may use these names for something else.
        if self.reply.is_some() {
            if self.steps.is_none() && Report::read(steps.clone(), Value::Null).is_err() {
                steps = Value::Null;
            }
            if self.contexts.is_none() && Report::read(Value::Null, contexts.clone()).is_err() {
                contexts = Value::Null;
            }
        }
        Report::read(steps, contexts)
    }

    /// The items at `path`, or else under `key`, in all the events. It is null if no event has any.
    fn list_in(&self, events: &[ResponseEvent], key: &str, path: Option<&JsonPath>) -> Value {
        let mut list: Option<Vec<Value>> = None;
        for json in events.iter().filter_map(|event| event.json.as_ref()) {
            let mut found = path.map_or_else(|| vec![&json[key]], |path| path.query(json).all());
            found.retain(|value| !value.is_null());
            if self.last_event && !found.is_empty() {
                list = None;
            }
            for value in found {
                let items = value
                    .as_array()
                    .map_or(std::slice::from_ref(value), Vec::as_slice);
                list.get_or_insert_default().extend_from_slice(items);
            }
        }
        list.into()
    }

    /// The counts in one event. OpenAI and Anthropic name the model beside them, not among them.
    fn usage_in(&self, json: &Value) -> Option<ReportedUsage> {
        let counts = match &self.usage {
            Some(path) => path.query(json).first()?,
            None => &json["usage"],
        };
        let mut reported = ReportedUsage::read(counts)?;
        if let Some(name) = counts["model"].as_str().or(json["model"].as_str()) {
            reported.set_model(name);
        }
        Some(reported)
    }

    pub fn conversation_id<'a>(&self, events: &'a [ResponseEvent]) -> Option<&'a Value> {
        let path = self.conversation_id.as_ref()?;
        events.iter().rev().find_map(|event| {
            path.query(event.json.as_ref()?)
                .first()
                .filter(|id| !id.is_null())
        })
    }

    /// The part of the reply that one event holds.
    fn piece(&self, event: &ResponseEvent) -> Option<String> {
        let text = |value: &Value| match value {
            Value::String(text) => Some(text.clone()),
            Value::Null => None,
            other => Some(other.to_string()),
        };
        match (&self.reply, &event.json) {
            (Some(path), json) => {
                let found: Vec<String> = path
                    .query(json.as_ref()?)
                    .into_iter()
                    .filter_map(text)
                    .collect();
                (!found.is_empty()).then(|| found.concat())
            }
            (None, Some(Value::Object(fields))) => fields.get("reply").and_then(text),
            (None, Some(Value::String(text))) => Some(text.clone()),
            (None, _) => Some(event.text.clone()),
        }
    }

    /// The path may be wrong as well as the agent, so this is no verdict.
    fn no_reply(&self, events: &[ResponseEvent]) -> EarlyEnd {
        let objects = events
            .iter()
            .filter_map(|event| event.json.as_ref()?.as_object());
        let keys: BTreeSet<&str> = objects
            .flat_map(|fields| fields.keys().map(String::as_str))
            .collect();
        let holds = match Vec::from_iter(keys).join(", ") {
            keys if keys.is_empty() => "it holds no JSON object".to_owned(),
            keys => format!("its keys are {}", quote(&keys)),
        };
        let keys = if self.event.is_some() {
            "`reply` and `event`"
        } else {
            "`reply`"
        };
        unusable(format!(
            "there is no reply in the agent's response ({holds}): set {keys} to where it is"
        ))
    }
}

/// The last reason that an OpenAI-style response gives for its end.
fn finish_reason(events: &[ResponseEvent]) -> Option<StopReason> {
    let bodies = events.iter().rev().filter_map(|event| event.json.as_ref());
    bodies
        .map(|json| StopReason::read(&json["choices"][0]["finish_reason"]))
        .find(|reason| !reason.word.is_empty())
}

/// Fails unless an OpenAI-style response says that its reply is whole, or that a filter stopped it.
fn check_finish(reason: Option<&StopReason>, needs_reason: bool) -> Result<(), EarlyEnd> {
    let cut_off = |cause: &str| Err(breakdown(BreakdownKind::CutOff, cause));
    let Some(reason) = reason else {
        if needs_reason {
            return cut_off("the agent's stream ended before its reply did");
        }
        return Ok(());
    };
    let stopped = format!("its `finish_reason` is `{}`", quote(&reason.word));
    match reason.ending {
        Ending::Finished if reason.asks_for_tool() => Err(unusable(
            "the service asks its caller to run a tool: test it as a `model` agent with `base_url`",
        )),
        Ending::Finished | Ending::Filtered => Ok(()),
        Ending::CutOff => cut_off("the agent's reply was cut off at its token limit"),
        Ending::MalformedCall => Err(breakdown(
            BreakdownKind::Crashed,
            format!("the agent's model wrote a malformed tool call: {stopped}"),
        )),
        Ending::ServerFailed | Ending::Refused | Ending::AccountBlocked => Err(outage(format!(
            "the service did not finish its reply: {stopped}"
        ))),
        Ending::Unknown => Err(outage(format!(
            "the service's reply may not be whole: {stopped}, which Callsheet does not know"
        ))),
    }
}

/// A service's words, made fit for one line of a message.
pub(super) fn quote(words: &str) -> String {
    let hidden = hide_in_message(words);
    shortened(
        &hidden.split_whitespace().collect::<Vec<_>>().join(" "),
        240,
    )
}
