//! Gathers the prices of a run from its suite, its agent, and what it resumes or replays.

use callsheet_core::cost::Prices;
use callsheet_core::model_usage::ModelRole;
use callsheet_core::suite::Suite;
use callsheet_runs::{Run, RunError, read_manifest, stated_model};

use super::options::RunOptions;
use crate::agent::AgentUnderTest;

/// Completes the suite's prices, by which its trials are scored. Returns those that the run records
/// from the start.
pub(super) fn gather_prices(
    suite: &mut Suite,
    under_test: &AgentUnderTest,
    options: &RunOptions,
) -> Result<Prices, RunError> {
    let prices = &mut suite.prices;
    for (role, spec) in [
        (ModelRole::Judge, &suite.scoring.judge),
        (ModelRole::Simulator, &suite.simulator),
    ] {
        if let Some(spec) = spec {
            prices.add_model(role, spec);
        }
    }
    let mut earlier = under_test.identity.prices.clone();
    if let Some(spec) = under_test.agent.model() {
        earlier.add_model(ModelRole::Agent, spec);
    }
    if let Some(out) = &options.out
        && options.resume
        && Run::exists(out)
    {
        earlier.fill_from(&read_manifest(out)?.prices);
    }
    prices.fill_from(&earlier);
    prices.agent_model = stated_model(&under_test.identity.versions);

    let mut recorded = prices.to_record(&earlier);
    if let Some((baseline, _)) = options.baseline {
        baseline.record_prices(prices, &mut recorded);
    }
    Ok(recorded)
}
