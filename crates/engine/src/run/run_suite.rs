//! The one function that runs a suite.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use callsheet_core::model_usage::ModelUsage;
use callsheet_core::suite::Suite;
use callsheet_runs::labelling::Labels;
use callsheet_runs::{BaselineReplay, Run, RunWriter, Standing};

use super::agent_files::AgentFiles;
use super::baseline::replay;
use super::check_data;
use super::error::RunSuiteError;
use super::heartbeat;
use super::options::RunOptions;
use super::plan::plan;
use super::player::Player;
use super::runner::{RunEnding, RunEvent, Runner};
use super::verdict::RunVerdict;
use crate::agent::AgentUnderTest;
use crate::scorer::Scorer;
use crate::simulator::Simulator;

/// A run as it was written, with its verdict.
pub struct RunResult {
    pub run: Run,
    /// What it was compared with, if the baseline had to be replayed.
    pub replayed_baseline: Option<Run>,
    /// What it was compared with, if the baseline only had to take the labels. It is not on disk.
    pub relabelled_baseline: Option<Run>,
    pub verdict: RunVerdict,
    pub ending: RunEnding,
}

/// Runs an agent on a suite, writes each trial as it ends, and gives the verdict.
///
/// When `cancel` completes, the trials in flight are dropped and all others are kept. A run that ends
/// early, for that or another reason, still has a result, and can be resumed.
pub async fn run_suite(
    mut suite: Suite,
    agent: AgentUnderTest,
    options: RunOptions<'_>,
    cancel: impl Future<Output = ()>,
    mut on_event: impl FnMut(RunEvent),
) -> Result<RunResult, RunSuiteError> {
    let simulator = Simulator::of(&suite);
    let (mut manifest, baseline_replay) = plan(&mut suite, &agent, &simulator, &options)?;
    let mut scorer = match &options.batch_judge {
        Some(judge) => Scorer::with_batch_judge(Arc::clone(judge)),
        None => Scorer::new(&suite).map_err(RunSuiteError::NoJudge)?,
    };
    let out = options.out.unwrap_or_else(new_run_folder);
    let replay_folder = BaselineReplay::folder_in(&out);
    if let Some((baseline, _)) = options.baseline {
        let is_baseline = |dir: &Path| baseline.dir.canonicalize().ok() == dir.canonicalize().ok();
        if is_baseline(&out) || (baseline_replay.is_some() && is_baseline(&replay_folder)) {
            return Err(RunSuiteError::OutIsBaseline);
        }
    }
    let agent_files = agent
        .folder
        .map(|folder| AgentFiles::read(folder, options.is_report.unwrap_or(|_| false)));
    if let Some(files) = &agent_files {
        manifest.agent_files = files.to_record();
    }
    let mut writer = if options.resume {
        RunWriter::resume(&out, manifest)?
    } else {
        RunWriter::create(&out, manifest)?
    };
    if let Some(files) = &agent_files {
        files.check_unchanged(&mut writer)?;
    }
    check_data::check_unchanged(&mut writer, &suite)?;
    let records_files = agent_files.is_some() || !writer.run().manifest.check_data.is_empty();
    let earlier_calls = ModelUsage::totals(writer.run().model_usage());
    writer.record_prices(&suite.prices, &earlier_calls)?;
    // Equal evidence must get one verdict on both sides, so the run and its baseline share their labels.
    let labelled_runs = [
        Some(writer.run()),
        agent.agent.recorded_run(),
        options.baseline.map(|(baseline, _)| baseline),
    ];
    scorer.labels = Arc::new(Labels::of_runs(labelled_runs.into_iter().flatten())?);
    scorer.judges_labelled = options.judges_labelled;
    writer.take_labels(&suite, &scorer.labels)?;
    let mut relabelled_baseline = None;
    if let Some((baseline, _)) = options.baseline
        && baseline_replay.is_none()
        && !scorer.labels.is_empty()
    {
        let baseline = relabelled_baseline.insert(baseline.clone());
        baseline.relabel(&suite, &scorer.labels)?;
    }
    let so_far = writer.run();
    if !so_far.outcomes.is_empty() {
        on_event(RunEvent::Resumed {
            ended: so_far.outcomes.len(),
            planned: so_far.manifest.planned(),
        });
    }
    let is_part = so_far.manifest.partition.is_some();
    let suite = Arc::new(suite);
    let ids = so_far.manifest.cases.iter().map(|case| &case.id);
    let player = Player::new(
        Arc::clone(&suite),
        agent.agent,
        simulator,
        scorer.clone(),
        ids.enumerate(),
        options.cache,
    );
    let runner = Runner::new(player, options.concurrency, options.spending_limit.clone());

    let mut cancel = std::pin::pin!(cancel);
    let mut replayed_baseline = None;
    if let Some(plan) = baseline_replay {
        let concurrency = options.concurrency;
        let replaying = replay(
            plan,
            &suite,
            scorer,
            &replay_folder,
            concurrency,
            options.spending_limit,
            &mut on_event,
        );
        tokio::select! {
            biased;
            () = &mut cancel => return cancelled_before_start(writer),
            replayed = replaying => replayed_baseline = Some(replayed?),
        }
    }
    let updated_baseline = replayed_baseline.as_ref().or(relabelled_baseline.as_ref());
    let baseline = options
        .baseline
        .map(|(baseline, scope)| (updated_baseline.unwrap_or(baseline), scope));
    // One part cannot tell whether the whole is inconclusive, so it adds no trials to settle that.
    let settle_against = if is_part { None } else { baseline };

    let mut ending = tokio::select! {
        biased;
        () = cancel => RunEnding::Cancelled,
        never = heartbeat::beat(&out), if records_files => match never {},
        ended = runner.run(&mut writer, settle_against, on_event) => {
            ended.unwrap_or_else(|error| RunEnding::Stopped(error.to_string()))
        }
    };
    // This comes first, so that a file of questions in the agent's folder is struck as an output.
    if let Some(judge) = &options.batch_judge
        && let Err(problem) = judge.write_open_questions()
    {
        ending = RunEnding::Stopped(problem.to_string());
    }
    if records_files {
        // This lets the cancelled trials be dropped, so that their agents write no more.
        tokio::task::yield_now().await;
        let mut struck = check_data::strike_outputs(&mut writer, &suite);
        if let Some(files) = &agent_files {
            struck = struck.and(files.strike_outputs(&mut writer));
        }
        // On a full disk the heartbeat stays, and tells a resume which files the run wrote.
        if struck.is_ok() {
            heartbeat::clear(&out);
        }
    }
    let run = writer.finish()?;
    let mut verdict = RunVerdict::of(&run, baseline)?;
    if ending != RunEnding::Finished && verdict.standing == Standing::Pass {
        verdict.standing = Standing::Undecided;
    }
    Ok(RunResult {
        run,
        replayed_baseline,
        relabelled_baseline,
        verdict,
        ending,
    })
}

