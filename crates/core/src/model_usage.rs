//! What a trial spent on each model, kept apart by role and by all else that changes a price.

use std::ops::Add;
use std::sync::Arc;

use callsheet_files::json::shortened;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{ModelSpec, Provider};

/// The lengths of input, in tokens, above which some provider charges more.
const LONG_CALLS: [u64; 7] = [32_000, 100_000, 128_000, 200_000, 256_000, 272_000, 512_000];

/// What providers call the service tier that has a model's usual price.
const STANDARD_TIERS: [&str; 5] = ["", "auto", "default", "on_demand", "standard"];

/// The service tier of a Batch's results.
pub const BATCH_TIER: &str = "batches";

/// The part that a model played in a trial.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ModelRole {
    #[default]
    Agent,
    Simulator,
    Judge,
}

impl ModelRole {
    /// The entries that are of this role.
    pub fn among(self, entries: &[ModelUsage]) -> impl Iterator<Item = &ModelUsage> {
        entries.iter().filter(move |usage| usage.role == self)
    }
}

/// The calls and tokens of one model in one role, all at one price.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelUsage {
    pub role: ModelRole,
    /// `None` if an external agent or a transcript does not name it.
    pub model: Option<Arc<str>>,
    /// The name that it was asked by, if it answered under another.
    #[serde(default, skip_serializing_if = "is_default")]
    pub requested_model: Option<Arc<str>>,
    /// Set for a call that Callsheet made itself.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provider: Option<Provider>,
    /// The service tier, unless it is the standard one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tier: Option<Arc<str>>,
    /// The greatest of the [`LONG_CALLS`] that each call's input exceeded, or 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub input_above: u64,
    /// Set for an agent's own report, which may be the sum of any number of calls.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reported: bool,
    /// Set if this run did not pay for them, since they come from a cache or a recording.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reused: bool,
    /// The calls that got a reply. Each report of an external agent or a transcript counts as one.
    pub calls: u64,
    /// Those of them that came with no count of their tokens.
    #[serde(default, skip_serializing_if = "is_default")]
    pub uncounted_calls: u64,
    /// All input tokens, those read from and written to a cache included.
    pub input_tokens: u64,
    /// All output tokens, those of reasoning included.
    pub output_tokens: u64,
    pub cached_input_tokens: u64,
    pub cache_write_tokens: u64,
    /// Those of the tokens written that are kept for an hour.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cache_write_1h_tokens: u64,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl ModelUsage {
    /// One call of the agent's whose tokens are not known.
    pub fn uncounted(model: &str) -> Self {
        Self {
            model: Some(model.into()),
            calls: 1,
            uncounted_calls: 1,
            ..Self::default()
        }
    }

    /// An entry with no calls yet, for the model of these settings.
    pub fn of_model(role: ModelRole, spec: &ModelSpec) -> Self {
        let mut usage = Self {
            role,
            ..Self::default()
        };
        usage.set_asked(Some(spec.provider), &spec.name);
        usage
    }

    /// Notes whom the call went to. That name stands in if the reply gave none.
    pub fn set_asked(&mut self, provider: Option<Provider>, name: &str) {
        self.provider = provider;
        match self.model.as_deref() {
            None | Some("") => self.model = Some(name.into()),
            Some(answered) if answered != name => self.requested_model = Some(name.into()),
            Some(_) => {}
        }
    }

    /// Sets the counts of one call or one report. The cached ones are meant to be a part of `input`,
    /// and are added to it if they cannot be.
    pub fn set_counts(&mut self, input: u64, output: u64, read: u64, written: u64) {
        let cached = read.saturating_add(written);
        self.calls = 1;
        self.input_tokens = input.saturating_add(if cached > input { cached } else { 0 });
        self.output_tokens = output;
        self.cached_input_tokens = read;
        self.cache_write_tokens = written;
        if !self.reported {
            // Every call has some input, so none means that it was not counted.
            self.uncounted_calls = u64::from(self.input_tokens == 0);
            let mut steps = LONG_CALLS.into_iter();
            self.input_above = steps.rfind(|step| *step < self.input_tokens).unwrap_or(0);
        }
    }

    /// Reads what else changes the price from a response's `body`, and from its `usage` object.
    pub fn read_terms(&mut self, body: &Value, usage: &Value) {
        let tier = body["service_tier"].as_str();
        self.tier = match tier.or(usage["service_tier"].as_str()) {
            Some("batch") => Some(BATCH_TIER.into()),
            Some(tier) if !STANDARD_TIERS.contains(&tier) => Some(shortened(tier, 20).into()),
            _ => None,
        };
        let for_an_hour = usage["cache_creation"]["ephemeral_1h_input_tokens"].as_u64();
        self.cache_write_1h_tokens = for_an_hour.unwrap_or(0);
    }

    /// Each of its calls had more input tokens than the first number, and at most the second.
    pub(crate) fn call_lengths(&self) -> (u64, u64) {
        let next_step = LONG_CALLS.into_iter().find(|step| *step > self.input_above);
        let limit = next_step.filter(|_| !self.reported).unwrap_or(u64::MAX);
        (self.input_above, limit.min(self.input_tokens))
    }

    /// Whether these entries hold all that an agent used, given its own `total`.
    pub fn cover_agent(total: Option<Usage>, entries: &[Self]) -> bool {
        total.is_some_and(|total| {
            total.total() == 0 || ModelRole::Agent.among(entries).next().is_some()
        })
    }

    /// Adds up the entries that have the same price.
    pub fn totals<'a>(entries: impl IntoIterator<Item = &'a Self>) -> Vec<Self> {
        let mut totals = Vec::new();
        for entry in entries {
            entry.add_to(&mut totals);
        }
        totals
    }

    /// Adds up entries by role and model alone. The result is for showing, and not for pricing.
    pub fn totals_by_model<'a>(entries: impl IntoIterator<Item = &'a Self>) -> Vec<Self> {
        let mut totals = Vec::new();
        for entry in Self::totals(entries) {
            let mut plain = Self {
                role: entry.role,
                model: entry.model.clone(),
                ..Self::default()
            };
            plain.add_counts(&entry);
            plain.add_to(&mut totals);
        }
        totals
    }

    /// Adds this to `totals`, which is in the order of roles and then of models.
    pub fn add_to(&self, totals: &mut Vec<Self>) {
        match totals.binary_search_by(|total| total.key().cmp(&self.key())) {
            Ok(index) => totals[index].add_counts(self),
            Err(index) => totals.insert(index, self.clone()),
        }
    }

    fn key(&self) -> impl Ord {
        let names = (&self.model, &self.requested_model, self.provider);
        let terms = (&self.tier, self.input_above, self.reported, self.reused);
        (self.role, names, terms)
    }

    fn add_counts(&mut self, more: &Self) {
        for (total, count) in [
            (&mut self.calls, more.calls),
            (&mut self.uncounted_calls, more.uncounted_calls),
            (&mut self.input_tokens, more.input_tokens),
            (&mut self.output_tokens, more.output_tokens),
            (&mut self.cached_input_tokens, more.cached_input_tokens),
            (&mut self.cache_write_tokens, more.cache_write_tokens),
            (&mut self.cache_write_1h_tokens, more.cache_write_1h_tokens),
        ] {
            *total = total.saturating_add(count);
        }
    }
}

/// An agent's own tokens, whichever models they were of.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Usage {
    pub fn total(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input_tokens: self.input_tokens.saturating_add(other.input_tokens),
            output_tokens: self.output_tokens.saturating_add(other.output_tokens),
        }
    }
}
