//! `callsheet silver gate`

use callsheet_silver::gate::gate;
use callsheet_silver::terminal::gate_text;

use super::calling::CallingArgs;
use super::project_args::{FeatureArgs, conclude};
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Gate {
    #[command(flatten)]
    target: FeatureArgs,
    /// Reject the unanswerable cases that no model has confirmed, instead of waiting for replies
    #[arg(long)]
    finish: bool,
    #[command(flatten)]
    calling: CallingArgs,
}

impl Gate {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let project = self.target.project.load()?;
        let batch = self.target.batch(&project)?;
        let step = async |options| gate(batch, options, self.finish).await;
        let Some(report) = self.calling.run(output, step)? else {
            return Ok(Exit::Interrupted);
        };
        let text = gate_text(batch, &report, self.calling.account(&report.spending));
        conclude(output, &project, batch.feature, &report, &text)?;
        Ok(match &report.result {
            None => self.calling.unfinished(&report.spending),
            Some(result) if result.failure.is_some() => Exit::Fail,
            Some(_) => Exit::Pass,
        })
    }
}
