//! `callsheet run`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::anyhow;
use callsheet_core::run::{CaseEntry, Manifest, RunWriter, Summary};
use callsheet_core::suite::Suite;
use callsheet_engine::agent::Agent;
use callsheet_engine::runner::{Ending, Job};
use callsheet_engine::trial::Scorer;

use super::selection::Selection;
use super::show::describe;
use crate::output::{Exit, Output};
use crate::progress::Progress;
use crate::runtime::until_interrupted;

#[derive(clap::Args)]
pub struct RunArgs {
    /// A suite's folder, or a file of cases
    suite: PathBuf,
    /// An agent file, or `reference` to play each case's own [default: agent.yaml in the suite's folder]
    #[arg(long, value_name = "FILE|reference")]
    agent: Option<PathBuf>,
    /// Where to write the run [default: a new folder under runs/]
    #[arg(long, value_name = "RUN")]
    out: Option<PathBuf>,
    /// Trials of each wording [default: the case's `repeats`, or 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    repeats: Option<u32>,
    /// Trials at once
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=4096))]
    concurrency: u16,
    #[command(flatten)]
    selection: Selection,
    /// Run the trials in an order shuffled by this seed [default: the suite's order]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl RunArgs {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let suite = Suite::load(&self.suite)?;
        let cases = self.selection.of(&suite)?;
        let agent = match &self.agent {
            Some(name) if name == Path::new("reference") => Agent::reference(),
            Some(file) => Agent::load(file, &suite)?,
            None => Agent::load(&suite.folder.join("agent.yaml"), &suite)?,
        };
        let scorer = Scorer::new(&suite).map_err(|cause| anyhow!(cause))?;
        let entries = cases
            .iter()
            .map(|case| &suite.cases[*case])
            .map(|case| CaseEntry::new(case, agent.repeats(case, self.repeats)));
        let started = jiff::Timestamp::now();
        let manifest = Manifest::new(
            &suite,
            &agent.identity,
            entries.collect(),
            format!("{started:.0}"),
            self.seed.unwrap_or(0),
        );
        let keys = manifest.order(manifest.plan().collect());
        let mut writer = RunWriter::create(&self.out.unwrap_or_else(|| new_folder(started)), manifest)?;

        let job = Arc::new(Job { suite, agent, scorer, cases, concurrency: self.concurrency.into() });
        let mut progress = Progress::new(keys.len());
        let ending =
            until_interrupted(job.run(keys, &mut writer, |trial| progress.advance(trial.verdict.status)))?;
        drop(progress);

        let run = writer.finish();
        let summary = Summary::of(&run);
        output.result(&summary, || describe(&run, &summary))?;
        match ending {
            None => {
                output.note("Interrupted. The finished trials are saved.");
                return Ok(Exit::Interrupted);
            }
            Some(Ok(Ending::Finished)) => {}
            Some(Ok(Ending::Stopped(cause))) => output.note(&format!("The run stopped early: {cause}")),
            Some(Err(error)) => output.note(&format!("The run stopped early: {error}")),
        }
        Ok(summary.standing.into())
    }
}

fn new_folder(started: jiff::Timestamp) -> PathBuf {
    let first = Path::new("runs").join(started.strftime("%Y%m%d-%H%M%S").to_string());
    let numbered = (2..).map(|number| PathBuf::from(format!("{}-{number}", first.display())));
    // Making the folder claims it, so two runs that start in one second cannot share it.
    let is_taken = |folder: &PathBuf| {
        let made = std::fs::create_dir_all("runs").and_then(|()| std::fs::create_dir(folder));
        made.is_err() && folder.exists()
    };
    std::iter::once(first.clone()).chain(numbered).find(|folder| !is_taken(folder)).unwrap_or_default()
}
