//! `callsheet silver cast`

use callsheet_silver::cast::cast;
use callsheet_silver::project::Project;
use callsheet_silver::terminal::cast_text;

use super::calling::{CallingArgs, StepResult};
use super::project_args::{ProjectArg, conclude_step};
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Cast {
    #[command(flatten)]
    project: ProjectArg,
    /// Ask the model again, though there is a cast. Sheets that exist are still left alone
    #[arg(long)]
    again: bool,
    #[command(flatten)]
    calling: CallingArgs,
}

impl Cast {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let project = self.project.load_with_prompts(output)?;
        let step = step(&project, self.again, &self.calling, output)?;
        conclude_step(output, &project, &project.features[0], step)
    }
}

pub(super) fn step(
    project: &Project,
    again: bool,
    calling: &CallingArgs,
    output: Output,
) -> anyhow::Result<Option<StepResult>> {
    let step = async |options| cast(project, options, again).await;
    let Some(cast) = calling.run(output, step)? else {
        return Ok(None);
    };
    let text = cast_text(&cast, calling.account(&cast.spending));
    let passed = (cast.spending.waiting == 0).then(|| cast.was_done || cast.is_large_enough());
    calling
        .result(&cast, text, &cast.spending, passed)
        .map(Some)
}
