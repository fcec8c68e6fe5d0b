//! `callsheet silver`

mod calibrate;
mod calling;
mod cast;
mod dedup;
mod diversity;
mod freeze;
mod gate;
mod generate;
mod init;
mod report;
mod review;
mod status;

use std::path::PathBuf;

use callsheet_silver::batch::Batch;
use callsheet_silver::project::{Feature, Project};
use callsheet_silver::status::status;
use callsheet_silver::terminal::next_step_text;
use serde::Serialize;

use crate::output::{Exit, Output};

#[derive(clap::Subcommand)]
pub enum Silver {
    /// Write a silver.yaml for the gold set and the documents in a folder
    Init(init::Init),
    /// Work out personas and scenarios from the gold queries
    Cast(cast::Cast),
    /// Have models write a batch of cases for a feature, or go on with one
    Generate(generate::Generate),
    /// Throw out duplicates and unsupported answers, and check the batch's variety
    Gate(gate::Gate),
    /// Read a random sample of the batch in your browser; one wrong case rejects the whole batch
    Review(review::ReviewArgs),
    /// Run an agent on gold and on the batch, and measure the gap
    Calibrate(calibrate::Calibrate),
    /// Add the batch to the feature's suite, as a new version
    Freeze(freeze::Freeze),
    /// Write a web page on a batch: what was rejected and why, its coverage, diversity and calibration
    Report(report::Report),
    /// Show each feature's stage, and the next command
    Status(status::Status),
    /// Remove near-duplicates from a file of cases, or a .txt with a query a line
    Dedup(dedup::Dedup),
    /// Measure how varied a file's queries are
    Diversity(diversity::Diversity),
}

impl Silver {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        match self {
            Self::Init(command) => command.execute(output),
            Self::Cast(command) => command.execute(output),
            Self::Generate(command) => command.execute(output),
            Self::Gate(command) => command.execute(output),
            Self::Review(command) => command.execute(output),
            Self::Calibrate(command) => command.execute(output),
            Self::Freeze(command) => command.execute(output),
            Self::Report(command) => command.execute(output),
            Self::Status(command) => command.execute(output),
            Self::Dedup(command) => command.execute(output),
            Self::Diversity(command) => command.execute(output),
        }
    }
}

#[derive(clap::Args)]
struct ProjectArg {
    /// The folder that holds silver.yaml
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
}

#[derive(clap::Args)]
struct FeatureArgs {
    /// A feature in silver.yaml [default: the only one]
    feature: Option<String>,
    #[command(flatten)]
    project: ProjectArg,
}

impl ProjectArg {
    fn load(&self) -> anyhow::Result<Project> {
        Ok(Project::load(&self.project)?)
    }
}

impl FeatureArgs {
    fn feature<'a>(&self, project: &'a Project) -> anyhow::Result<&'a Feature> {
        Ok(project.feature(self.feature.as_deref())?)
    }

    fn batch<'a>(&self, project: &'a Project) -> anyhow::Result<Batch<'a>> {
        Ok(Batch::latest(project, self.feature(project)?)?)
    }
}

/// Prints a step's result with the feature's stage, and the command to go on with.
fn conclude(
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
