//! The files that Callsheet writes for itself, each with the version of its format.

use std::path::Path;

use callsheet_files::input::{Problem, read_text};
use callsheet_files::output::write_file;
use callsheet_files::stored::{self, Unreadable};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;

const FORMAT: u32 = 1;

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

pub(crate) fn problem(path: &Path, message: impl ToString) -> Problem {
    Problem::in_file(&shown(path), message.to_string())
}

/// A path as the user would type it.
pub fn shown(path: &Path) -> String {
    path.strip_prefix(".")
        .ok()
        .filter(|below| *below != Path::new(""))
        .unwrap_or(path)
        .display()
        .to_string()
}

/// `line` is where `text` starts in the file.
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

/// `None` if there is no such file.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    path.exists()
        .then(|| parse(&read_text(path, &shown(path))?, path, 1))
        .transpose()
}

pub(crate) fn write(path: &Path, content: &impl Serialize) -> Result<()> {
    let text =
        serde_json::to_string_pretty(&versioned(content)).map_err(|error| problem(path, error))?;
    Ok(write_file(path, text + "\n")?)
}

/// The numbers that name the folders in `folder`, in order.
pub(crate) fn numbered(folder: &Path) -> Vec<u32> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut numbers: Vec<u32> = entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    numbers.sort_unstable();
    numbers
}

pub(crate) fn last_number(folder: &Path) -> u32 {
    numbered(folder).pop().unwrap_or(0)
}
