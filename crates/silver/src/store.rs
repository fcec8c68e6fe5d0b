//! The files that Callsheet writes for itself, each with the version of its format.

use std::path::Path;

use callsheet_files::input::{Problem, read_text};
use callsheet_files::output::write_file;
use callsheet_files::stored;
use callsheet_files::stored::Unreadable;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;

const FORMAT: u32 = 1;

/// A record with the version of its format before its other keys.
#[derive(Serialize)]
pub(crate) struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    content: T,
}

pub(crate) fn versioned<T>(content: T) -> Versioned<T> {
    Versioned {
        format: FORMAT,
        content,
    }
}

/// Makes a problem that is located in a file or a folder.
pub(crate) fn problem(path: &Path, message: impl ToString) -> Problem {
    Problem::in_file(&shown(path), message.to_string())
}

/// Writes a path as the user would type it, with no `./` before it.
pub fn shown(path: &Path) -> String {
    match path.strip_prefix(".") {
        Ok(below) if below != Path::new("") => below.display().to_string(),
        _ => path.display().to_string(),
    }
}

/// Parses a record. `line` is where `text` starts in the file.
pub(crate) fn parse<T: DeserializeOwned>(text: &str, path: &Path, line: usize) -> Result<T> {
    let at = |line, message: String| Problem::at_line(&shown(path), line, message);
    let problem = |unreadable| match unreadable {
        Unreadable::Newer(format) => at(
            line,
            format!("a later Callsheet wrote it, in format {format}: upgrade"),
        ),
        Unreadable::Damaged(error) => at(
            line + error.line().max(1) - 1,
            format!("it is damaged: {error}"),
        ),
    };
    Ok(stored::parse(text, FORMAT).map_err(problem)?)
}

/// Reads a file that [`write`] wrote, or returns `None` if there is no such file.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    if !path.exists() {
        return Ok(None);
    }
    let text = read_text(path, &shown(path))?;
    parse(&text, path, 1).map(Some)
}

pub(crate) fn write(path: &Path, content: &impl Serialize) -> Result<()> {
    let text =
        serde_json::to_string_pretty(&versioned(content)).map_err(|error| problem(path, error))?;
    Ok(write_file(path, text + "\n")?)
}

/// Lists the numbers that name the folders in `folder`, in order.
pub(crate) fn numbered(folder: &Path) -> Vec<u32> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut numbers: Vec<u32> = entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    numbers.sort_unstable();
    numbers
}

/// Finds the highest of those numbers, or 0 if there is none.
pub(crate) fn last_number(folder: &Path) -> u32 {
    numbered(folder).pop().unwrap_or(0)
}
