//! `callsheet silver gate`

use callsheet_silver::batch::Batch;
use callsheet_silver::gate::gate;
use callsheet_silver::terminal::gate_text;

use super::calling::{CallingArgs, StepResult};
use super::project_args::{FeatureArgs, conclude_step};
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Gate {
    #[command(flatten)]
    target: FeatureArgs,
    /// Reject the cases that no model has checked, instead of waiting for replies
    #[arg(long)]
    finish: bool,
    #[command(flatten)]
    calling: CallingArgs,
}

impl Gate {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let project = self.target.project.load_with_prompts(output)?;
        let batch = self.target.batch(&project)?;
        let step = step(batch, self.finish, &self.calling, output)?;
        conclude_step(output, &project, batch.feature, step)
    }
}

pub(super) fn step(
    batch: Batch,
    finish: bool,
    calling: &CallingArgs,
    output: Output,
) -> anyhow::Result<Option<StepResult>> {
    let step = async |options| gate(batch, options, finish).await;
    let Some(report) = calling.run(output, step)? else {
        return Ok(None);
    };
    let text = gate_text(batch, &report, calling.account(&report.spending));
    let passed = report
        .result
        .as_ref()
        .map(|result| result.failure.is_none());
    calling
        .result(&report, text, &report.spending, passed)
        .map(Some)
}
