//! `callsheet compare`

use std::path::{Path, PathBuf};

use anyhow::Context;
use callsheet_report::terminal;
use callsheet_runs::{Run, RunError, Standing};

use super::baseline::Baseline;
use super::settling::how_to_settle;
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Compare {
    /// The folder of the earlier run
    baseline: PathBuf,
    /// The folder of the run to judge, by the `gate` settings that it was made with
    run: PathBuf,
    /// Compare only the cases that both runs have unchanged
    #[arg(long)]
    shared: bool,
    #[command(flatten)]
    prices: super::prices::PriceTable,
}

impl Compare {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let (baseline, mut run) = open_both(&self.baseline, &self.run)?;
        self.prices.add_to_runs([&mut run])?;
        let mut baseline = Baseline::new(Some(baseline), self.shared);
        baseline.bring_up_to(&mut run, output)?;
        let comparison = baseline.compare(&run)?.context("no baseline was given")?;
        output.result(&comparison, || {
            let opening = terminal::comparison_opening(&comparison);
            let details = terminal::comparison_details(&comparison, true);
            Ok(format!("{opening}\n{}\n", details.trim_end()))
        })?;
        output.advise(&how_to_settle(&run, baseline.get()))?;
        Ok(Standing::from(comparison.verdict).into())
    }
}

/// Reads the two runs at the same time, since that is most of the command's work.
fn open_both(baseline: &Path, run: &Path) -> Result<(Run, Run), RunError> {
    std::thread::scope(|threads| {
        let reading_baseline = threads.spawn(|| Run::open(baseline));
        let run = Run::open(run);
        match reading_baseline.join() {
            Ok(baseline) => Ok((baseline?, run?)),
            Err(panic) => std::panic::resume_unwind(panic),
        }
    })
}
