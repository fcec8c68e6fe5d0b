//! Token counts, which each provider reports under its own names.

use std::ops::AddAssign;

use callsheet_core::model_usage::ModelUsage;
use callsheet_core::trace::Usage;
use serde_json::Value;

/// The input tokens that went through the provider's prompt cache, which prices them differently.
/// They are a part of [`Usage::input_tokens`], not an addition to it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct CachedTokens {
    pub read: u64,
    pub written: u64,
}

/// The counts in one response. One that is not reported is 0.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TokenCounts {
    /// All input tokens, the cached ones included.
    pub input: u64,
    /// All output tokens, those of reasoning included.
    pub output: u64,
    pub cached: CachedTokens,
}

impl TokenCounts {
    /// Returns `None` if the provider reported nothing.
    pub fn usage(self) -> Option<Usage> {
        let usage = Usage {
            input_tokens: self.input,
            output_tokens: self.output,
        };
        (usage.total() > 0).then_some(usage)
    }
}

impl AddAssign for CachedTokens {
    fn add_assign(&mut self, other: Self) {
        self.read = self.read.saturating_add(other.read);
        self.written = self.written.saturating_add(other.written);
    }
}

/// One call of the agent's as an entry of a trial's usage. `body` is the response, or null.
pub(crate) fn one_call(
    model: &str,
    usage: Option<Usage>,
    cached: CachedTokens,
    body: &Value,
) -> ModelUsage {
    let usage = usage.unwrap_or_default();
    let mut call = ModelUsage {
        model: Some(model.into()),
        ..ModelUsage::default()
    };
    call.set_counts(
        usage.input_tokens,
        usage.output_tokens,
        cached.read,
        cached.written,
    );
    call.read_terms(body, &body["usage"]);
    call
}

/// Adds up these fields of a usage object. One that is missing counts as 0.
pub(crate) fn sum_fields(usage: &Value, fields: &[&str]) -> u64 {
    let mut sum: u64 = 0;
    for field in fields {
        sum = sum.saturating_add(usage[field].as_u64().unwrap_or(0));
    }
    sum
}
