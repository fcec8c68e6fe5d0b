//! Reads the responses to calls that another program made, such as an agent with a client of its own.

use std::time::Duration;

use callsheet_core::model::Provider;
use callsheet_core::model_usage::ModelUsage;
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::error::{ModelError, evidence, explain};
use crate::failure::{Failure, FailureKind};
use crate::message::{calls_in, text_of};
use crate::protocol::{self, Dialect};
use crate::reply::Reply;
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
    let dialect = Dialect {
        protocol: protocol::of(provider),
        is_responses: wire == Wire::Responses,
    };
    let response = dialect.read_response(body);
    let named = response.model.as_deref().unwrap_or(model);
    let tokens = response.tokens;
    let mut usage = one_call(named, tokens.usage(), tokens.cached, body);
    usage.set_asked(None, model);
    let parts = response.parts.as_deref().unwrap_or_default();
    let text = text_of(parts);
    let mut failure = None;
    if text.is_empty() && calls_in(parts).next().is_none() {
        let reply = response.into_reply(body, model, Duration::ZERO);
        let failed = reply.and_then(Reply::unless_filtered).err();
        failure = failed.and_then(|failure| blame(&failure, host));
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
    let is_bad_request = failure.kind == FailureKind::Refused && failure.status.is_some();
    match explain(failure, "the model", host, None) {
        ModelError::ContextFull(_) | ModelError::Malformed(_) | ModelError::TooLarge(_) => None,
        _ if is_bad_request => None,
        ModelError::Permanent(_) => Some(ModelError::Permanent(match failure.kind {
            FailureKind::Key => format!("{host} refused the key{why}"),
            FailureKind::Quota => format!("the quota at {host} is spent{why}"),
            _ => format!("{host} will not serve the agent as it is set up{why}"),
        })),
        filtered @ ModelError::Filtered(_) => Some(filtered),
        _ => Some(ModelError::Outage(format!("{host} gave no reply{why}"))),
    }
}
