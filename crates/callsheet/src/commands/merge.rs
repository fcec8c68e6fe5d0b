//! `callsheet merge`

use std::path::PathBuf;

use callsheet_engine::RunVerdict;
use callsheet_runs::{Run, merge};

use super::baseline::BaselineArgs;
use super::settling::how_to_settle;
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Merge {
    /// Every part of the run
    #[arg(required = true, value_name = "RUN")]
    parts: Vec<PathBuf>,
    /// Where to write the whole run
    #[arg(long, value_name = "RUN")]
    out: PathBuf,
    #[command(flatten)]
    baseline: BaselineArgs,
}

impl Merge {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let parts = self
            .parts
            .iter()
            .map(|part| Run::open(part))
            .collect::<Result<Vec<_>, _>>()?;
        let mut baseline = self.baseline.open(output)?;
        let mut run = merge(&parts, &self.out, |manifest| baseline.admit(manifest))?;
        run.masking.reveal = output.reveal;
        baseline.share_labels(&mut run, output)?;
        let verdict = RunVerdict::of(&run, baseline.get())?;
        let advice = how_to_settle(&run, baseline.get());
        baseline.print_verdict(&run, &verdict, &advice, output)?;
        Ok(verdict.standing.into())
    }
}
