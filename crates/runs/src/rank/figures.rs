//! The figures by which one agent is set beside others.

use std::collections::HashMap;

use callsheet_core::cost::{Dollars, Prices, rounded};
use serde::Serialize;

use crate::cost::RunCost;
use crate::manifest::stated_model;
use crate::rates::{CaseTrials, Measure};
use crate::stats::{mean, wilson_interval};
use crate::store::Run;
use crate::summary::{Latency, Summary};

/// One run's figures, over all its cases. Known failures count, since another agent may pass them.
#[derive(Debug, Clone, Serialize)]
pub struct AgentFigures {
    /// The agent's name, with its run's folder if another has the same.
    pub agent: String,
    pub model: Option<String>,
    pub run: String,
    pub cases: usize,
    pub trials: usize,
    pub pass_rate: f64,
    /// The pass rate if every error and undecided trial had passed.
    pub pass_rate_max: f64,
    /// The 95% interval of the pass rate, with each case as one observation.
    pub interval: [f64; 2],
    /// How many trials had a critical failure.
    pub critical: usize,
    /// The ids of their cases.
    pub critical_cases: Vec<String>,
    pub cost: RunCost,
    /// The agent's dollars a trial, as a mean over cases.
    pub cost_per_trial: Option<f64>,
    /// That divided by the pass rate. It is also `None` if nothing passed.
    pub cost_per_passed_case: Option<f64>,
    pub latency: Option<Latency>,
}

impl AgentFigures {
    /// The figures of each run, under names that tell them apart.
    pub(super) fn of_all(runs: &[Run]) -> Vec<Self> {
        let mut uses: HashMap<&String, usize> = HashMap::new();
        for run in runs {
            *uses.entry(&run.manifest.agent).or_default() += 1;
        }
        let mut all = Vec::new();
        for run in runs {
            let mut figures = Self::of(run);
            if uses[&run.manifest.agent] > 1 {
                figures.agent = format!("{} ({})", figures.agent, figures.run);
            }
            all.push(figures);
        }
        all
    }

    fn of(run: &Run) -> Self {
        let summary = Summary::of(run);
        let by_case = run.by_case();
        let rate_of = |case: &CaseTrials| case.mean(Measure::Passed, 0.0);
        let case_rates: Vec<f64> = by_case.iter().map(rate_of).collect();
        let mut critical_cases = Vec::new();
        for (case, trials) in run.manifest.cases.iter().zip(&by_case) {
            if trials.all().flatten().any(|trial| trial.critical) {
                critical_cases.push(case.id.clone());
            }
        }
        let pass_rate = summary.rates.pass_rate;
        let cost_per_trial = mean_cost(&by_case, &run.manifest.prices);
        let per_pass = cost_per_trial.filter(|_| pass_rate > 0.0);
        Self {
            agent: summary.agent,
            model: stated_model(&summary.versions).map(|model| model.to_string()),
            run: run.dir.display().to_string(),
            cases: summary.rates.cases,
            trials: summary.trials,
            pass_rate,
            pass_rate_max: summary.rates.pass_rate_max,
            interval: wilson_interval(&case_rates),
            critical: summary.critical,
            critical_cases,
            cost: summary.cost,
            cost_per_trial: cost_per_trial.map(rounded),
            cost_per_passed_case: per_pass.map(|cost| rounded(cost / pass_rate)),
            latency: summary.latency,
        }
    }
}

/// The agent's dollars a trial, weighted as the pass rate is. `None` unless every trial's is known.
fn mean_cost(cases: &[CaseTrials], prices: &Prices) -> Option<f64> {
    let mut of_cases = Vec::new();
    for case in cases {
        let mut of_variations = Vec::new();
        for variation in 0..case.variations.len() {
            let trials = case.first(variation, 0);
            let mut total = Dollars::default();
            for trial in trials {
                total += (*trial)?.agent_cost(prices);
            }
            if !trials.is_empty() {
                of_variations.push(total.known()? / trials.len() as f64);
            }
        }
        of_cases.extend(mean(of_variations));
    }
    mean(of_cases)
}
