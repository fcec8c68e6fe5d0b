//! Decides which trials a run has, and refuses one that cannot succeed before anything is spent on it.

use std::collections::HashSet;

use callsheet_core::lock::LockStatus;
use callsheet_core::suite::{Case, Conversation, Suite};
use callsheet_runs::compare::{auto, least_auto_repeats};
use callsheet_runs::{BaselineReplay, CACHE_VERSION, CaseEntry, Manifest, Selection};

use super::baseline::plan_replay;
use super::error::RunSuiteError;
use super::evaluator_digest::evaluator_digest;
use super::options::{Repeats, RunOptions};
use super::prices::gather_prices;
use super::spending::check_priced;
use crate::agent::AgentUnderTest;
use crate::simulator::Simulator;

/// The manifest of a new run, and the plan of its baseline's replay if that needs one. The suite's
/// prices are completed with the agent's.
pub(super) fn plan(
    suite: &mut Suite,
    under_test: &AgentUnderTest,
    simulator: &Simulator,
    options: &RunOptions,
) -> Result<(Manifest, Option<BaselineReplay>), RunSuiteError> {
    let agent = &under_test.agent;
    let prices = gather_prices(suite, under_test, options)?;
    let suite = &*suite;
    if options.spending_limit.is_some() {
        check_priced(suite, under_test, &selected_cases(suite, options))
            .map_err(RunSuiteError::Unpriced)?;
    }
    let lock =
        LockStatus::of(suite).map_err(|error| RunSuiteError::UnreadableLock(error.into()))?;
    if options.locked && !matches!(lock, LockStatus::Matches { .. }) {
        return Err(RunSuiteError::NotLocked(Box::new(lock)));
    }
    let cases = selected_cases(suite, options);
    let mut entries = Vec::with_capacity(cases.len());
    for case in cases {
        if agent.needs_user()
            && matches!(case.conversation, Conversation::Simulated(_))
            && let Err(cause) = simulator.model()
        {
            let case = case.id.clone();
            return Err(RunSuiteError::NoSimulator { case, cause });
        }
        let asked = match options.repeats {
            Repeats::Fixed(count) => Some(count),
            Repeats::Auto { .. } => Some(least_auto_repeats(case, suite)),
            Repeats::PerCase => None,
        };
        let repeats = agent.repeats(case, asked);
        entries.push(CaseEntry {
            further: agent.further(case, &repeats),
            ..CaseEntry::new(case, repeats)
        });
    }

    // With milliseconds, runs of the same second keep their order.
    let started = format!("{:.3}", jiff::Timestamp::now());
    let mut manifest = Manifest::new(suite, &under_test.identity, entries, started, options.seed);
    manifest.versions.insert("dataset".to_owned(), lock.label());
    if options.cache.is_some() {
        manifest
            .versions
            .insert(CACHE_VERSION.to_owned(), "on".to_owned());
    }
    if manifest.cases.len() < suite.cases.len() {
        manifest.selection = Some(Selection {
            cases: manifest.cases.len(),
            suite_cases: suite.cases.len(),
            failed_in: options.failed_in.clone(),
        });
    }
    manifest.prices = prices;
    manifest.evaluator_digest = Some(evaluator_digest(suite));
    manifest.auto = agent.recorded_auto_repeats();
    manifest
        .suite_arguments
        .clone_from(&options.suite_arguments);
    let mut replay = None;
    if let Some(baseline) = options.baseline {
        replay = plan_replay(suite, &manifest, baseline)?;
    }
    if let Repeats::Auto { budget } = options.repeats {
        if agent.is_recorded() {
            return Err(RunSuiteError::AutoRepeatsOfRecording);
        }
        let baseline = options.baseline.map(|(baseline, _)| baseline);
        auto::start(&mut manifest, baseline, budget)?;
    }
    if let Some(part) = options.partition {
        manifest.keep_part(part);
        // A part is not compared.
        replay = None;
    }
    Ok((manifest, replay))
}

fn selected_cases<'a>(suite: &'a Suite, options: &RunOptions) -> Vec<&'a Case> {
    let mut cases: Vec<&Case> = suite.cases.iter().collect();
    if let Some(ids) = &options.selection {
        let ids: HashSet<&String> = ids.iter().collect();
        cases.retain(|case| ids.contains(&case.id));
    }
    cases
}
