//! What the model proxy's view of a turn adds to the trial: its tokens, and who is to blame for a failure.

use callsheet_core::model_usage::ModelUsage;
use callsheet_core::trace::{Breakdown, BreakdownKind, WITHHELD_REPLY};
use callsheet_models::ModelError;

use super::dialogue::Dialogue;
use super::early_end::{EarlyEnd, outage, permanent};
use super::reply::AgentReply;
use crate::interruption::Interruption;
use crate::proxy::{STAND_IN_START, TurnTraffic, Watch};

/// How SDKs and HTTP clients word the refusal of a key, in lower case.
const KEY_REFUSALS: [&str; 11] = [
    "authenticationerror",
    "authentication_error",
    "api key not valid",
    "incorrect api key",
    "invalid api key",
    "invalid_api_key",
    "invalid x-api-key",
    "401 client error",
    "401 unauthorized",
    "error 401",
    "error: 401",
];

/// How SDKs say that they have no key, in lower case. They then send nothing for the proxy to see.
const MISSING_KEYS: [&str; 8] = [
    "missing credentials. please pass",
    "api_key client option must be set",
    "could not resolve authentication method",
    "_api_key environment variable is missing",
    "_api_key` environment variable or pass it",
    "no api key was provided",
    "missing key inputs argument",
    "ai_loadapikeyerror",
];

/// Records the tokens of the turn that has just ended. If a failure of the model's provider explains how
/// it ended, that takes the place of `ended`.
pub(super) fn settle(
    watch: &Watch,
    dialogue: &mut Dialogue,
    mut ended: Result<AgentReply, EarlyEnd>,
) -> Result<AgentReply, EarlyEnd> {
    let traffic = watch.take_traffic();
    dialogue.add_seconds(traffic.saved_seconds);
    count_tokens(&traffic, dialogue, ended.as_mut().ok());
    if watch.stop_cause().is_some() {
        return ended;
    }
    match providers_failure(&traffic, ended.as_ref().err()) {
        Some(ModelError::Filtered(cause)) => {
            dialogue.log += &format!("{cause}\n");
            // An agent may have words of its own for a user whose request was filtered.
            let own_reply = ended.ok().filter(|reply| !reply.text.trim().is_empty());
            Ok(own_reply.unwrap_or_else(|| AgentReply::of_text(WITHHELD_REPLY.into())))
        }
        Some(failure) => {
            let cause = format!("the agent's model provider failed: {failure}");
            Err(match failure {
                ModelError::Permanent(_) => permanent(cause),
                _ => outage(cause),
            })
        }
        None if !watch.stand_ins.is_empty() && shows_refused_key(&ended) => {
            Err(went_round(&watch.stand_ins))
        }
        None => match failure_text(&ended) {
            Some(cause) if has_any(cause, &MISSING_KEYS) => Err(permanent(format!(
                "the agent has no API key, so set the variable that it usually reads ({cause})"
            ))),
            _ => ended,
        },
    }
}

/// The proxy's count includes guardrails and sub-agents, so it takes the place of the agent's own.
/// But an agent that reports more has called a model where the proxy could not count.
fn count_tokens(traffic: &TurnTraffic, dialogue: &mut Dialogue, reply: Option<&mut AgentReply>) {
    for model in &traffic.unfinished_streams {
        dialogue.add_model_usage(&ModelUsage::uncounted(model));
    }
    let counted = traffic.usage();
    if let Some(reply) = reply
        && let Some(reported) = &mut reply.usage
    {
        let is_more = traffic.counted_part().total() < reported.usage.total();
        if is_more || counted.is_none() {
            // A report of no more than was counted lacks the calls that had no count.
            if !is_more && !traffic.model_usage.is_empty() {
                reported.model_usage.uncounted_calls = 1;
            }
            return;
        }
        reply.usage = None;
    }
    dialogue.set_usage(counted);
    for usage in &traffic.model_usage {
        dialogue.add_model_usage(usage);
    }
}

fn providers_failure<'a>(
    traffic: &'a TurnTraffic,
    end: Option<&EarlyEnd>,
) -> Option<&'a ModelError> {
    match end {
        // An apology for a failed model says nothing about the agent, but a fallback that works does.
        None => traffic
            .lasting_failure()
            .filter(|_| traffic.ended_in_failure),
        Some(EarlyEnd::Breakdown(breakdown)) => match breakdown.kind {
            // The time may have gone on waiting to try again.
            BreakdownKind::Hung => {
                let failure = traffic.any_failure.as_ref();
                failure.filter(|failure| !matches!(failure, ModelError::Filtered(_)))
            }
            BreakdownKind::Crashed => traffic.lasting_failure(),
            _ => None,
        },
        // The proxy knows more about an outage than the agent's own report of it does.
        Some(EarlyEnd::Interruption(Interruption::Outage(_) | Interruption::Unusable(_))) => {
            traffic.lasting_failure()
        }
        Some(_) => None,
    }
}

/// What was said of a turn that ended in a breakdown, an outage or an unusable reply.
fn failure_text(ended: &Result<AgentReply, EarlyEnd>) -> Option<&str> {
    match ended {
        Err(EarlyEnd::Breakdown(Breakdown { message, .. })) => Some(message),
        Err(EarlyEnd::Interruption(
            Interruption::Outage(cause) | Interruption::Unusable(cause),
        )) => Some(cause),
        _ => None,
    }
}

fn shows_refused_key(ended: &Result<AgentReply, EarlyEnd>) -> bool {
    let cause = match ended {
        // A reply may rightly be about keys, but not about the stand-in, whose start a refusal quotes.
        Ok(reply) if reply.text.contains(STAND_IN_START) => &reply.text,
        _ => failure_text(ended).unwrap_or_default(),
    };
    // The OpenAI Agents SDK logs that it could not upload its traces, and goes on.
    !has_any(cause, &["[non-fatal]"]) && has_any(cause, &KEY_REFUSALS)
}

fn has_any(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// A key was refused, and not by any server behind the proxy.
fn went_round(stand_ins: &[&str]) -> EarlyEnd {
    let variables = stand_ins.join(", ");
    permanent(format!(
        "a request of the agent's went round the model proxy, and its key was refused, as the agent has only a stand-in for {variables}. Have it take its base URL from the SDK's usual variable, or name its own in the agent's file, as `model_proxy: {{variables: [NAME]}}`. To let it go round, unseen, put `model_proxy: {{real_keys: [{variables}]}}` there"
    ))
}
