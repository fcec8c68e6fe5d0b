//! Makes a suite of the tests and datasets of promptfoo, ADK, DeepEval, Ragas and LangSmith.
//!
//! Each reader turns a record into a [`Draft`], and notes whatever it could not carry over as it was. A check
//! with no equivalent becomes a `todo`, so that its case cannot pass on the checks that are left.

mod adk;
mod chat;
mod deepeval;
mod draft;
mod format;
mod langsmith;
mod notes;
mod promptfoo;
mod ragas;
mod record;
mod suite_files;
mod tools;

use std::path::{Path, PathBuf};

use callsheet_files::input::{Problem, Problems, read_export};
pub use notes::{Difference, Note, NoteKind};
pub use suite_files::Conversion;

use draft::Draft;
use format::{Format, HEADER};

/// Reads some files, each in any of the formats, and makes one suite of them. Nothing is written.
pub fn convert(paths: &[PathBuf]) -> Result<Conversion, Problems> {
    let mut formats = Vec::new();
    let mut drafts = Vec::new();
    let mut notes = Vec::new();
    for path in paths {
        let format = read_file(path, &mut drafts, &mut notes)?;
        if !formats.contains(&format.name()) {
            formats.push(format.name());
        }
    }
    Ok(Conversion::of(formats, drafts, notes)?)
}

/// Adds a file's cases to `drafts`, and the notes on the file as a whole to `notes`.
fn read_file(
    path: &Path,
    drafts: &mut Vec<Draft>,
    notes: &mut Vec<Note>,
) -> Result<Format, Problems> {
    let name = path.display().to_string();
    let records = read_export(path, &name, HEADER)?;
    if records.is_empty() {
        return Err(Problem::in_file(&name, "there is no test or example here").into());
    }
    let Some(format) = Format::of(&name, &records) else {
        let message = "this is no file of promptfoo, ADK, DeepEval, Ragas or LangSmith";
        let help = "a file with columns such as `Question` and `Answer` needs no converting: give it to \
                    `callsheet run`. For promptfoo, name the config";
        return Err(Problem::in_file(&name, message).help(help).into());
    };
    let read_row = match format {
        Format::Promptfoo => {
            drafts.extend(promptfoo::read(path, records, notes)?);
            return Ok(format);
        }
        Format::Adk => {
            drafts.extend(adk::read(path, records, notes)?);
            return Ok(format);
        }
        Format::DeepEval => deepeval::read_golden,
        Format::Ragas => ragas::read_sample,
        Format::LangSmith => langsmith::read_example,
    };
    notes.push(Note::new(
        NoteKind::Unused,
        "metrics",
        "they are in your code and not in the dataset, so each case has only the checks that its own fields give",
    ));
    for (line, row) in records {
        let place = format!("{name}:{line}");
        drafts.push(Draft::read(place, |draft| read_row(row, draft)));
    }
    Ok(format)
}
