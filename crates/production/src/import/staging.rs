//! An import is written in a hidden folder, and appears at its destination in one step at the end.

use std::fs;
use std::path::{Path, PathBuf};

use callsheet_files::input::Problem;
use tempfile::TempDir;

use super::report::ImportError;

/// A hidden place beside a file or folder that does not exist yet.
pub(super) struct StagedOutput {
    folder: TempDir,
    out: PathBuf,
}

impl StagedOutput {
    pub fn beside(out: &Path) -> Result<Self, ImportError> {
        if out.exists()
            && !out
                .read_dir()
                .is_ok_and(|mut entries| entries.next().is_none())
        {
            let problem = Problem::in_file(
                &out.display().to_string(),
                "it is already there, and may hold cases that you have edited",
            );
            return Err(ImportError::AlreadyThere(problem));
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
        Ok(make().map_err(|error| Problem::unwritable(out, &error))?)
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
