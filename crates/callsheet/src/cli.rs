//! The command line as a whole: a command, and the flags that every command takes.

use clap::{CommandFactory, Parser};

use crate::commands::Command;
use crate::output::{Exit, Output, finish_printing};

/// Tells you whether your AI agent got better or worse.
#[derive(Parser)]
#[command(name = "callsheet", version, after_help = Exit::HELP)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object on stdout, and nothing else there
    #[arg(long, global = true)]
    json: bool,
    /// Also print what Callsheet is doing, on stderr
    #[arg(long, global = true)]
    verbose: bool,
    /// Show the values of `sensitive` fields, which are otherwise masked
    #[arg(long, global = true)]
    reveal: bool,
}

impl Cli {
    /// Reads the program's arguments, and carries out their command.
    pub fn run() -> Exit {
        let cli = match Self::try_parse() {
            Ok(cli) => cli,
            Err(message) => return print_usage(&message),
        };
        crate::logging::start(cli.verbose);
        tracing::debug!(version = env!("CARGO_PKG_VERSION"), "started");
        let output = Output {
            json: cli.json,
            reveal: cli.reveal,
        };
        match cli.command.execute(output, Self::command) {
            Ok(exit) => exit,
            Err(error) => output.fail(&error),
        }
    }
}

/// Prints what clap has to say in place of running a command: help, the version or a usage error.
fn print_usage(message: &clap::Error) -> Exit {
    let is_error = message.use_stderr();
    if is_error && std::env::args_os().any(|argument| argument == "--json") {
        let text = message.to_string();
        let error = anyhow::anyhow!("{}", text.trim_start_matches("error: "));
        return Output {
            json: true,
            reveal: false,
        }
        .fail(&error);
    }
    let printed = message.print();
    if is_error {
        return Exit::BadInput;
    }
    match finish_printing(printed) {
        Ok(()) => Exit::Pass,
        Err(error) => Output {
            json: false,
            reveal: false,
        }
        .fail(&error),
    }
}
