//! Decides which trials a run has, and refuses one that cannot succeed before anything is spent on it.

use std::collections::HashSet;

use callsheet_core::lock::LockStatus;
use callsheet_core::suite::{Case, Conversation, Suite};
use callsheet_runs::compare::{auto, comparable};
use callsheet_runs::{CaseEntry, Manifest};

use super::error::RunSuiteError;
use super::evaluator_digest::evaluator_digest;
use super::options::{Repeats, RunOptions};
use crate::agent::AgentUnderTest;
use crate::simulator::Simulator;

/// The manifest of a new run.
pub(super) fn plan(
    suite: &Suite,
    under_test: &AgentUnderTest,
    simulator: &Simulator,
    options: &RunOptions,
) -> Result<Manifest, RunSuiteError> {
    let agent = &under_test.agent;
    let lock =
        LockStatus::of(suite).map_err(|error| RunSuiteError::UnreadableLock(error.into()))?;
    if options.locked && !matches!(lock, LockStatus::Matches { .. }) {
        return Err(RunSuiteError::NotLocked(Box::new(lock)));
    }
    let fixed_repeats = match options.repeats {
        Repeats::Fixed(count) => Some(count),
        Repeats::PerCase | Repeats::Auto { .. } => None,
    };
    let mut entries = Vec::new();
    for case in selected_cases(suite, options) {
        if agent.needs_user()
            && matches!(case.conversation, Conversation::Simulated(_))
            && let Err(cause) = simulator.model()
        {
            let case = case.id.clone();
            return Err(RunSuiteError::NoSimulator { case, cause });
        }
        entries.push(CaseEntry::new(case, agent.repeats(case, fixed_repeats)));
    }

    let started = format!("{:.0}", jiff::Timestamp::now());
    let mut manifest = Manifest::new(suite, &under_test.identity, entries, started, options.seed);
    manifest.versions.insert("dataset".to_owned(), lock.label());
    manifest.evaluator_digest = Some(evaluator_digest(suite));
    manifest.auto = agent.recorded_auto_repeats();
    if let Some((baseline, scope)) = options.baseline {
        comparable(&baseline.manifest, &manifest, scope)?;
    }
    if let Repeats::Auto { budget } = options.repeats {
        if agent.is_recorded() {
            return Err(RunSuiteError::AutoRepeatsOfRecording);
        }
        auto::start(&mut manifest, options.baseline, budget)?;
    }
    manifest
        .suite_arguments
        .clone_from(&options.suite_arguments);
    if let Some(part) = options.partition {
        manifest.keep_part(part);
    }
    Ok(manifest)
}

fn selected_cases<'a>(suite: &'a Suite, options: &RunOptions) -> Vec<&'a Case> {
    let mut cases: Vec<&Case> = suite.cases.iter().collect();
    if let Some(ids) = &options.selection {
        let ids: HashSet<&String> = ids.iter().collect();
        cases.retain(|case| ids.contains(&case.id));
    }
    cases
}
