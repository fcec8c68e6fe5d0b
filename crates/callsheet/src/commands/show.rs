//! `callsheet show`

use std::path::PathBuf;

use anyhow::anyhow;
use callsheet_files::input::suggestion;
use callsheet_report::terminal;
use callsheet_runs::{Run, Summary};
use serde_json::json;

use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Show {
    /// A run's folder
    run: PathBuf,
    /// A case's id
    case: Option<String>,
}

impl Show {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let run = Run::open(&self.run)?;
        let Some(id) = self.case else {
            let summary = Summary::of(&run);
            output.result(&summary, || Ok(terminal::whole_run(&run, &summary)?))?;
            return Ok(Exit::Pass);
        };
        let ids = || run.manifest.cases.iter().map(|case| case.id.as_str());
        let case = ids()
            .position(|other| other == id)
            .ok_or_else(|| anyhow!("this run has no case `{id}`: {}", suggestion(&id, ids())))?;
        let trials = run
            .trials(run.outcomes_of(case))?
            .collect::<Result<Vec<_>, _>>()?;
        output.result(&json!({"case": id, "trials": trials}), || {
            match trials.as_slice() {
                [] => Ok("No trial of this case has ended.\n".to_owned()),
                _ => Ok(trials
                    .iter()
                    .map(terminal::whole_trial)
                    .collect::<Vec<_>>()
                    .join("\n")),
            }
        })?;
        Ok(Exit::Pass)
    }
}
