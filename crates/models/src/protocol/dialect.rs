//! Chooses between a provider's usual API and the Responses API.

use callsheet_core::model::{Api, ModelSpec, Provider};
use serde_json::Value;

use super::interface::{ChatRequest, Protocol, Route};
use super::responses;
use crate::reply::Response;

/// The fields of Chat Completions that the Responses API has no place for.
const CHAT_ONLY_FIELDS: [&str; 12] = [
    "seed",
    "stop",
    "n",
    "frequency_penalty",
    "presence_penalty",
    "logit_bias",
    "logprobs",
    "response_format",
    "prediction",
    "max_tokens",
    "max_completion_tokens",
    "web_search_options",
];

/// A provider, and which of its APIs a request is for.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    pub protocol: &'static dyn Protocol,
    pub is_responses: bool,
}

impl Dialect {
    pub fn route<'a>(self, spec: &ModelSpec, base_path: &'a str) -> Route<'a> {
        if self.is_responses
            && let Some(route) = self.protocol.responses_route(spec, base_path)
        {
            return route;
        }
        self.protocol.route(spec, base_path)
    }

    pub fn request_body(self, request: &ChatRequest) -> String {
        if self.is_responses {
            responses::request_body(request)
        } else {
            self.protocol.request_body(request)
        }
    }

    pub fn read_response(self, body: &Value) -> Response {
        if self.is_responses {
            responses::read_response(body)
        } else {
            self.protocol.read_response(body)
        }
    }
}

/// Whether a model's first request goes to the Responses API.
///
/// OpenAI's current models take tools only there, while many compatible servers do not have it.
pub(crate) fn starts_with_responses(spec: &ModelSpec, base_path: &str, is_own_host: bool) -> bool {
    if let Some(api) = spec.api {
        return api == Api::Responses;
    }
    if base_path.trim_end_matches('/').ends_with("/responses") {
        return may_use_responses(spec);
    }
    let needs_chat = CHAT_ONLY_FIELDS
        .iter()
        .any(|field| spec.extra.contains_key(*field));
    spec.provider == Provider::OpenAi && is_own_host && !needs_chat
}

/// Whether the provider has the Responses API, and the settings do not rule it out.
pub(crate) fn may_use_responses(spec: &ModelSpec) -> bool {
    matches!(spec.provider, Provider::OpenAi | Provider::Azure) && spec.api != Some(Api::Chat)
}
