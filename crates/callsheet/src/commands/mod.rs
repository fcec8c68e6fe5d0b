//! The commands, each in a file of its own, and the flags that several of them share.

mod agreement;
mod audit;
mod baseline;
mod check;
mod compare;
mod completions;
mod convert;
mod derive;
mod execution;
mod failed_in;
mod first_judge;
mod freeze;
mod import;
mod init;
mod init_agent;
mod init_sources;
mod judge_batch;
mod label;
mod lineup;
mod merge;
mod models;
mod new_suite;
mod page;
mod prices;
mod rank;
mod recording;
mod refused_tools;
mod report;
mod rescore;
mod run;
mod run_several;
mod sanitising;
mod schemas;
mod selection;
mod serve;
mod settling;
mod show;
mod silver;
mod watch;

use crate::output::{Exit, Output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a small suite and an agent that run as they are
    Init(init::Init),
    /// Make a suite of your tests for promptfoo, ADK, DeepEval, Ragas or LangSmith
    Convert(convert::Convert),
    /// Validate a suite, show what its cases cover, and tell whether it matches its lock
    Check(check::Check),
    /// Show that each case can be passed, and that wrong agents fail it
    Audit(audit::Audit),
    /// Write harder cases from those that pass: faults, roles, facts or wordings
    #[command(subcommand)]
    Derive(derive::Derive),
    /// Run an agent against a suite
    Run(run::RunArgs),
    /// Show a run's summary, or one case's traces and violations
    Show(show::Show),
    /// Settle a run's undecided checks on a page, or label a sample to measure its judge
    Label(label::LabelArgs),
    /// Measure a run's judge against a person's labels
    Agreement(agreement::AgreementArgs),
    /// Tell whether a run is worse than its baseline
    Compare(compare::Compare),
    /// Set several agents' runs side by side, by quality, cost and time
    Rank(rank::Rank),
    /// Write a run as a web page, Markdown, JUnit or CSV
    Report(report::Report),
    /// Give a suite's content a version, with a lock and a changelog entry
    Freeze(freeze::Freeze),
    /// Score a run's traces again, by a suite whose expectations or scoring changed
    Rescore(rescore::Rescore),
    /// Join the parts of a run made with --partition, and give its verdict
    Merge(merge::Merge),
    /// Serve one case's world over MCP and HTTP, for trying an agent by hand
    Serve(serve::Serve),
    /// Turn production logs and traces into sanitised draft cases, transcripts or a suite
    Import(import::ImportArgs),
    /// Judge production traffic, and alert when it falls below the gold and silver runs
    Watch(watch::WatchArgs),
    /// Grow a gold set into frozen silver suites, one for each feature
    #[command(subcommand)]
    Silver(silver::Silver),
    /// Write JSON Schemas of Callsheet's files, for editors to complete and check them
    Schemas(schemas::Schemas),
    /// Print a shell's completion script
    Completions(completions::Completions),
}

impl Command {
    /// Carries out the command. `command_line` describes all commands, for `completions`.
    pub fn execute(
        self,
        output: Output,
        command_line: fn() -> clap::Command,
    ) -> anyhow::Result<Exit> {
        match self {
            Self::Init(command) => command.execute(output),
            Self::Convert(command) => command.execute(output),
            Self::Check(command) => command.execute(output),
            Self::Audit(command) => command.execute(output),
            Self::Derive(command) => command.execute(output),
            Self::Run(command) => command.execute(output),
            Self::Show(command) => command.execute(output),
            Self::Label(command) => command.execute(output),
            Self::Agreement(command) => command.execute(output),
            Self::Compare(command) => command.execute(output),
            Self::Rank(command) => command.execute(output),
            Self::Report(command) => command.execute(output),
            Self::Freeze(command) => command.execute(output),
            Self::Rescore(command) => command.execute(output),
            Self::Merge(command) => command.execute(output),
            Self::Schemas(command) => command.execute(output),
            Self::Completions(command) => command.execute(output, command_line()),
            Self::Serve(command) => command.execute(output),
            Self::Watch(command) => command.execute(output),
            Self::Import(command) => command.execute(output),
            Self::Silver(command) => command.execute(output),
        }
    }
}
