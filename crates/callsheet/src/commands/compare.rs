//! `callsheet compare`

use std::path::PathBuf;

use callsheet_report::terminal;
use callsheet_runs::compare::compare;
use callsheet_runs::{Run, Standing};

use super::baseline::scope;
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Compare {
    /// The earlier run
    baseline: PathBuf,
    /// The run to judge, by the `gate` settings that it was made with
    run: PathBuf,
    /// Compare only the cases that both runs have unchanged
    #[arg(long)]
    shared: bool,
}

impl Compare {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        // Reading the runs is most of the work.
        let (baseline, run) = std::thread::scope(|threads| {
            let baseline = threads.spawn(|| Run::open(&self.baseline));
            let run = Run::open(&self.run);
            (
                baseline
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                run,
            )
        });
        let comparison = compare(&baseline?, &run?, scope(self.shared))?;
        output.result(&comparison, || {
            let details = terminal::comparison_details(&comparison, true);
            Ok(format!(
                "{}\n{}\n",
                terminal::comparison_opening(&comparison),
                details.trim_end()
            ))
        })?;
        Ok(Standing::from(comparison.verdict).into())
    }
}
