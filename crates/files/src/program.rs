//! Finds the program that a user's command names.

use std::path::PathBuf;

/// What to start for a command's first word.
///
/// Windows itself looks only for `NAME.exe`, and `npx`, `az` and `gcloud` are `.cmd` files there.
pub fn program_path(program: &str) -> PathBuf {
    if !cfg!(windows) {
        return program.into();
    }
    // On Windows a virtual environment has no `python3`, and the system's only opens the Store.
    let program = if program == "python3" {
        "python"
    } else {
        program
    };
    which::which(program).unwrap_or_else(|_| program.into())
}
