//! `callsheet show`

use std::path::PathBuf;

use anyhow::bail;
use callsheet_files::input::suggestion;
use callsheet_report::terminal;
use callsheet_runs::causes::Causes;
use callsheet_runs::{Run, Summary};
use serde_json::json;

use super::settling::how_to_settle;
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Show {
    /// A run's folder
    run: PathBuf,
    /// A case's id, to see all its trials step by step
    case: Option<String>,
    /// List all that did not pass, and no figures
    #[arg(long, ignore_case = true, conflicts_with = "case")]
    by: Option<Grouping>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Grouping {
    /// Each cause of failure, with an example
    Cause,
    /// The worst trial of each case
    Case,
}

impl Show {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let run = output.open_run(&self.run)?;
        match (&self.case, self.by) {
            (Some(id), _) => show_case(&run, id, output)?,
            (None, Some(Grouping::Cause)) => {
                let causes = Causes::of(&run)?;
                output.result(&causes, || Ok(terminal::by_cause(&run, &causes)?))?;
            }
            (None, Some(Grouping::Case)) => {
                let trials = run.shown_trials(run.worst_outcomes())?;
                let trials: Vec<_> = trials.collect::<Result<_, _>>()?;
                output.result(&json!({"trials": trials}), || Ok(terminal::by_case(&run)?))?;
            }
            (None, None) => {
                let summary = Summary::of(&run);
                output.result(&summary, || Ok(terminal::whole_run(&run, &summary)?))?;
                output.advise(&how_to_settle(&run, None))?;
            }
        }
        Ok(Exit::Pass)
    }
}

fn show_case(run: &Run, id: &str, output: Output) -> anyhow::Result<()> {
    let cases = &run.manifest.cases;
    let Some(index) = cases.iter().position(|case| case.id == id) else {
        let ids = cases.iter().map(|case| case.id.as_str());
        bail!("this run has no case `{id}`: {}", suggestion(id, ids));
    };
    let trials: Vec<_> = run
        .shown_trials(run.outcomes_of(index))?
        .collect::<Result<_, _>>()?;
    output.result(&json!({"case": id, "trials": trials}), || {
        if trials.is_empty() {
            return Ok("No trial of this case has ended.\n".to_owned());
        }
        let texts: Vec<String> = trials.iter().map(terminal::whole_trial).collect();
        Ok(texts.join("\n"))
    })
}
