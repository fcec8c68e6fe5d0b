//! Output that is written as it is made, and appears in one step at the end.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use callsheet_files::input::{Problem, extension};
use callsheet_files::output::records_text;
use serde_json::Value;
use tempfile::TempDir;

/// A hidden place beside a file or folder that does not exist yet.
pub(super) struct Staged {
    folder: TempDir,
    out: PathBuf,
}

impl Staged {
    pub fn beside(out: &Path) -> Result<Self, Problem> {
        if out.exists()
            && !out
                .read_dir()
                .is_ok_and(|mut entries| entries.next().is_none())
        {
            let problem = Problem::in_file(
                &out.display().to_string(),
                "it is already there, and may hold cases that you have edited",
            );
            return Err(problem.help("give `--out` a new name"));
        }
        let make = || {
            let out = std::path::absolute(out)?;
            let parent = out.parent().unwrap_or(&out);
            fs::create_dir_all(parent)?;
            Ok(Self {
                folder: TempDir::new_in(parent)?,
                out,
            })
        };
        make().map_err(|error| Problem::unwritable(out, &error))
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("out")
    }

    pub fn publish(self) -> Result<(), Problem> {
        // Only an empty folder goes, which Windows may not rename over.
        let _ = fs::remove_dir(&self.out);
        fs::rename(self.path(), &self.out).map_err(|error| Problem::unwritable(&self.out, &error))
    }
}

pub(super) struct RecordFile {
    file: BufWriter<File>,
    /// Its ending gives the format.
    name: PathBuf,
    is_empty: bool,
}

impl RecordFile {
    pub fn create(path: &Path, name: &Path) -> Result<Self, Problem> {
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
