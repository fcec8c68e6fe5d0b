//! Writes records one at a time, so that an import need not hold them all.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use callsheet_files::input::{Problem, extension};
use callsheet_files::output::records_text;
use serde_json::Value;

const BUFFER_BYTES: usize = 64 << 10;

/// A YAML, JSON or JSON Lines file that is being written.
pub(super) struct RecordFile {
    file: BufWriter<File>,
    /// The name that the user knows it by. Its ending gives the format.
    name: PathBuf,
    ending: String,
    is_empty: bool,
}

impl RecordFile {
    pub fn create(path: &Path, name: &Path) -> Result<Self, Problem> {
        // This refuses a name whose ending is no format.
        records_text(name, &[])?;
        let file =
            fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| File::create(path));
        Ok(Self {
            file: BufWriter::with_capacity(
                BUFFER_BYTES,
                file.map_err(|error| Problem::unwritable(name, &error))?,
            ),
            name: name.to_owned(),
            ending: extension(name),
            is_empty: true,
        })
    }

    pub fn add(&mut self, record: Value) -> Result<(), Problem> {
        let is_first = std::mem::take(&mut self.is_empty);
        let file = &mut self.file;
        let written = match self.ending.as_str() {
            "json" => write!(file, "{}\n{record:#}", if is_first { "[" } else { "," }),
            "yaml" | "yml" => {
                let item = records_text(&self.name, &[record])?;
                write!(file, "{}{item}", if is_first { "" } else { "\n" })
            }
            _ => serde_json::to_writer(&mut *file, &record)
                .map_err(Into::into)
                .and_then(|()| writeln!(file)),
        };
        written.map_err(|error| Problem::unwritable(&self.name, &error))
    }

    pub fn finish(mut self) -> Result<(), Problem> {
        let end = if self.ending == "json" { "\n]\n" } else { "" };
        self.file
            .write_all(end.as_bytes())
            .and_then(|()| self.file.flush())
            .map_err(|error| Problem::unwritable(&self.name, &error))
    }
}
