//! Arguments, the terminal and exit codes. The logic is in the other crates.

mod commands;
mod logging;
mod output;
mod progress;
mod runtime;

use std::process::ExitCode;

use clap::Parser;
use output::{Exit, Output};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Tells you whether your AI agent got better or worse.
#[derive(Parser)]
#[command(name = "callsheet", version, after_help = Exit::HELP)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Print one JSON object on stdout, and nothing else there
    #[arg(long, global = true)]
    json: bool,
    /// Also print what Callsheet is doing, on stderr
    #[arg(long, global = true)]
    verbose: bool,
}

/// What Linux and macOS give a main thread. Windows gives 1 MB, of which a tool's script may take half.
const STACK_BYTES: usize = 8 << 20;

fn main() -> std::io::Result<ExitCode> {
    let thread = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(run)?;
    Ok(thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

fn run() -> ExitCode {
    let exit = match Cli::try_parse() {
        Ok(Cli {
            command,
            json,
            verbose,
        }) => {
            logging::start(verbose);
            tracing::debug!(version = env!("CARGO_PKG_VERSION"), "started");
            let output = Output { json };
            command
                .execute(output)
                .unwrap_or_else(|error| output.fail(&error))
        }
        Err(usage)
            if usage.use_stderr() && std::env::args_os().any(|argument| argument == "--json") =>
        {
            Output { json: true }.fail(&anyhow::anyhow!(
                "{}",
                usage.to_string().trim_start_matches("error: ")
            ))
        }
        Err(usage) => usage.exit(),
    };
    ExitCode::from(exit as u8)
}
