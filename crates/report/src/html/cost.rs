//! The dollars on a run's page, in the words that the other reports use.

use callsheet_runs::compare::Comparison;
use callsheet_runs::{Run, RunCost};
use serde::Serialize;

use crate::views::cost::{amount, cost_change_row, cost_rows, total_cost};

/// What a run cost. A page has none if neither the run nor its comparison says anything of money.
#[derive(Serialize)]
pub(super) struct CostView {
    total: String,
    facts: Vec<(&'static str, String)>,
}

impl CostView {
    pub fn new(cost: &RunCost, comparison: Option<&Comparison>) -> Option<Self> {
        let mut rows = cost_rows(cost);
        let change = comparison.and_then(|comparison| comparison.cost.as_ref());
        rows.extend(change.map(cost_change_row));
        (!rows.is_empty()).then(|| Self {
            total: total_cost(cost),
            facts: rows.into_iter().map(|row| (row.label, row.text)).collect(),
        })
    }
}

/// What the agent cost in each trial, in the order of the run's outcomes. It is empty if the run has no price.
pub(super) fn trial_costs(run: &Run) -> Vec<String> {
    let prices = &run.manifest.prices;
    if prices.is_empty() {
        return Vec::new();
    }
    let costs = run.outcomes.iter().map(|trial| trial.agent_cost(prices));
    costs.map(|cost| amount(cost.known())).collect()
}
