//! All the prices that a run knows, and which of them holds for a call.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use callsheet_files::input::Problem;
use serde::{Deserialize, Serialize};

use super::dollars::{Dollars, UnknownCost};
use super::litellm;
use super::rate::{Rate, price_for};
use crate::model::{ModelSpec, Provider};
use crate::model_usage::{ModelRole, ModelUsage};
use crate::price::Price;
use crate::trace::Usage;

/// Prices from three places, of which the first that has a model decides.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Prices {
    /// Those in the settings of one role. A model that its settings give no price has `None`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    settings: BTreeMap<ModelRole, BTreeMap<String, Option<Price>>>,
    /// The suite's `prices`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    named: BTreeMap<String, Price>,
    /// A table's. A run records only the entries that it needs.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    table: Arc<BTreeMap<String, Vec<Rate>>>,
    /// The model that is meant where the agent's `usage` names none.
    #[serde(skip)]
    pub agent_model: Option<Arc<str>>,
}

impl Prices {
    pub(crate) fn by_name(named: BTreeMap<String, Price>) -> Self {
        Self {
            named,
            ..Self::default()
        }
    }

    /// Reads LiteLLM's table.
    pub fn of_table(path: &Path) -> Result<Self, Problem> {
        Ok(Self {
            table: Arc::new(litellm::read(path)?),
            ..Self::default()
        })
    }

    /// Whether no model has a price.
    pub fn is_empty(&self) -> bool {
        let mut own = self.settings.values().flat_map(BTreeMap::values);
        self.named.is_empty() && self.table.is_empty() && own.all(Option::is_none)
    }

    /// Notes a model that Callsheet calls itself, with its `price` if it has one.
    pub fn add_model(&mut self, role: ModelRole, spec: &ModelSpec) {
        let own = self.settings.entry(role).or_default();
        let price = own.entry(spec.label()).or_default();
        *price = spec.price.or(*price);
    }

    /// Adds a price that holds only in this role.
    pub fn add_price(&mut self, role: ModelRole, name: String, price: Price) {
        let own = self.settings.entry(role).or_default();
        own.insert(name, Some(price));
    }

    /// Takes from `other` what is not stated here.
    pub fn fill_from(&mut self, other: &Self) {
        for (role, theirs) in &other.settings {
            let ours = self.settings.entry(*role).or_default();
            for (name, price) in theirs {
                ours.entry(name.clone()).or_insert(*price);
            }
        }
        for (name, price) in &other.named {
            if !self.table.contains_key(name) {
                self.named.entry(name.clone()).or_insert(*price);
            }
        }
        if self.table.is_empty() {
            self.table = Arc::clone(&other.table);
        }
        for name in other.table.keys() {
            self.copy_entry(other, name);
        }
    }

    /// The prices at which a baseline is set against a run that has these. A model has the same price
    /// on both sides, so a change of price is no change of the agent.
    pub fn for_baseline(&self, baseline: &Self) -> Self {
        let mut prices = self.clone();
        prices.fill_from(baseline);
        prices.agent_model.clone_from(&baseline.agent_model);
        prices
    }

    /// What a run records: these prices, with only those entries of the table that `earlier` has.
    /// [`Self::record_entries`] adds the others as their models are met.
    pub fn to_record(&self, earlier: &Self) -> Self {
        let mut recorded = Self {
            table: Arc::default(),
            ..self.clone()
        };
        for name in earlier.table.keys() {
            recorded.copy_entry(self, name);
        }
        recorded
    }

    /// Copies the entries of `whole`'s table that are about this usage. Says whether any was new.
    pub fn record_entries(&mut self, whole: &Self, usage: &ModelUsage) -> bool {
        let count = self.table.len();
        if !whole.table.is_empty() {
            for name in self.table_names(usage) {
                self.copy_entry(whole, &name);
            }
        }
        self.table.len() > count
    }

    fn copy_entry(&mut self, from: &Self, name: &str) {
        if !self.table.contains_key(name)
            && let Some(rates) = from.table.get(name)
        {
            Arc::make_mut(&mut self.table).insert(name.to_owned(), rates.clone());
        }
    }

