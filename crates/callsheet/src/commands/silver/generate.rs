//! `callsheet silver generate`

use callsheet_silver::generate::{GenerateOptions, generate};
use callsheet_silver::terminal::generation_text;

use super::calling::CallingArgs;
use super::project_args::{FeatureArgs, conclude};
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Generate {
    #[command(flatten)]
    target: FeatureArgs,
    /// Start another batch, and leave the last one behind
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
        let project = self.target.project.load()?;
        let feature = self.target.feature(&project)?;
        let options = GenerateOptions {
            new: self.new,
            finish: self.finish,
        };
        let step = async |pool_options| generate(&project, feature, pool_options, options).await;
        let Some(generation) = self.calling.run(output, step)? else {
            return Ok(Exit::Interrupted);
        };
        for warning in &generation.warnings {
            output.note(&format!("warning: {warning}"));
        }
        let spent = self.calling.account(&generation.spending);
        let text = generation_text(&generation, spent, self.calling.dry_run);
        conclude(output, &project, feature, &generation, &text)?;
        Ok(if !generation.finished {
            self.calling.unfinished(&generation.spending)
        } else if generation.cases == 0 {
            Exit::Fail
        } else {
            Exit::Pass
        })
    }
}
