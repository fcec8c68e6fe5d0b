//! What callers and users are told when a call fails for good.

use crate::failure::{Failure, FailureKind};
use crate::network::certificate_advice;
use callsheet_files::redact::hide_in_message;

/// At most this much of a server's message is quoted.
const MAX_QUOTE_CHARS: usize = 240;

/// Why a call got no reply, after any retries.
///
/// Messages hold no key, header, URL credentials or request, so they are safe to store and print.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    /// No call can succeed (a bad key, a spent quota, an unknown model): the run should stop.
    #[error("{0}")]
    Permanent(String),
    /// The retries are used up, or this one request was refused.
    #[error("{0}")]
    Outage(String),
    /// No connection could be made, even after retries.
    #[error("{0}")]
    Unreachable(String),
    /// The conversation is longer than the model can take.
    #[error("{0}")]
    ContextFull(String),
    /// The model wrote a tool call that its provider could not parse: the agent's mistake.
    #[error("{0}")]
    Malformed(String),
    /// A content filter refused the request or withheld the reply, as it will each time.
    #[error("{0}")]
    Filtered(String),
    /// The reply is larger than Callsheet accepts.
    #[error("{0}")]
    TooLarge(String),
}

/// Words the last failure of a call to the model `name`, with what the user can do about it.
/// `key_source` says where the key came from, if one was sent.
pub(crate) fn explain(
    failure: &Failure,
    name: &str,
    host: &str,
    key_source: Option<&str>,
) -> ModelError {
    use ModelError::{ContextFull, Filtered, Malformed, Outage, Permanent, TooLarge, Unreachable};
    let why = evidence(failure);
    let wait = match failure.retry_after {
        Some(wait) => format!(" and asks for a wait of {} s", wait.as_secs()),
        None => String::new(),
    };
    match failure.kind {
        FailureKind::TlsSetup => Permanent(format!(
            "cannot set up HTTPS{why}: install the system's CA certificates, or name a file of them in SSL_CERT_FILE"
        )),
        FailureKind::Certificate => Permanent(format!(
            "the certificate of {host} is not trusted{why}: {}",
            certificate_advice(&failure.detail).unwrap_or_default()
        )),
        FailureKind::TokenCommand => Permanent(format!(
            "`token_command` gave no token{why}: try it in a terminal, and sign in if it asks"
        )),
        FailureKind::AccountBlocked => Permanent(format!(
            "{host} has limited or disabled the account{why}: ask the provider, or use another key"
        )),
        FailureKind::MissingHeader => Permanent(format!(
            "{host} wants another header{why}: add it to the model's `headers`"
        )),
        FailureKind::WantsResponses => Permanent(format!(
            "{name} must be called through the Responses API{why}: set `api: responses`"
        )),
        FailureKind::Tools => Permanent(format!(
            "{host} refuses the tools{why}: change them, and check the suite for others that it would refuse"
        )),
        FailureKind::UnknownStop => Outage(format!(
            "{name} gave no reply that is known to be whole{why}"
        )),
        FailureKind::Key => Permanent(match key_source {
            Some(source) => {
                format!("{host} refused the key{why}: check {source}, and that it may use {name}")
            }
            None => {
                format!("{host} wants a key{why}: set `api_key_env` to the variable that holds it")
            }
        }),
        FailureKind::Quota => Permanent(format!(
            "the quota at {host} is spent{why}: add credit, or wait until it renews"
        )),
        FailureKind::NotFound => Permanent(format!(
            "{host} has no model {name}{why}: check `name` and `base_url`"
        )),
        FailureKind::Unsupported if failure.detail.contains("temperature") => Permanent(format!(
            "{name} cannot be called this way{why}: remove `temperature` from its settings"
        )),
        FailureKind::Unsupported => Permanent(format!(
            "{name} cannot be called this way{why}: change the model's settings"
        )),
        FailureKind::Redirect => Permanent(format!(
            "{host} sent a redirect, which is never followed: set `base_url` to the final address"
        )),
        FailureKind::ContextFull => {
            ContextFull(format!("the conversation is too long for {name}{why}"))
        }
        FailureKind::MalformedCall => Malformed(format!(
            "{name} wrote a tool call that could not be parsed{why}"
        )),
        FailureKind::TooLarge => TooLarge(format!(
            "{name} sent {}: set or lower its `max_tokens`",
            failure.detail
        )),
        FailureKind::Filtered => Filtered(format!(
            "a content filter at {host} withheld the reply{why}"
        )),
        FailureKind::Refused => Outage(format!("{host} refused the request{why}")),
        FailureKind::RateLimit => Outage(format!(
            "{host} is limiting requests{wait}{why}: set or lower `requests_per_minute`"
        )),
        FailureKind::Server => Outage(format!("{host} is failing{wait}{why}: try again later")),
        FailureKind::Timeout => Outage(format!(
            "{host} did not answer in time: try again, or raise `timeout_seconds`"
        )),
        FailureKind::Connect => Unreachable(format!(
            "cannot connect to {host}{why}: check the address, and that the server is up"
        )),
    }
}

/// Returns the status and the server's own words, in brackets.
pub(crate) fn evidence(failure: &Failure) -> String {
    // A refusal of a key often shows part of it, which no search for the whole key would find.
    let about_key = failure.kind == FailureKind::Key && failure.status != Some(403);
    let words = if about_key {
        String::new()
    } else {
        quote(&failure.detail)
    };
    match (failure.status, words.is_empty()) {
        (Some(status), false) => format!(" (HTTP {status}: {words})"),
        (Some(status), true) => format!(" (HTTP {status})"),
        (None, false) => format!(" ({words})"),
        (None, true) => String::new(),
    }
}

/// Makes one short line of a server's message, without secrets or control characters.
fn quote(detail: &str) -> String {
    let hidden = hide_in_message(detail);
    // Validation errors go on to dump the request, as JSON or a Python dict.
    let prose = hidden.split('{').next().unwrap_or_default();
    let words: Vec<&str> = prose
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|w| !w.is_empty())
        .collect();
    let line = words.join(" ");
    match line.char_indices().nth(MAX_QUOTE_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.trim_end_matches(['.', ':', '[', ' ']).to_owned(),
    }
}
