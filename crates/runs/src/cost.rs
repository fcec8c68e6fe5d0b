//! What a run cost, at the prices that it records.

use callsheet_core::cost::{Dollars, Prices, UnknownCost};
use callsheet_core::model_usage::{ModelRole, ModelUsage};
use serde::Serialize;

use crate::store::Run;
use crate::trial::Outcome;

/// The dollars of a whole run, replaced attempts included. `None` is unknown, and a role that made no
/// call cost 0.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct RunCost {
    pub agent: Option<f64>,
    pub judge: Option<f64>,
    pub simulator: Option<f64>,
    pub total: Option<f64>,
    /// The part of the total that is known.
    pub at_least: f64,
    /// The total without what came from a cache, a transcript or an earlier run.
    pub paid: Option<f64>,
    /// Why a figure is unknown.
    pub unknown: Vec<String>,
    /// Whether the run has any price. Reports say nothing of money if it has none.
    #[serde(skip)]
    pub is_priced: bool,
}

impl RunCost {
    pub fn of(run: &Run) -> Self {
        let prices = &run.manifest.prices;
        let [mut agent, mut judge, mut simulator, mut paid]: [Dollars; 4] = Default::default();
        for usage in run.model_usage() {
            let cost = prices.cost([usage]);
            if !usage.reused {
                paid += cost.clone();
            }
            match usage.role {
                ModelRole::Agent => agent += cost,
                ModelRole::Judge => judge += cost,
                ModelRole::Simulator => simulator += cost,
            }
        }
        if lacks_agent_usage(run) {
            agent += Dollars::unknown(UnknownCost::Unreported);
            paid += Dollars::unknown(UnknownCost::Unreported);
        }
        let total: Dollars = [&agent, &judge, &simulator].into_iter().cloned().sum();
        Self {
            agent: agent.known(),
            judge: judge.known(),
            simulator: simulator.known(),
            total: total.known(),
            at_least: total.at_least(),
            paid: paid.known(),
            unknown: total.causes().collect(),
            is_priced: !prices.is_empty(),
        }
    }
}

/// Whether some trial lacks the agent's tokens, or none shows that they can be seen.
fn lacks_agent_usage(run: &Run) -> bool {
    let mut trials = run.outcomes.iter();
    let is_seen = run.outcomes.iter().any(|trial| trial.usage.is_some())
        || run
            .model_usage()
            .any(|usage| usage.role == ModelRole::Agent);
    !is_seen || trials.any(|trial| trial.model_usage.is_unreported)
}

impl Outcome {
    /// What the agent cost in the attempt that stands. An outage before it is not the agent's doing.
    pub fn agent_cost(&self, prices: &Prices) -> Dollars {
        prices.agent_cost(self.usage, &self.model_usage.standing)
    }
}

impl Run {
    /// Every trial's entries of usage, with those of replaced attempts.
    pub fn model_usage(&self) -> impl Iterator<Item = &ModelUsage> {
        let trials = self.outcomes.iter();
        trials.flat_map(|trial| trial.model_usage.entries())
    }

    /// Adds to `recorded` the entries of `whole`'s table that this run's calls need.
    pub fn record_prices(&self, whole: &Prices, recorded: &mut Prices) {
        for usage in ModelUsage::totals(self.model_usage()) {
            recorded.record_entries(whole, &usage);
        }
    }

    /// Whether a call of the agent's that has a price here has another among `prices`.
    pub(crate) fn is_repriced_by(&self, prices: &Prices) -> bool {
        let own = &self.manifest.prices;
        let differs = |usage: &ModelUsage| {
            let price = own.price_of(usage);
            usage.role == ModelRole::Agent && price.is_ok() && price != prices.price_of(usage)
        };
        own != prices && self.model_usage().any(differs)
    }
}

/// What is said to differ where [`Run::is_repriced_by`] holds, in a run that checks its cost.
pub(crate) const DECIDING_PRICES: &str = "the prices by which `max_cost` was decided";
