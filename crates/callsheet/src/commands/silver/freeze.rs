//! `callsheet silver freeze`

use callsheet_authoring::terminal::freeze_text;
use callsheet_silver::freeze::freeze;

use super::project_args::{FeatureArgs, conclude};
use crate::commands::freeze::ReleaseArgs;
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Freeze {
    #[command(flatten)]
    target: FeatureArgs,
    #[command(flatten)]
    release: ReleaseArgs,
    /// Freeze with no calibration, as for a feature that has no gold. The changelog records the reason
    #[arg(long, value_name = "REASON")]
    waive_calibration: Option<String>,
}

impl Freeze {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let project = self.target.project.load()?;
        let batch = self.target.batch(&project)?;
        let waiver = self.waive_calibration.as_deref();
        let frozen = freeze(batch, &self.release.release(), waiver)?;
        let text = freeze_text(&batch.feature.name, &frozen);
        conclude(output, &project, batch.feature, &frozen, &text)?;
        Ok(Exit::Pass)
    }
}
