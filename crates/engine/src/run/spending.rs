//! Keeps runs within a limit of dollars.
//!
//! A trial is never cut short, since what it had spent would be lost. So fewer are started as the limit
//! comes near, and the last ones run one at a time.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use callsheet_core::cost::{Dollars, Prices, UnknownCost, rounded};
use callsheet_core::model_usage::{ModelRole, ModelUsage};
use callsheet_core::suite::{Case, Conversation, Suite};
use callsheet_files::prose::dollars;
use callsheet_runs::{Run, TrialKey, TrialUsage};

use crate::agent::AgentUnderTest;
use crate::mutex::lock;

/// The most that some runs may pay together, for the agent, the judge and the simulator.
#[derive(Debug)]
pub struct SpendingLimit {
    limit: f64,
    spent: Mutex<Spent>,
}

#[derive(Debug, Default)]
struct Spent {
    /// What each run has paid, by its folder.
    by_run: HashMap<PathBuf, f64>,
    /// Why more may have been spent than that.
    why_unknown: Option<String>,
}

impl Spent {
    fn dollars(&self) -> f64 {
        rounded(self.by_run.values().sum())
    }
}

impl SpendingLimit {
    pub fn new(limit: f64) -> Arc<Self> {
        Arc::new(Self {
            limit,
            spent: Mutex::default(),
        })
    }

    /// Counts what a run has paid already, before its turn comes to be resumed.
    pub fn count_run(&self, run: &Run) {
        let trials = run.outcomes.iter();
        let paid: Dollars = trials
            .map(|trial| trial.model_usage.paid(&run.manifest.prices))
            .sum();
        lock(&self.spent)
            .by_run
            .insert(run.dir.clone(), paid.at_least());
    }

    /// Why nothing more may be started, if that is so.
    fn why_exhausted(&self) -> Option<String> {
        let spent = lock(&self.spent).dollars();
        let reached = || {
            let (spent, limit) = (dollars(spent), dollars(self.limit));
            format!("{spent} has been spent, and the limit is {limit}. Raise it, or leave it out")
        };
        self.why_unknown().or((spent >= self.limit).then(reached))
    }

    fn why_unknown(&self) -> Option<String> {
        let cause = lock(&self.spent).why_unknown.clone()?;
        Some(format!(
            "the limit on its cost cannot be kept, as {cause}. Mend that, or leave the limit out"
        ))
    }
}

/// Fails if Callsheet would itself call a model that has no price. `suite` has all the run's prices.
pub(super) fn check_priced(
    suite: &Suite,
    under_test: &AgentUnderTest,
    cases: &[&Case],
) -> Result<(), UnknownCost> {
    let is_simulated = |case: &&Case| matches!(case.conversation, Conversation::Simulated(_));
    let simulates = under_test.agent.needs_user() && cases.iter().any(is_simulated);
    let judges = cases.iter().any(|case| case.may_need_judge());
    for (role, spec) in [
        (ModelRole::Agent, under_test.agent.model()),
        (
            ModelRole::Judge,
            suite.scoring.judge.as_ref().filter(|_| judges),
        ),
        (
            ModelRole::Simulator,
            suite.simulator.as_ref().filter(|_| simulates),
        ),
    ] {
        if let Some(spec) = spec {
            suite.prices.price_of(&ModelUsage::of_model(role, spec))?;
        }
    }
    Ok(())
}

/// Counts one run's trials against a limit.
pub(super) struct Meter {
    limit: Arc<SpendingLimit>,
    prices: Prices,
    /// Whether the agent is a recording, whose own tokens cost nothing now.
    is_recorded: bool,
    trials: Mutex<CountedTrials>,
}

#[derive(Default)]
struct CountedTrials {
    run: PathBuf,
    /// A trial that is tried or judged again is counted again, with all that it had cost before.
    paid: HashMap<TrialKey, f64>,
    costliest: f64,
}

impl Meter {
    pub fn new(limit: Arc<SpendingLimit>, prices: Prices, is_recorded: bool) -> Self {
        Self {
            limit,
            prices,
            is_recorded,
            trials: Mutex::default(),
        }
    }

    /// Counts what a resumed run has paid already, in the cases that it `plays`.
    pub fn count_earlier(&self, run: &Run, plays: impl Fn(usize) -> bool) {
        lock(&self.trials).run.clone_from(&run.dir);
        lock(&self.limit.spent).by_run.remove(&run.dir);
        for trial in run.outcomes.iter().filter(|trial| plays(trial.key.case)) {
            self.count(trial.key, &trial.model_usage);
        }
    }

    pub fn count(&self, key: TrialKey, usage: &TrialUsage) {
        let mut paid = usage.paid(&self.prices);
        if usage.is_unreported && !self.is_recorded {
            paid += Dollars::unknown(UnknownCost::Unreported);
        }
        let mut trials = lock(&self.trials);
        let before = trials.paid.insert(key, paid.at_least()).unwrap_or(0.0);
        trials.costliest = trials.costliest.max(paid.at_least());
        let mut spent = lock(&self.limit.spent);
        *spent.by_run.entry(trials.run.clone()).or_default() += paid.at_least() - before;
        if spent.why_unknown.is_none() {
            spent.why_unknown = paid.why_unknown();
        }
    }

    /// Whether another trial may run beside those that are `running`. Little is known of a trial's
    /// cost at first, so no more run at once than have ended.
    pub fn has_room(&self, running: usize) -> bool {
        if running == 0 {
            return self.limit.why_exhausted().is_none();
        }
        let trials = lock(&self.trials);
        let spent = lock(&self.limit.spent);
        let at_worst = spent.dollars() + (running + 1) as f64 * trials.costliest;
        running < trials.paid.len() && at_worst <= self.limit.limit && spent.why_unknown.is_none()
    }

    /// Why the run has not ended well. An unknown cost is such a cause even with no trial left.
    pub fn cause_to_stop(&self, has_trials_left: bool) -> Option<String> {
        if has_trials_left {
            self.limit.why_exhausted()
        } else {
            self.limit.why_unknown()
        }
    }
}
