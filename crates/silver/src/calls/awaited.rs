//! A note beside a journal that its step waits for Batch results, so that no hint leads to paying twice.

use std::path::{Path, PathBuf};

use callsheet_files::input::Problem;
use callsheet_files::prose::argument;
use serde::{Deserialize, Serialize};

use crate::{Result, store};

const FILE: &str = "awaited.json";

#[derive(Serialize, Deserialize)]
struct Awaited {
    /// As the user typed it.
    batch_out: Option<String>,
}

pub(super) fn note(folder: &Path, batch_out: Option<&PathBuf>) -> Result<()> {
    let file = folder.join(FILE);
    if batch_out.is_none() && file.exists() {
        return Ok(());
    }
    store::write(
        &file,
        &Awaited {
            batch_out: batch_out.map(|path| store::shown(path)),
        },
    )
}

pub(crate) fn clear(folder: &Path) -> Result<()> {
    let file = folder.join(FILE);
    if file.exists() {
        std::fs::remove_file(&file).map_err(|error| Problem::unwritable(&file, &error))?;
    }
    Ok(())
}

/// The flags with which the step goes on, after a space. Empty unless it waits.
pub(crate) fn flags(folder: &Path) -> Result<String> {
    let Some(Awaited { batch_out }) = store::read(&folder.join(FILE))? else {
        return Ok(String::new());
    };
    Ok(format!(
        " --batch-in RESULTS --batch-out {}",
        argument(batch_out.as_deref().unwrap_or("FILE"))
    ))
}
