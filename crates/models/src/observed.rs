//! Reads the responses to calls that another program made, such as an agent with a client of its own.

use std::time::Duration;

use callsheet_core::chat::{ChatMessage, ReportedUsage};
use callsheet_core::model::Provider;
use callsheet_core::model_usage::{ModelRole, ModelUsage};
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::error::{ModelError, evidence};
use crate::failure::{Failure, FailureKind};
use crate::message::{calls_in, text_of};
use crate::protocol;
use crate::usage::one_call;

/// The format of a model's API.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wire {
    Chat,
    Responses,
    Anthropic,
    Gemini,
}

/// What one response says.
pub struct Observed {
    pub text: String,
    /// Its counts are 0 if the provider reported none.
    pub usage: ModelUsage,
    /// Set if the response is empty, and its stop reason says why.
    pub failure: Option<ModelError>,
}

/// Reads the whole body of a successful response from `host`, to a request for `model`.
pub fn read_response(wire: Wire, body: &Value, model: &str, host: &str) -> Observed {
    let provider = match wire {
        Wire::Chat | Wire::Responses => Provider::OpenAi,
        Wire::Anthropic => Provider::Anthropic,
        Wire::Gemini => Provider::Gemini,
    };
    let response = protocol::of(provider).read_response(body);
    let named = response.model.as_deref().unwrap_or(model);
    let tokens = response.tokens;
    let mut usage = one_call(ModelRole::Agent, named, tokens.usage(), tokens.cached);
    if wire == Wire::Responses {
        if let Some(mut reported) = ReportedUsage::read(&body["usage"]) {
            reported.set_model(named);
            usage = reported.model_usage;
        }
        let items = body["output"].as_array().into_iter().flatten();
        let messages = items.filter_map(|item| ChatMessage::from_any_format(item.clone(), "user"));
        return Observed {
            text: messages.map(|message| message.text).collect(),
            usage,
            failure: None,
        };
    }
    let parts = response.parts.as_deref().unwrap_or_default();
    let text = text_of(parts);
    let mut failure = None;
    if text.is_empty() && calls_in(parts).next().is_none() {
        let reply = response.into_reply(body, model, Duration::ZERO);
        failure = reply.err().and_then(|failure| blame(&failure, host));
    }
    Observed {
        text,
        usage,
        failure,
    }
}

/// Explains an error that `host` sent. Returns `None` if the caller is to blame, and not the provider.
pub fn failure(status: u16, body: &str, host: &str) -> Option<ModelError> {
    blame(&Failure::of_response(status, &HeaderMap::new(), body), host)
}

/// The advice that goes with Callsheet's own calls names settings that another program does not have.
fn blame(failure: &Failure, host: &str) -> Option<ModelError> {
    let why = evidence(failure);
    Some(match failure.kind {
        FailureKind::ContextFull | FailureKind::MalformedCall | FailureKind::TooLarge => {
            return None;
        }
        FailureKind::Refused if failure.status.is_some() => return None,
        FailureKind::Key => ModelError::Permanent(format!("{host} refused the key{why}")),
        FailureKind::Quota => ModelError::Permanent(format!("the quota at {host} is spent{why}")),
        FailureKind::NotFound | FailureKind::Unsupported => {
            ModelError::Permanent(format!("{host} refused the model or its settings{why}"))
        }
        _ => ModelError::Outage(format!("{host} gave no reply{why}")),
    })
}
