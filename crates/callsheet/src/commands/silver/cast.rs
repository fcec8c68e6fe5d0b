//! `callsheet silver cast`

use callsheet_silver::cast::cast;
use callsheet_silver::terminal::cast_text;

use super::calling::CallingArgs;
use super::project_args::{ProjectArg, conclude};
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Cast {
    #[command(flatten)]
    project: ProjectArg,
    /// Ask the model again, instead of reusing its replies. Sheets that exist are still left alone
    #[arg(long)]
    again: bool,
    #[command(flatten)]
    calling: CallingArgs,
}

impl Cast {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let project = self.project.load()?;
        let step = async |options| cast(&project, options, self.again).await;
        let Some(cast) = self.calling.run(output, step)? else {
            return Ok(Exit::Interrupted);
        };
        let text = cast_text(&cast, self.calling.account(&cast.spending));
        conclude(output, &project, &project.features[0], &cast, &text)?;
        Ok(if cast.spending.waiting > 0 {
            self.calling.unfinished(&cast.spending)
        } else if cast.is_large_enough() {
            Exit::Pass
        } else {
            Exit::Fail
        })
    }
}
