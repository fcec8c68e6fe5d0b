//! `callsheet rescore`

use std::collections::HashSet;
use std::path::PathBuf;

use callsheet_core::suite::Suite;
use callsheet_engine::{AgentUnderTest, RunEnding, RunOptions};
use callsheet_files::digest_changes::DigestChanges;
use callsheet_files::prose::listed;
use callsheet_runs::compare::CaseScope;
use callsheet_runs::{Recording, Run};

use super::baseline::BaselineArgs;
use super::execution::{Execution, conclude, run_with_progress};
use super::judge_batch::{Batch, BatchArgs};
use super::settling::awaits_answer;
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
    #[command(flatten)]
    execution: Execution,
    #[command(flatten)]
    batch: BatchArgs,
    #[command(flatten)]
    baseline: BaselineArgs,
}

impl Rescore {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let suite = self.models.load(&self.suite)?;
        let batch = self.batch.open(&suite)?;
        let mut baseline = self.baseline.open(output)?;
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
        if let Some((earlier, scope)) = baseline.get()
            && let Some(its_suite) = self.suite_to_settle(earlier, scope)?
        {
            let options = RunOptions {
                suite_arguments: Some(self.models.with_suite(&self.suite)),
                batch_judge: batch.as_ref().map(Batch::judge),
                ..self.execution.options_for_baseline()
            };
            let agent = AgentUnderTest::stored(Recording::new(Run::open(&earlier.dir)?));
            let mut settled = run_with_progress(its_suite, agent, options, output)?;
            output.note(&format!(
                "The baseline was scored by the same judge, as {}. Use that as the baseline from now on.",
                settled.run.dir.display()
            ));
            if settled.ending == RunEnding::Cancelled {
                return Ok(Exit::Interrupted);
            }
            settled.run.masking.reveal = output.reveal;
            baseline.replace(settled.run);
        }
        let options = RunOptions {
            suite_arguments: Some(self.models.with_suite(&self.suite)),
            selection: Some(cases.iter().map(|case| case.id.clone()).collect()),
            batch_judge: batch.as_ref().map(Batch::judge),
            ..self.execution.options(&baseline)
        };
        let result = run_with_progress(suite, AgentUnderTest::stored(recording), options, output)?;
        conclude(result, &baseline, batch.as_ref(), output)
    }

    /// The suite to score the baseline with, if all that it lacks is this judge's answers. Any other
    /// difference is left for the comparison to refuse.
    fn suite_to_settle(&self, baseline: &Run, scope: CaseScope) -> anyhow::Result<Option<Suite>> {
        let mut suite = self.models.load(&self.suite)?;
        let manifest = &baseline.manifest;
        let is_scored_as = |suite: &Suite| {
            let digests = suite.digests();
            DigestChanges::between(&manifest.digests, &digests)
                .changed
                .is_empty()
        };
        let Some(judge) = suite.scoring.judge.take() else {
            return Ok(None);
        };
        let had_no_judge = is_scored_as(&suite);
        suite.scoring.judge = Some(judge);
        let lacks_answers = had_no_judge || (awaits_answer(baseline) && is_scored_as(&suite));
        if !lacks_answers || manifest.partition.is_some() {
            return Ok(None);
        }
        let digests: HashSet<_> = manifest
            .cases
            .iter()
            .map(|case| (&case.id, &case.digest))
            .collect();
        suite
            .cases
            .retain(|case| digests.contains(&(&case.id, &case.digest())));
        let is_comparable = match scope {
            CaseScope::Whole => suite.cases.len() == manifest.cases.len(),
            CaseScope::Shared => !suite.cases.is_empty(),
        };
        Ok(is_comparable.then_some(suite))
    }
}
