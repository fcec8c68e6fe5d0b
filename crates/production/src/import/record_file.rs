//! Writes records one at a time, so that an import need not hold them all.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use callsheet_files::input::{Problem, extension};
use callsheet_files::output::records_text;
use serde_json::Value;

/// A YAML, JSON or JSON Lines file that is being written.
pub(super) struct RecordFile {
    file: BufWriter<File>,
    /// The name that the user knows it by. Its ending gives the format.
    name: PathBuf,
    is_empty: bool,
}

impl RecordFile {
    pub fn create(path: &Path, name: &Path) -> Result<Self, Problem> {
        // This refuses a name whose ending is no format.
        records_text(name, &[])?;
        let file =
            fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| File::create(path));
        Ok(Self {
            file: BufWriter::new(file.map_err(|error| Problem::unwritable(name, &error))?),
            name: name.to_owned(),
            is_empty: true,
        })
    }

    pub fn add(&mut self, record: Value) -> Result<(), Problem> {
        let is_first = std::mem::take(&mut self.is_empty);
        let text = match extension(&self.name).as_str() {
            "json" => format!("{}\n{record:#}", if is_first { "[" } else { "," }),
            "yaml" | "yml" if !is_first => format!("\n{}", records_text(&self.name, &[record])?),
            _ => records_text(&self.name, &[record])?,
        };
        self.file
            .write_all(text.as_bytes())
            .map_err(|error| Problem::unwritable(&self.name, &error))
    }

    pub fn finish(mut self) -> Result<(), Problem> {
        let end = if extension(&self.name) == "json" {
            "\n]\n"
        } else {
            ""
        };
        self.file
            .write_all(end.as_bytes())
            .and_then(|()| self.file.flush())
            .map_err(|error| Problem::unwritable(&self.name, &error))
    }
}
