//! `callsheet agreement`

use std::path::PathBuf;

use anyhow::bail;
use callsheet_report::terminal;
use callsheet_runs::{Agreement, Run};

use super::settling::{folder, judge_to_suggest, rescore_command};
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct AgreementArgs {
    /// A run that a judge scored
    run: PathBuf,
    /// A table or list with `case` and `label` (pass or fail), and where needed `variation`, `repeat` and `check`
    /// [default: the labels that `callsheet label` stored with the run]
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
}

impl AgreementArgs {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let run = output.open_run(&self.run)?;
        let agreement = match &self.labels {
            Some(file) => Agreement::of(&run, file)?,
            None => with_stored_labels(&run, output)?,
        };
        output.result(&agreement, || Ok(terminal::agreement(&agreement)))?;
        Ok(Exit::Pass)
    }
}

fn with_stored_labels(run: &Run, output: Output) -> anyhow::Result<Agreement> {
    let agreement = Agreement::of_stored_labels(run)?;
    let name = folder(run);
    let how_to_ask = format!(
        "To ask the judge what only a label has answered, and then measure the new run:\n  {} --judge-labelled",
        rescore_command(
            run,
            None,
            (!run.manifest.has_judge()).then(judge_to_suggest)
        )
    );
    match (agreement.compared(), agreement.left_out) {
        (0, 0) => bail!(
            "{name} has no labels: give some with `callsheet label {name} --sample 60`, or name a file of them \
             with --labels"
        ),
        (0, _) => {
            bail!("no question in {name} has both a label and the judge's answer. {how_to_ask}")
        }
        (_, 0) => {}
        _ => output.note(&how_to_ask),
    }
    Ok(agreement)
}
