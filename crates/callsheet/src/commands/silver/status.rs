//! `callsheet silver status`

use callsheet_silver::status::statuses;
use callsheet_silver::terminal::status_text;
use serde_json::json;

use super::project_args::ProjectArg;
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Status {
    /// A feature in silver.yaml [default: all]
    feature: Option<String>,
    #[command(flatten)]
    project: ProjectArg,
}

impl Status {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let project = self.project.load()?;
        let features = statuses(&project, self.feature.as_deref())?;
        output.result(&json!({"features": features}), || {
            Ok(status_text(&features))
        })?;
        Ok(Exit::Pass)
    }
}
