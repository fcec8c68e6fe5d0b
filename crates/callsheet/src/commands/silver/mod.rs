//! `callsheet silver`

mod calibrate;
mod calling;
mod cast;
mod dedup;
mod diversity;
mod freeze;
mod gate;
mod generate;
mod grow;
mod init;
mod project_args;
mod report;
mod review;
mod status;

use crate::output::{Exit, Output};

#[derive(clap::Subcommand)]
pub enum Silver {
    /// Write a silver.yaml for the gold set and the documents in a folder
    Init(init::Init),
    /// Take every step up to the review: cast, generate and gate
    Grow(grow::Grow),
    /// Work out personas and scenarios from the gold queries
    Cast(cast::Cast),
    /// Have models write a batch of cases for a feature, or go on with one
    Generate(generate::Generate),
    /// Check each case against the documents, throw out duplicates, and check the batch's variety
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
            Self::Grow(command) => command.execute(output),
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
