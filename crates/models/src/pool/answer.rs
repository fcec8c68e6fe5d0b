//! What a pool gives back for one request.

use callsheet_core::model::ModelSpec;
use callsheet_core::model_usage::{BATCH_TIER, ModelRole, ModelUsage};
use callsheet_core::trace::Usage;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::ModelError;
use crate::usage::{CachedTokens, one_call};

/// A request's answer, or the reason that it has none.
pub type Outcome = Result<Answer, Unanswered>;

/// A model's answer, as the journal stores it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The model that wrote it.
    pub model: String,
    /// The text as the model wrote it, with any reasoning tags.
    pub text: String,
    /// Whether the model stopped at its token limit.
    pub cut_off: bool,
    pub usage: Option<Usage>,
    /// The journal does not store these, so they are 0 in an answer from an earlier run.
    #[serde(skip)]
    pub cached_tokens: CachedTokens,
}

impl Answer {
    /// This result of a Batch for the model of `spec`, as an entry of a trial's usage.
    pub fn batch_usage(&self, role: ModelRole, spec: &ModelSpec) -> ModelUsage {
        let mut usage = ModelUsage {
            role,
            tier: Some(BATCH_TIER.into()),
            ..one_call(&self.model, self.usage, self.cached_tokens, &Value::Null)
        };
        usage.set_asked(Some(spec.provider), &spec.name);
        usage
    }
}

/// Why a request has no answer. It is asked again the next time.
#[derive(Debug, Clone, PartialEq)]
pub enum Unanswered {
    /// The model was called, and the call failed.
    CallFailed(ModelError),
    /// A Batch result file gives this cause of failure.
    BatchFailed(String),
    /// No call was made: the pool makes none, its budget is spent, or failures have stopped it.
    NotAsked,
}
