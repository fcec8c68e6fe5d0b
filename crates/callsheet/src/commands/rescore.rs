//! `callsheet rescore`

use std::path::PathBuf;

use callsheet_engine::{AgentUnderTest, RunOptions};
use callsheet_files::prose::listed;
use callsheet_runs::{Recording, Run};

use super::baseline::BaselineArgs;
use super::execution::{Execution, conclude, run_with_progress};
use super::judge_batch::{Batch, BatchArgs};
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Rescore {
    /// The run whose traces are scored. It is not changed
    run: PathBuf,
    /// The suite as it is now
    #[arg(long)]
    suite: PathBuf,
    #[command(flatten)]
    models: super::models::Models,
    /// Also ask the judge what a label has answered, so that `agreement` can compare them. The label still decides
    #[arg(long)]
    judge_labelled: bool,
    #[command(flatten)]
    prices: super::prices::PriceTable,
    #[command(flatten)]
    execution: Execution,
    #[command(flatten)]
    batch: BatchArgs,
    #[command(flatten)]
    baseline: BaselineArgs,
}

impl Rescore {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let mut suite = self.models.load(&self.suite)?;
        self.prices.add_to_suite(&mut suite)?;
        let batch = self.batch.open(&suite)?;
        let baseline = self.baseline.open(output)?;
        let recording = Recording::new(Run::open(&self.run)?);
        recording
            .check_can_be_rescored(&suite)
            .map_err(anyhow::Error::msg)?;
        let (cases, added): (Vec<_>, Vec<_>) = suite
            .cases
            .iter()
            .partition(|case| recording.entry(case).is_some());
        if !added.is_empty() {
            output.note(&format!(
                "Left out, as the run lacks them: {}",
                listed(added.iter().map(|case| &case.id), ", ")
            ));
        }
        let removed = recording.cases_not_in(&suite);
        if !removed.is_empty() {
            output.note(&format!(
                "Left out, as the suite lacks them: {}",
                listed(removed, ", ")
            ));
        }
        let selection = recording.run.manifest.selection.clone();
        let options = RunOptions {
            failed_in: selection.and_then(|selection| selection.failed_in),
            suite_arguments: Some(self.models.with_suite(&self.suite)),
            selection: Some(cases.iter().map(|case| case.id.clone()).collect()),
            judges_labelled: self.judge_labelled,
            batch_judge: batch.as_ref().map(Batch::judge),
            ..self.execution.options(&baseline)
        };
        let result = run_with_progress(suite, AgentUnderTest::stored(recording), options, output)?;
        conclude(result, &baseline, batch.as_ref(), output)
    }
}
