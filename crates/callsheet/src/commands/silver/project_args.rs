//! What the `silver` commands share: the flags that name a project and a feature, and the closing lines.

use std::path::PathBuf;

use callsheet_silver::batch::Batch;
use callsheet_silver::project::{Feature, Project};
use callsheet_silver::status::status;
use callsheet_silver::terminal::next_step_text;
use serde::Serialize;

use crate::output::Output;

#[derive(clap::Args)]
pub struct ProjectArg {
    /// The folder that holds silver.yaml
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub project: PathBuf,
}

#[derive(clap::Args)]
pub struct FeatureArgs {
    /// A feature in silver.yaml [default: the only one]
    pub feature: Option<String>,
    #[command(flatten)]
    pub project: ProjectArg,
}

impl ProjectArg {
    pub fn load(&self) -> anyhow::Result<Project> {
        Ok(Project::load(&self.project)?)
    }
}

impl FeatureArgs {
    pub fn feature<'a>(&self, project: &'a Project) -> anyhow::Result<&'a Feature> {
        Ok(project.feature(self.feature.as_deref())?)
    }

    pub fn batch<'a>(&self, project: &'a Project) -> anyhow::Result<Batch<'a>> {
        Ok(Batch::latest(project, self.feature(project)?)?)
    }
}

/// Prints a step's result with the feature's stage, and the command to go on with.
pub fn conclude(
    output: Output,
    project: &Project,
    feature: &Feature,
    result: &impl Serialize,
    text: &str,
) -> anyhow::Result<()> {
    let status = status(project, feature)?;
    let mut object = serde_json::to_value(result)?;
    object["stage"] = serde_json::to_value(status.stage)?;
    object["next"] = status.next.as_str().into();
    output.result(&object, || Ok(text.to_owned() + &next_step_text(&status)))
}