    /// What some calls cost.
    pub fn cost<'a>(&self, entries: impl IntoIterator<Item = &'a ModelUsage>) -> Dollars {
        let entries = entries.into_iter();
        entries.map(|usage| self.cost_of_entry(usage)).sum()
    }

    /// What the agent cost in a trial or a turn, given its `usage` and its `model_usage`.
    pub fn agent_cost(&self, total: Option<Usage>, entries: &[ModelUsage]) -> Dollars {
        let mut cost = self.cost(ModelRole::Agent.among(entries));
        if cost.known().is_some() && !ModelUsage::cover_agent(total, entries) {
            cost += Dollars::unknown(UnknownCost::Unreported);
        }
        cost
    }

    fn cost_of_entry(&self, usage: &ModelUsage) -> Dollars {
        let mut cost = Dollars::default();
        if usage.uncounted_calls > 0 {
            cost += Dollars::unknown(match self.own_names(usage).next() {
                Some(name) => UnknownCost::Uncounted(Arc::clone(name)),
                None => UnknownCost::Unreported,
            });
        }
        if usage.input_tokens > 0 || usage.output_tokens > 0 {
            cost += match self.price_of(usage) {
                Ok(price) => Dollars::of(charge(price, usage)),
                Err(cause) => Dollars::unknown(cause),
            };
        }
        cost
    }

    /// The price of these calls.
    pub fn price_of(&self, usage: &ModelUsage) -> Result<Price, UnknownCost> {
        // The name that was asked for is the one that a user would give a price.
        let shown = Arc::clone(self.own_names(usage).last().ok_or(UnknownCost::Unnamed)?);
        if self.is_empty() {
            return Err(UnknownCost::NoPrice(shown));
        }
        let names = self.names(usage, usage.provider, true);
        if let Some(own) = self.settings.get(&usage.role)
            && let Some(price) = names.iter().find_map(|name| *own.get(name)?)
        {
            return Ok(price);
        }
        if let Some(price) = names.iter().find_map(|name| self.named.get(name)) {
            return Ok(*price);
        }
        let names = self.table_names(usage);
        match names.iter().find_map(|name| self.table.get(name)) {
            Some(rates) => price_for(rates, usage).ok_or(UnknownCost::NoRate(shown)),
            None => Err(UnknownCost::NoPrice(shown)),
        }
    }

    /// The name under which the model answered, and then the one that it was asked by.
    fn own_names<'a>(&'a self, usage: &'a ModelUsage) -> impl Iterator<Item = &'a Arc<str>> {
        let is_agent = usage.role == ModelRole::Agent;
        let assumed = self.agent_model.as_ref().filter(|_| is_agent);
        let answered = usage.model.as_ref().or(assumed);
        answered.into_iter().chain(&usage.requested_model)
    }

    /// Each of its names as `PROVIDER/NAME` and, `with_bare`, by itself.
    fn names(
        &self,
        usage: &ModelUsage,
        provider: Option<Provider>,
        with_bare: bool,
    ) -> Vec<String> {
        let mut names = Vec::new();
        for name in self.own_names(usage) {
            if let Some(provider) = provider {
                names.push(format!("{}/{name}", provider.name()));
            }
            if with_bare {
                names.push(name.to_string());
            }
        }
        names
    }

    /// In the table, a bare name is the maker's own service, whose price is not Azure's or Ollama's.
    /// Most of Google's models are there only with a prefix.
    fn table_names(&self, usage: &ModelUsage) -> Vec<String> {
        let provider = usage.provider.unwrap_or(Provider::Gemini);
        let with_bare = !matches!(provider, Provider::Azure | Provider::Ollama);
        self.names(usage, Some(provider), with_bare)
    }
}

fn charge(price: Price, usage: &ModelUsage) -> f64 {
    let (read, written) = (usage.cached_input_tokens, usage.cache_write_tokens);
    let plain = usage
        .input_tokens
        .saturating_sub(read.saturating_add(written));
    let for_an_hour = usage.cache_write_1h_tokens.min(written);
    let write_price = price.cache_write.unwrap_or(price.input);
    let parts = [
        (plain, price.input),
        (read, price.cached_input.unwrap_or(price.input)),
        (written - for_an_hour, write_price),
        (for_an_hour, price.cache_write_1h.unwrap_or(write_price)),
        (usage.output_tokens, price.output),
    ];
    let millionths: f64 = parts
        .iter()
        .map(|(count, price)| *count as f64 * price)
        .sum();
    millionths / 1e6
}
