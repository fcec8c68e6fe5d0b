//! Works out why one attempt failed.
//!
//! The status alone cannot tell: a spent quota and a brief rate limit are both 429, and a model's malformed
//! tool call may be a 400, a 424 or a 500. So the body is searched for the phrases that providers use.

use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::network::{certificate_advice, error_message, root_cause};
use crate::retry_after::requested_wait;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FailureKind {
    /// The HTTP client could not be built, which means that the system has no certificates.
    TlsSetup,
    /// The server's certificate is not trusted.
    Certificate,
    /// The `token_command` gave no token.
    TokenCommand,
    /// The provider has limited or disabled the account.
    AccountBlocked,
    /// The server wants a header that was not sent.
    MissingHeader,
    /// The model is served, or takes tools, only through the Responses API.
    WantsResponses,
    /// The provider refuses the tools: their number, or the name or schema of one.
    Tools,
    /// The model stopped for a reason that may mean that its reply is not whole.
    UnknownStop,
    /// The key is missing, wrong, or may not use this model.
    Key,
    /// The account's credit or its allowance for the day is spent.
    Quota,
    /// The server has no such model or route.
    NotFound,
    /// The model does not support a setting, or tools.
    Unsupported,
    Redirect,
    /// The conversation is longer than the model's context.
    ContextFull,
    /// The model wrote a tool call that the provider could not parse.
    MalformedCall,
    /// The response, or the reply in it, is over its limit.
    TooLarge,
    /// A content filter withheld the reply.
    Filtered,
    /// This one request was refused, for some other reason.
    Refused,
    RateLimit,
    /// The server failed, or sent something that is no reply.
    Server,
    Timeout,
    /// No connection could be made.
    Connect,
}

/// One failed attempt at a request.
#[derive(Debug, Clone)]
pub(crate) struct Failure {
    pub kind: FailureKind,
    /// The HTTP status, if the server sent one for an error.
    pub status: Option<u16>,
    /// The server's words. They may repeat a secret, so only `error::explain` may show them.
    pub detail: String,
    /// The wait that the server asked for.
    pub retry_after: Option<Duration>,
}

// These are codes and phrases as the providers send them, in lower case.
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
    "specified workspace api usage limits",
    "enforced_spend_limit_reached",
    "prepayment credits are depleted",
    "billing_not_active",
    "credit_balance_exhausted",
    "spend_limit_exceeded",
    "usage_limit_reached",
    "spending cap",
    "spending limit",
    "insufficient balance",
    "insufficient credits",
    "key limit exceeded",       // OpenRouter
    "budget_exceeded",          // LiteLLM
    "budget has been exceeded", // LiteLLM
];
const DAILY_LIMIT: &[&str] = &["perday", "per day", "per-day", "per month", "limit: 0,"];
const WANTS_RESPONSES: &[&str] = &[
    "use /v1/responses",
    "only supported in v1/responses",
    "use the responses api",
    "chatcompletion operation does not work", // Azure
];
const BAD_TOOLS: &[&str] = &[
    "invalid 'tools",
    "invalid schema for function",
    "invalid_function_parameters",
    "input_schema",
    "function_declarations",
    "function declarations",
    "toolconfig.tools",
];
const MISSING_HEADER: &[&str] = &[
    "is required when authenticating",
    "header is required",
    "missing required header",
];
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
    "exceeds the model limit",
    "exceed the model limit",
    "integer_below_min_value",
    "are not supported for",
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
const FILTERED: &[&str] = &[
    "content_filter",
    "_policy_violation",
    "bio_policy",
    "cyber_policy",
    "was flagged",
];

impl Failure {
    pub fn new(kind: FailureKind, detail: impl Into<String>) -> Self {
        Self {
            kind,
            status: None,
            detail: detail.into(),
            retry_after: None,
        }
    }

    pub fn too_large(what: &str, max_bytes: usize) -> Self {
        Self::new(
            FailureKind::TooLarge,
            format!("a {what} of more than {} MB", max_bytes >> 20),
        )
    }

