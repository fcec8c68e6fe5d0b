//! One file a command.

mod check;
mod init;
mod run;
mod selection;
mod show;

use crate::output::{Exit, Output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a small suite and an agent that run as they are
    Init(init::Init),
    /// Validate a suite, and show what its cases cover
    Check(check::Check),
    /// Run an agent against a suite
    Run(run::RunArgs),
    /// Show a run's summary, or one case's traces and violations
    Show(show::Show),
}

impl Command {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        match self {
            Self::Init(command) => command.execute(output),
            Self::Check(command) => command.execute(output),
            Self::Run(command) => command.execute(output),
            Self::Show(command) => command.execute(output),
        }
    }
}
