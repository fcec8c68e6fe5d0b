//! What the `silver` commands share: the flags that name a project and a feature, and the closing lines.

use std::path::PathBuf;

use callsheet_silver::batch::Batch;
use callsheet_silver::project::{Feature, Project};
use callsheet_silver::prompts::unread_prompts;
use callsheet_silver::status::status;
use callsheet_silver::terminal::next_step_text;
use serde::Serialize;

use super::calling::StepResult;
use crate::output::{Exit, Output};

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

    /// Loads the project for a step that calls models, and warns of templates that would have no effect.
    pub fn load_with_prompts(&self, output: Output) -> anyhow::Result<Project> {
        let project = self.load()?;
        for warning in unread_prompts(&project) {
            output.note(&format!("warning: {warning}"));
        }
        Ok(project)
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

/// Concludes a step that calls models. It has no result if the user stopped it.
pub fn conclude_step(
    output: Output,
    project: &Project,
    feature: &Feature,
    step: Option<StepResult>,
) -> anyhow::Result<Exit> {
    let Some(step) = step else {
        return Ok(Exit::Interrupted);
    };
    conclude(output, project, feature, &step.object, &step.text)?;
    Ok(step.exit)
}