    /// Explains a 200 that holds no message. Gateways report their provider's errors this way.
    pub fn of_body_without_reply(body: &Value) -> Self {
        if let Some(reason) = body["promptFeedback"]["blockReason"].as_str() {
            return Self::new(FailureKind::Filtered, reason);
        }
        for error in [&body["error"], &body["choices"][0]["error"]] {
            if !error.is_null() {
                let status = match error["code"].as_u64() {
                    Some(code @ 400..600) => code as u16,
                    // The Responses API gives a word and no number.
                    _ if contains_any(&error["code"].to_string(), FILTERED) => 400,
                    _ if error["code"] == "invalid_prompt" => 400,
                    _ => 502,
                };
                return Self::of_response(status, &HeaderMap::new(), &error.to_string());
            }
        }
        Self::new(FailureKind::Server, "the response holds no finished reply")
    }

    /// Explains a response whose status is not one of success.
    pub fn of_response(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        Self {
            kind: classify(status, &body.to_lowercase()),
            status: Some(status),
            detail: error_message(&json).unwrap_or_default().to_owned(),
            retry_after: requested_wait(headers, &json),
        }
    }

    /// Returns the most tokens that the model can write, if the request was refused for allowing more.
    pub fn stated_max_tokens(&self) -> Option<u32> {
        // Bedrock says "the model limit of 4096", and Anthropic "max_tokens: 16384 > 8192".
        let (_, rest) = match self.detail.split_once("model limit of ") {
            Some(found) => found,
            None => self.detail.strip_prefix("max_tokens: ")?.split_once("> ")?,
        };
        let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        digits.parse().ok().filter(|limit| *limit > 0)
    }

    /// Whether the same question might be accepted without one of the request's optional fields.
    pub fn may_be_about_a_field(&self) -> bool {
        matches!(self.kind, FailureKind::Refused | FailureKind::Unsupported)
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let cause = root_cause(&error);
        let kind = if error.is_connect() && certificate_advice(&cause).is_some() {
            FailureKind::Certificate
        } else if error.is_connect() {
            FailureKind::Connect
        } else if error.is_timeout() {
            FailureKind::Timeout
        } else {
            FailureKind::Server
        };
        Self::new(kind, cause)
    }
}

fn contains_any(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// `body` must be in lower case.
fn classify(status: u16, body: &str) -> FailureKind {
    let says = |phrases: &[&str]| contains_any(body, phrases);
    match status {
        300..400 => FailureKind::Redirect,
        // This comes first, as these bodies quote the model's output, which may hold any of the other phrases.
        _ if says(MALFORMED) => FailureKind::MalformedCall,
        402 => FailureKind::Quota,
        _ if says(SPENT_QUOTA) => FailureKind::Quota,
        // The request is larger than the account's allowance for a whole minute, so waiting cannot help.
        429 if says(&["request too large"]) => FailureKind::Refused,
        429 if says(DAILY_LIMIT) => FailureKind::Quota,
        429 => FailureKind::RateLimit,
        400 | 403 if says(FILTERED) => FailureKind::Filtered,
        401 | 403 => FailureKind::Key,
        400 | 404 if says(WANTS_RESPONSES) => FailureKind::WantsResponses,
        404 | 405 => FailureKind::NotFound,
        // 500 is left out, since llama.cpp sends it when other requests have filled a context that they share.
        400 | 413 | 422 if says(CONTEXT_FULL) => FailureKind::ContextFull,
        400 if says(BAD_KEY) => FailureKind::Key,
        400 if says(UNKNOWN_MODEL) => FailureKind::NotFound,
        400 if says(UNSUPPORTED) => FailureKind::Unsupported,
        400 | 422 if says(BAD_TOOLS) => FailureKind::Tools,
        400 if says(MISSING_HEADER) => FailureKind::MissingHeader,
        408 | 409 | 424 | 425 | 500.. => FailureKind::Server,
        _ => FailureKind::Refused,
    }
}
