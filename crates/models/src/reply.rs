//! What the model answered, whichever provider carried it.

use std::time::Duration;

use callsheet_core::model_usage::{ModelRole, ModelUsage};
use callsheet_core::trace::Usage;
use serde_json::Value;

use crate::failure::{Failure, FailureKind};
use crate::message::{Part, ToolRequest, calls_in, text_of};
use crate::stop_reason::{Ending, StopReason};
use crate::usage::{CachedTokens, TokenCounts, one_call};

/// The most that a reply may hold in its text and the arguments of its calls, as with other kinds of agent.
const MAX_REPLY_BYTES: usize = 4 << 20;

/// One message from a model.
#[derive(Debug, Clone)]
pub struct Reply {
    /// The text as the model wrote it. Reasoning tags such as `<think>` are left for the caller to deal with.
    pub text: String,
    pub calls: Vec<ToolRequest>,
    /// The tokens used, cached and reasoning tokens included. It is `None` if the provider reported nothing.
    pub usage: Option<Usage>,
    pub cached_tokens: CachedTokens,
    /// The model that answered, as the provider names it, or else the name that was asked for.
    pub model: String,
    /// Whether the reply reached the token limit.
    pub cut_off: bool,
    /// That limit, if the settings gave none and Callsheet chose it.
    pub cut_off_at_default: Option<u32>,
    /// The provider's word for the content filter that stopped the reply, if one did. The text is then
    /// what came before it, or the provider's notice, and there are no calls.
    pub filtered_by: Option<String>,
    /// The time that the successful attempt took, without earlier attempts and waits.
    pub latency: Duration,
    /// The whole message, to hand back in the next request.
    pub(crate) parts: Vec<Part>,
    /// The call, with all that decides its price.
    pub(crate) billed: ModelUsage,
}

impl Reply {
    /// This one call as an entry of a trial's usage. Counts that the provider did not report are 0.
    pub fn model_usage(&self, role: ModelRole) -> ModelUsage {
        ModelUsage {
            role,
            ..self.billed.clone()
        }
    }

    /// Fails if a content filter stopped the reply.
    pub(crate) fn unless_filtered(self) -> Result<Self, Failure> {
        match self.filtered_by {
            Some(word) => Err(Failure::new(FailureKind::Filtered, word)),
            None => Ok(self),
        }
    }
}

/// What a protocol finds in the body of a successful response, which may still hold no usable reply.
pub(crate) struct Response {
    /// The assistant's message, or `None` if there is none that can be read.
    pub parts: Option<Vec<Part>>,
    pub stop_reason: StopReason,
    pub tokens: TokenCounts,
    pub model: Option<String>,
}

impl Response {
    /// Decides whether this is a reply or a failure. `body` is what it was read from.
    pub fn into_reply(
        self,
        body: &Value,
        asked_model: &str,
        latency: Duration,
    ) -> Result<Reply, Failure> {
        let StopReason { word, ending } = self.stop_reason;
        let stopped = |kind| Err(Failure::new(kind, format!("it stopped with `{word}`")));
        let mut parts = match (ending, self.parts) {
            (Ending::MalformedCall, _) => return stopped(FailureKind::MalformedCall),
            (Ending::Refused, _) => return stopped(FailureKind::Refused),
            (Ending::AccountBlocked, _) => return stopped(FailureKind::AccountBlocked),
            (Ending::Filtered, parts) => parts.unwrap_or_default(),
            (Ending::ServerFailed, _) | (_, None) => {
                return Err(Failure::of_body_without_reply(body));
            }
            (Ending::Unknown, _) => return stopped(FailureKind::UnknownStop),
            (Ending::Finished | Ending::CutOff, Some(parts)) => parts,
        };
        if ending == Ending::Filtered {
            parts.retain(|part| !matches!(part, Part::Call { .. }));
        }
        let text = text_of(&parts);
        let calls: Vec<ToolRequest> = calls_in(&parts).cloned().collect();
        // Silence is the model's own only if the provider says that it finished.
        if word.is_empty() && text.is_empty() && calls.is_empty() {
            return Err(Failure::of_body_without_reply(body));
        }
        let argument_bytes: usize = calls.iter().map(|call| call.args.to_string().len()).sum();
        if text.len() + argument_bytes > MAX_REPLY_BYTES {
            return Err(Failure::too_large("reply", MAX_REPLY_BYTES));
        }
        let model = self.model.unwrap_or_else(|| asked_model.to_owned());
        Ok(Reply {
            billed: one_call(&model, self.tokens.usage(), self.tokens.cached, body),
            text,
            calls,
            usage: self.tokens.usage(),
            cached_tokens: self.tokens.cached,
            model,
            cut_off: ending == Ending::CutOff,
            cut_off_at_default: None,
            filtered_by: (ending == Ending::Filtered).then_some(word),
            latency,
            parts,
        })
    }
}