/// Refuses what [`run_suite`] would refuse when it plans the run. It calls and writes nothing.
pub fn check_run(
    mut suite: Suite,
    agent: &AgentUnderTest,
    options: &RunOptions,
) -> Result<(), RunSuiteError> {
    let simulator = Simulator::of(&suite);
    plan(&mut suite, agent, &simulator, options).map(drop)
}

/// The result of a run that was stopped while its baseline was replayed. It has no verdict.
fn cancelled_before_start(writer: RunWriter) -> Result<RunResult, RunSuiteError> {
    let run = writer.finish()?;
    let mut verdict = RunVerdict::of(&run, None)?;
    verdict.standing = Standing::Undecided;
    Ok(RunResult {
        run,
        replayed_baseline: None,
        relabelled_baseline: None,
        verdict,
        ending: RunEnding::Cancelled,
    })
}

/// Makes a folder under `runs/` that is named after the time.
pub fn new_run_folder() -> PathBuf {
    let runs = Path::new("runs");
    let time = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S").to_string();
    let mut folder = runs.join(&time);
    for number in 2_u64.. {
        // Making the folder claims it, so two runs that start in one second cannot share it.
        let made = std::fs::create_dir_all(runs).and_then(|()| std::fs::create_dir(&folder));
        if made.is_ok() || !folder.exists() {
            break;
        }
        folder = runs.join(format!("{time}-{number}"));
    }
    folder
}
