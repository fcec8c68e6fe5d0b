//! `callsheet silver generate`

use callsheet_silver::generate::{GenerateOptions, generate};
use callsheet_silver::project::{Feature, Project};
use callsheet_silver::terminal::generation_text;

use super::calling::{CallingArgs, StepResult};
use super::project_args::{FeatureArgs, conclude_step};
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Generate {
    #[command(flatten)]
    target: FeatureArgs,
    /// Write another batch from the start, and leave the last one behind
    #[arg(long)]
    new: bool,
    /// Close the batch even if some requests get no reply
    #[arg(long)]
    finish: bool,
    #[command(flatten)]
    calling: CallingArgs,
}

impl Generate {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let project = self.target.project.load_with_prompts(output)?;
        let feature = self.target.feature(&project)?;
        let options = GenerateOptions {
            new: self.new,
            finish: self.finish,
            spares_rounds: false,
        };
        let step = step(&project, feature, options, &self.calling, output)?;
        conclude_step(output, &project, feature, step)
    }
}

pub(super) fn step(
    project: &Project,
    feature: &Feature,
    options: GenerateOptions,
    calling: &CallingArgs,
    output: Output,
) -> anyhow::Result<Option<StepResult>> {
    let step = async |pool_options| generate(project, feature, pool_options, options).await;
    let Some(generation) = calling.run(output, step)? else {
        return Ok(None);
    };
    for warning in &generation.warnings {
        output.note(&format!("warning: {warning}"));
    }
    let spending = &generation.spending;
    let text = generation_text(&generation, calling.account(spending), calling.dry_run);
    let passed = generation.finished.then_some(generation.cases > 0);
    calling
        .result(&generation, text, spending, passed)
        .map(Some)
}
