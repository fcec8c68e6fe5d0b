//! `callsheet run`

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::bail;
use callsheet_core::suite::{MAX_REPEATS, Suite};
use callsheet_engine::{Repeats, RunOptions};
use callsheet_models::cache::ResponseCache;
use callsheet_runs::Part;

use super::baseline::BaselineArgs;
use super::execution::{Execution, conclude, run_with_progress};
use super::failed_in::keep_failed;
use super::judge_batch::{Batch, BatchArgs};
use super::lineup::Lineup;
use super::recording::{record, recorder_of};
use super::run_several::run_several;
use super::selection::Selection;
use super::settling::warn_of_missing_judge;
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct RunArgs {
    /// A suite's folder, or a file of cases
    suite: PathBuf,
    #[command(flatten)]
    lineup: Lineup,
    /// Trials of each variation, or `auto` to spend them where outcomes vary [default: the case's `repeats`, or 1]
    #[arg(long, value_name = "N|auto", value_parser = parse_repeats)]
    repeats: Option<Repeats>,
    /// The most trials that `--repeats auto` may run [default: 5 for each variation; with a baseline 6, and 40 more]
    #[arg(long, value_name = "TRIALS")]
    budget: Option<u64>,
    #[command(flatten)]
    execution: Execution,
    #[command(flatten)]
    batch: BatchArgs,
    #[command(flatten)]
    baseline: BaselineArgs,
    #[command(flatten)]
    selection: Selection,
    /// Only the cases that failed, or had no result, in this run
    #[arg(long, value_name = "RUN")]
    failed_in: Option<PathBuf>,
    #[command(flatten)]
    models: super::models::Models,
    #[command(flatten)]
    prices: super::prices::PriceTable,
    /// Run only part M of N, to be joined by `merge`
    #[arg(long, value_name = "M/N")]
    partition: Option<Part>,
    /// Run the trials in an order shuffled by this seed [default: the suite's order]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Keep what the live tools return, and make them answer from that in later runs
    #[arg(long, conflicts_with = "partition")]
    record: bool,
    /// Reuse the responses of the agent's model to equal requests, for each repeat apart [default DIR:
    /// .callsheet-cache in the suite's folder]
    #[arg(long, value_name = "DIR", require_equals = true)]
    cache: Option<Option<PathBuf>>,
}

fn parse_repeats(text: &str) -> Result<Repeats, String> {
    match text.parse() {
        Ok(count @ 1..=MAX_REPEATS) => Ok(Repeats::Fixed(count)),
        _ if text.eq_ignore_ascii_case("auto") => Ok(Repeats::Auto { budget: None }),
        _ => Err(format!(
            "expected `auto`, or a number from 1 to {MAX_REPEATS}"
        )),
    }
}

impl RunArgs {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let mut suite = self.models.load(&self.suite)?;
        self.prices.add_to_suite(&mut suite)?;
        let recorder = self.record.then(|| recorder_of(&suite)).transpose()?;
        let batch = self.batch.open(&suite)?;
        let mut selected = self.selection.of(&suite)?;
        if let Some(run) = &self.failed_in {
            keep_failed(run, &suite, &mut selected, output)?;
        }
        let selection = (selected.len() < suite.cases.len())
            .then(|| selected.iter().map(|case| case.id.clone()).collect());
        let repeats = self.repeats()?;
        let mut agents = self.lineup.load(&suite)?;
        if agents.len() > 1 && (self.record || self.partition.is_some() || batch.is_some()) {
            bail!(
                "--record, --partition and Batch files are for one agent: make each run by itself, and `rank` them"
            );
        }
        let baseline = self.baseline.open(output)?;
        warn_of_missing_judge(&suite, &selected, output);
        let cache = self.open_cache(&suite)?;
        let options = RunOptions {
            cache: cache.clone(),
            selection,
            failed_in: self.failed_in.as_ref().map(|run| run.display().to_string()),
            suite_arguments: Some(self.models.with_suite(&self.suite)),
            repeats,
            seed: self.seed.unwrap_or(0),
            partition: self.partition,
            batch_judge: batch.as_ref().map(Batch::judge),
            ..self.execution.options(&baseline)
        };
        if self.batch.has_results() && !options.resume {
            output.note(
                "This is a new run, and the Batch results fit only traces that come out the same. To settle \
                 an earlier run, use `rescore`, or --resume.",
            );
        }
        if agents.len() > 1 {
            let exit = run_several(&suite, agents, &options, output)?;
            note_reuse(cache.as_deref(), output);
            return Ok(exit);
        }
        let result = run_with_progress(suite, agents.remove(0), options, output)?;
        if let Some(recorder) = &recorder {
            record(recorder, &result, output)?;
        }
        note_reuse(cache.as_deref(), output);
        conclude(result, &baseline, batch.as_ref(), output)
    }

    fn open_cache(&self, suite: &Suite) -> anyhow::Result<Option<Arc<ResponseCache>>> {
        let Some(named) = self.cache.clone() else {
            return Ok(None);
        };
        let folder = named.unwrap_or_else(|| suite.folder.join(".callsheet-cache"));
        Ok(Some(ResponseCache::open(&folder)?))
    }

    fn repeats(&self) -> anyhow::Result<Repeats> {
        match self.repeats.unwrap_or_default() {
            Repeats::Auto { .. } => Ok(Repeats::Auto {
                budget: self.budget,
            }),
            _ if self.budget.is_some() => bail!("--budget is only for --repeats auto"),
            repeats => Ok(repeats),
        }
    }
}

fn note_reuse(cache: Option<&ResponseCache>, output: Output) {
    if let Some(cache) = cache {
        let (reused, calls) = (cache.reused(), cache.reused() + cache.missed());
        output.note(&format!(
            "The cache answered {reused} of {calls} model calls."
        ));
    }
}
