//! Brings a baseline up to date with the suite of the run that is compared with it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use callsheet_core::suite::Suite;
use callsheet_runs::compare::{CaseScope, comparable};
use callsheet_runs::labelling::Labels;
use callsheet_runs::{BaselineReplay, Manifest, Outcome, Run, RunError};

use super::error::RunSuiteError;
use super::evaluator_digest::evaluator_digest;
use super::player::Player;
use super::runner::{RunEvent, Runner};
use super::spending::SpendingLimit;
use crate::agent::AgentUnderTest;
use crate::scorer::Scorer;
use crate::simulator::Simulator;

/// Refuses a baseline that `run` could not be compared with. Returns the plan of its replay, if the
/// suite has changed since, or if its judge or its own code may now answer what the baseline left undecided.
pub(super) fn plan_replay(
    suite: &Suite,
    run: &Manifest,
    (baseline, scope): (&Run, CaseScope),
) -> Result<Option<BaselineReplay>, RunSuiteError> {
    let has_open_checks = |trial: &Outcome| trial.doubt.open_checks().is_some();
    let can_be_settled = suite.scoring.judge.is_some()
        && baseline.checks_awaiting_answer().next().is_some()
        || suite.check_code().next().is_some() && baseline.outcomes.iter().any(has_open_checks);
    if !can_be_settled && !BaselineReplay::is_needed(&baseline.manifest, run) {
        comparable(&baseline.manifest, run, scope)?;
        return Ok(None);
    }
    let replay = BaselineReplay::plan(baseline, suite, run)?;
    comparable(&replay.manifest, run, scope)?;
    Ok(Some(replay))
}

/// Writes the replayed baseline into `folder`. If the judge fails, its checks stay undecided.
pub(super) async fn replay(
    plan: BaselineReplay,
    suite: &Suite,
    scorer: Scorer,
    folder: &Path,
    concurrency: usize,
    spending_limit: Option<Arc<SpendingLimit>>,
    on_event: impl FnMut(RunEvent),
) -> Result<Run, RunError> {
    let mut writer = plan.start(folder)?;
    writer.take_labels(suite, &scorer.labels)?;
    let suite = Suite {
        prices: suite.prices.for_baseline(&plan.manifest.prices),
        ..suite.clone()
    };
    let masking = plan.recording.run.masking.clone();
    let recorded = if plan.makes_calls_again {
        AgentUnderTest::replay(plan.recording)
    } else {
        AgentUnderTest::stored(plan.recording)
    };
    let simulator = Simulator::of(&suite);
    let ids = plan.manifest.cases.iter().map(|case| &case.id).enumerate();
    let player = Player::new(
        Arc::new(suite),
        recorded.agent,
        simulator,
        scorer,
        ids.filter(|(_, id)| plan.rescored.contains(*id)),
        None,
    );
    let runner = Runner::new(player, concurrency, spending_limit);
    runner.run(&mut writer, None, on_event).await?;
    Ok(Run {
        masking,
        ..writer.finish()?
    })
}

/// Replays `baseline` into `folder` for a run that has ended. It calls no model, so a question that the
/// baseline has no answer to is undecided. Returns `None` unless `run` was made with this very `suite`,
/// and with today's scoring.
pub async fn replay_baseline(
    mut suite: Suite,
    baseline: &Run,
    run: &Manifest,
    folder: &Path,
) -> Result<Option<Run>, RunError> {
    if !is_suite_of(&suite, run) {
        return Ok(None);
    }
    // The suite may have other prices by now than those that the run was scored at.
    suite.prices = run.prices.clone();
    let plan = BaselineReplay::plan(baseline, &suite, run)?;
    let mut scorer = Scorer::with_stored_answers(&suite);
    scorer.labels = Arc::new(Labels::of_runs([baseline])?);
    let replayed = replay(plan, &suite, scorer, folder, 1, None, |_| {}).await?;
    Ok(Some(replayed))
}

/// Whether `run` was made with this very `suite`, and with today's scoring.
pub fn is_suite_of(suite: &Suite, run: &Manifest) -> bool {
    let cases: HashMap<&String, _> = suite.cases.iter().map(|case| (&case.id, case)).collect();
    let digests = suite.digests();
    run.evaluator_digest == Some(evaluator_digest(suite))
        && run.changed_check_data(&suite.check_data()).is_empty()
        && run
            .digests
            .iter()
            .all(|(part, digest)| digests.get(part) == Some(digest))
        && run.cases.iter().all(|entry| {
            let case = cases.get(&entry.id);
            case.is_some_and(|case| case.digest() == entry.digest)
        })
}
