//! Arguments, the terminal and exit codes. The logic is in the other crates.

mod cli;
mod commands;
mod hints;
mod logging;
mod output;
mod progress;
mod runtime;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// What Linux and macOS give a main thread. Windows gives 1 MB, of which a tool's script may take half.
const STACK_BYTES: usize = 8 << 20;

fn main() -> std::io::Result<ExitCode> {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    match thread.spawn(cli::Cli::run)?.join() {
        Ok(exit) => Ok(ExitCode::from(exit as u8)),
        Err(panic) => std::panic::resume_unwind(panic),
    }
}
