//! `callsheet agreement`

use std::path::PathBuf;

use callsheet_report::terminal;
use callsheet_runs::Agreement;

use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct AgreementArgs {
    /// A run that a judge scored
    run: PathBuf,
    /// A table or list with `case` and `label` (pass or fail), and where needed `variation`, `repeat` and `check`
    #[arg(long, value_name = "FILE")]
    labels: PathBuf,
}

impl AgreementArgs {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let agreement = Agreement::of(&output.open_run(&self.run)?, &self.labels)?;
        output.result(&agreement, || Ok(terminal::agreement(&agreement)))?;
        Ok(Exit::Pass)
    }
}
