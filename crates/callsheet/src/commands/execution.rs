//! What `run`, `rescore` and `silver calibrate` share: running a suite in a terminal.

use callsheet_report::html::is_ranking_page;
use callsheet_report::replacing::is_run_report;
use std::path::PathBuf;

use anyhow::anyhow;
use callsheet_core::suite::Suite;
use callsheet_engine::{
    AgentUnderTest, RunEnding, RunEvent, RunOptions, RunResult, RunSuiteError, SimulatorError,
    SpendingLimit, run_suite,
};

use super::baseline::Baseline;
use super::judge_batch::Batch;
use super::settling::how_to_settle;
use crate::output::{Exit, Output};
use crate::progress::Progress;
use crate::runtime::block_on;

/// The flags that say where a run goes and how it is carried out.
#[derive(clap::Args)]
pub struct Execution {
    /// Where to write the run [default: a new folder under runs/]
    #[arg(long, value_name = "RUN")]
    out: Option<PathBuf>,
    /// Finish the run in --out, or start it if there is none. Outages are tried again, failed and undecided trials never
    #[arg(long, requires = "out")]
    resume: bool,
    /// How many trials to run at once
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=4096))]
    concurrency: u16,
    /// Refuse a suite that has no lock, or differs from it
    #[arg(long)]
    locked: bool,
    /// Start no more trials once this much is paid for the agent, the judge and the simulator. A resumed run
    /// counts what it paid before
    #[arg(long, value_name = "DOLLARS", value_parser = parse_dollars)]
    max_cost: Option<f64>,
}

fn parse_dollars(text: &str) -> Result<f64, &'static str> {
    match text.trim_start_matches('$').parse::<f64>() {
        Ok(amount) if amount.is_finite() && amount > 0.0 => Ok(amount),
        _ => Err("expected an amount above 0, such as 2.50"),
    }
}

impl Execution {
    pub fn options(self, baseline: &Baseline) -> RunOptions<'_> {
        RunOptions {
            out: self.out,
            resume: self.resume,
            concurrency: self.concurrency.into(),
            locked: self.locked,
            baseline: baseline.get(),
            spending_limit: self.max_cost.map(SpendingLimit::new),
            is_report: Some(is_report),
            ..RunOptions::default()
        }
    }
}

/// Runs a suite, and shows its progress, until it ends or the user stops it.
pub fn run_with_progress(
    suite: Suite,
    agent: AgentUnderTest,
    options: RunOptions,
    output: Output,
) -> anyhow::Result<RunResult> {
    let mut progress = None;
    let show = |event: RunEvent| match event {
        RunEvent::Resumed { ended, planned } => {
            output.note(&format!(
                "Resuming: {ended} of {planned} trials have ended."
            ));
        }
        RunEvent::Planned(trials) => progress
            .get_or_insert_with(|| Progress::of("trials"))
            .extend(trials),
        RunEvent::TrialEnded(trial) => {
            if let Some(progress) = &mut progress {
                progress.advance_by_trial(&trial.verdict);
            }
        }
    };
    block_on(|stop| run_suite(suite, agent, options, stop.requested(), show))?.map_err(naming_flags)
}

/// Prints a run's result, says how to go on if it ended early, and gives the exit code.
pub fn conclude(
    mut result: RunResult,
    baseline: &Baseline,
    batch: Option<&Batch>,
    output: Output,
) -> anyhow::Result<Exit> {
    result.run.masking.reveal = output.reveal;
    let mut compared_with = baseline.get();
    if let (Some((baseline, _)), Some(replayed)) = (&mut compared_with, &result.replayed_baseline) {
        output.note(&format!(
            "The baseline was brought up to date with this suite, as {}. Use that as the baseline, and \
             this need not be done again.",
            replayed.dir.display()
        ));
        *baseline = replayed;
    }
    if let (Some((baseline, _)), Some(relabelled)) =
        (&mut compared_with, &result.relabelled_baseline)
    {
        *baseline = relabelled;
    }
    let advice = match batch {
        Some(batch) => batch.account(&result.run, compared_with),
        None => how_to_settle(&result.run, compared_with),
    };
    baseline.print_verdict(&result.run, &result.verdict, &advice, output)?;
    let how_to_resume = format!(
        "The finished trials are saved. To go on, add: --resume --out {}",
        result.run.dir.display()
    );
    match &result.ending {
        RunEnding::Finished => {}
        RunEnding::Stopped(cause) => {
            output.note(&format!("The run stopped early: {cause}\n{how_to_resume}"));
        }
        RunEnding::Cancelled => {
            output.note(&format!("Interrupted. {how_to_resume}"));
            return Ok(Exit::Interrupted);
        }
    }
    Ok(result.verdict.standing.into())
}

/// Words an error in terms of the flags that caused it, or that can fix it.
pub fn naming_flags(error: RunSuiteError) -> anyhow::Error {
    match error {
        RunSuiteError::NotLocked(lock) => anyhow!("--locked was given. {lock}"),
        RunSuiteError::NoSimulator {
            cause: SimulatorError::NotNamed,
            ..
        } => anyhow!("{error}, or with --simulator"),
        RunSuiteError::Unpriced(cause) => anyhow!(
            "--max-cost cannot be kept, as {cause}: give the model a `price`, list it under `prices` in \
             suite.yaml, or name a table with --prices"
        ),
        RunSuiteError::AutoRepeatsOfRecording => {
            anyhow!("--repeats auto needs an agent that can make new trials, not a recording")
        }
        RunSuiteError::OutIsBaseline => anyhow!(
            "--out is the baseline, and a run compared with itself would pass: choose another"
        ),
        // These keep their own types, by which they are printed.
        RunSuiteError::UnreadableLock(problems) => problems.into(),
        RunSuiteError::Budget(error) => error.into(),
        RunSuiteError::Incomparable(error) => error.into(),
        RunSuiteError::Store(error) => error.into(),
        RunSuiteError::NoSimulator { .. }
        | RunSuiteError::NoJudge(_)
        | RunSuiteError::AgentEdited { .. } => error.into(),
    }
}

/// Whether a text is a report of a run or a ranking, or what `--json` printed of one.
fn is_report(text: &str) -> bool {
    let is_ranking = is_ranking_page(text)
        || text.starts_with(r#"{"suite":""#) && text.contains(r#","unranked":["#);
    is_ranking
        || is_run_report(text)
        || text.starts_with(r#"{"run":""#) && text.contains(r#","standing":""#)
}
