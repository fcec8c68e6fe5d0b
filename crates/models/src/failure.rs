//! Why one attempt failed. Statuses alone cannot tell: a spent quota and a passing rate limit are
//! both 429, and a model's malformed call may be a 400, a 424 or a 500.

use std::time::Duration;

use genai::webc;
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::retry;
use crate::network::{error_message, root_cause};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Setup,
    Key,
    Quota,
    NotFound,
    Unsupported,
    Redirect,
    ContextFull,
    Malformed,
    Filtered,
    Refused,
    RateLimit,
    Server,
    Timeout,
    Connect,
}

#[derive(Debug, Clone)]
pub(super) struct Failure {
    pub kind: Kind,
    pub status: Option<u16>,
    /// The server's words, which may repeat a secret: `error::explain` cleans them.
    pub detail: String,
    pub retry_after: Option<Duration>,
}

// Lower-case codes and phrases, as the providers send them.
const MALFORMED: &[&str] = &[
    "tool_use_failed",                           // Groq
    "output_parse_failed",                       // Groq
    "error parsing tool call",                   // Ollama
    "xml syntax error",                          // Ollama, with Qwen's XML calls
    "failed to parse tool call",                 // llama.cpp
    "failed to parse input at pos",              // llama.cpp
    "model produced output that does not match", // llama.cpp
    "model produced invalid sequence",           // Bedrock's ModelErrorException
];
const SPENT_QUOTA: &[&str] = &[
    "insufficient_quota",
    "billing_hard_limit",
    "credit balance is too low",
    "specified api usage limits",
];
const DAILY_LIMIT: &[&str] = &["perday", "per day", "per-day"];
const BAD_KEY: &[&str] = &[
    "api_key_invalid",
    "api key not valid",
    "api key expired",
    "incorrect api key",
];
const UNKNOWN_MODEL: &[&str] = &[
    "model_not_found",
    "model_decommissioned",
    "unknown_model",
    "invalid model",
    "not a valid model",
    "model not exist",
    "model identifier is invalid",
];
const UNSUPPORTED: &[&str] = &[
    "unsupported_parameter",
    "unsupported_value",
    "unknown_parameter",
    "unrecognized request argument",
    "extra inputs are not permitted",
    "is deprecated for this model",
    "maximum allowed number of output tokens",
    "does not support tools",
    "doesn't support tool use",
    "enable-auto-tool-choice",
    "on-demand throughput",
    "location is not supported",
    "missing a thought_signature",
];
const CONTEXT_FULL: &[&str] = &[
    "context_length_exceeded",
    "context length",
    "context size",
    "context window",
    "context limit",
    "prompt is too long",
    "input is too long",
    "too many input tokens",
    "exceeds the maximum number of tokens",
];
const FILTERED: &[&str] = &["content_filter", "content_policy_violation", "was flagged"];

impl Failure {
    pub fn new(kind: Kind, detail: impl Into<String>) -> Self {
        Self {
            kind,
            status: None,
            detail: detail.into(),
            retry_after: None,
        }
    }

    pub fn caused(kind: Kind, error: &dyn std::error::Error) -> Self {
        Self::new(kind, root_cause(error))
    }

    pub fn of_call(error: genai::Error) -> Self {
        let genai::Error::WebModelCall { webc_error, .. } = error else {
            return Self::new(
                Kind::Refused,
                "the conversation cannot be put in this provider's format",
            );
        };
        match webc_error {
            webc::Error::ResponseFailedStatus {
                status,
                body,
                headers,
            } => Self::of_response(status.as_u16(), &headers, &body),
            webc::Error::Reqwest(error) => {
                let kind = match (error.is_connect(), error.is_timeout()) {
                    (true, _) => Kind::Connect,
                    (_, true) => Kind::Timeout,
                    _ => Kind::Server,
                };
                Self::caused(kind, &error.without_url())
            }
            _ => Self::new(
                Kind::Server,
                "the response is not JSON, so `base_url` may be wrong",
            ),
        }
    }

    /// A 200 that holds no message. Gateways report their provider's errors this way.
    pub fn of_body_without_reply(body: &Value) -> Self {
        if let Some(reason) = body["promptFeedback"]["blockReason"].as_str() {
            return Self::new(Kind::Filtered, reason);
        }
        match [&body["error"], &body["choices"][0]["error"]]
            .into_iter()
            .find(|error| !error.is_null())
        {
            Some(error) => {
                let status = error["code"]
                    .as_u64()
                    .filter(|code| (400..600).contains(code))
                    .unwrap_or(502);
                Self::of_response(status as u16, &HeaderMap::new(), &error.to_string())
            }
            None => Self::new(Kind::Server, "the response holds no finished reply"),
        }
    }

    fn of_response(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let retry_after = retry::requested_wait(headers, &json);
        let detail = error_message(&json).unwrap_or_default().to_owned();
        Self {
            kind: classify(status, &body.to_lowercase()),
            status: Some(status),
            detail,
            retry_after,
        }
    }

    /// Whether the same question might pass without one of the request's optional fields.
    pub fn may_be_about_a_field(&self) -> bool {
        matches!(self.kind, Kind::Refused | Kind::Unsupported)
    }
}

fn classify(status: u16, body: &str) -> Kind {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
    match status {
        300..400 => Kind::Redirect,
        // First, as these bodies quote the model's output, which may hold any of the other phrases.
        _ if says(MALFORMED) => Kind::Malformed,
        402 => Kind::Quota,
        _ if says(SPENT_QUOTA) => Kind::Quota,
        // Larger than the account's allowance for a whole minute: waiting cannot help.
        429 if says(&["request too large"]) => Kind::Refused,
        429 if says(DAILY_LIMIT) => Kind::Quota,
        429 => Kind::RateLimit,
        400 | 403 if says(FILTERED) => Kind::Filtered,
        401 | 403 => Kind::Key,
        404 | 405 => Kind::NotFound,
        // Not 500: llama.cpp sends that when other requests have filled a context that they share.
        400 | 413 | 422 if says(CONTEXT_FULL) => Kind::ContextFull,
        400 if says(BAD_KEY) => Kind::Key,
        400 if says(UNKNOWN_MODEL) => Kind::NotFound,
        400 if says(UNSUPPORTED) => Kind::Unsupported,
        408 | 409 | 424 | 425 | 500.. => Kind::Server,
        _ => Kind::Refused,
    }
}
