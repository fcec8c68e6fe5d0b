//! An import is written in a hidden folder, and appears at its destination in one step at the end.
//!
//! The folder is removed when the import ends, however it ends, unless the process is killed outright.
//! So each import holds a lock in its folder, and removes the folders beside it whose lock is free.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use callsheet_files::input::Problem;
use tempfile::{TempDir, TempPath};

use super::report::ImportError;

const FOLDER_PREFIX: &str = ".callsheet-import-";
const LOCK: &str = "lock";
const CONTENT: &str = "out";

/// A hidden place for a file or a folder that does not exist yet.
pub(super) struct StagedOutput {
    /// It is dropped first, since Windows cannot remove a folder while a file in it is open.
    _lock: File,
    folder: TempDir,
    out: PathBuf,
}

impl StagedOutput {
    /// Makes a place near `out`, which must be new or an empty folder.
    pub fn beside(out: &Path) -> Result<Self, ImportError> {
        let is_empty_folder = out
            .read_dir()
            .is_ok_and(|mut entries| entries.next().is_none());
        if out.exists() && !is_empty_folder {
            return Err(already_there(out));
        }
        Self::create(out).map_err(|error| Problem::unwritable(out, &error).into())
    }

    fn create(out: &Path) -> io::Result<Self> {
        // The folders above `out` are made only on success, so that a failure leaves nothing.
        let absolute = std::path::absolute(out)?;
        let parent = absolute.ancestors().skip(1).find(|folder| folder.exists());
        let parent = parent.ok_or(io::ErrorKind::NotFound)?;
        remove_abandoned_folders(parent);
        let folder = TempDir::with_prefix_in(FOLDER_PREFIX, parent)?;
        let lock = File::create(folder.path().join(LOCK))?;
        // Where a file system has no locks, no folder is ever taken for abandoned.
        let _ = lock.try_lock();
        Ok(Self {
            _lock: lock,
            folder,
            out: out.to_owned(),
        })
    }

    /// Where to write the file or the folder.
    pub fn path(&self) -> PathBuf {
        self.folder.path().join(CONTENT)
    }

    /// Moves what was written to its destination, unless something has appeared there since.
    pub fn publish(self) -> Result<(), ImportError> {
        match self.move_without_replacing() {
            Ok(()) => Ok(()),
            Err(_) if self.out.symlink_metadata().is_ok() => Err(already_there(&self.out)),
            Err(error) => Err(Problem::unwritable(&self.out, &error).into()),
        }
    }

    fn move_without_replacing(&self) -> io::Result<()> {
        let out = std::path::absolute(&self.out)?;
        if let Some(parent) = out.parent() {
            fs::create_dir_all(parent)?;
        }
        // This removes only an empty folder, which Windows may not rename over.
        let _ = fs::remove_dir(&out);
        if self.path().is_dir() {
            // No system renames a folder over one that has files in it.
            fs::rename(self.path(), &out)
        } else {
            Ok(TempPath::try_from_path(self.path())?.persist_noclobber(&out)?)
        }
    }
}

fn already_there(out: &Path) -> ImportError {
    ImportError::AlreadyThere(Problem::in_file(
        &out.display().to_string(),
        "it is already there, and may hold cases that you have edited",
    ))
}

/// Removes what killed imports left in `parent`. One that cannot be removed is no reason to stop.
fn remove_abandoned_folders(parent: &Path) {
    let Ok(entries) = parent.read_dir() else {
        return;
    };
    for entry in entries.flatten() {
        let is_staging = entry
            .file_name()
            .to_string_lossy()
            .starts_with(FOLDER_PREFIX);
        if is_staging && is_abandoned(&entry.path()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

fn is_abandoned(folder: &Path) -> bool {
    // An import that has written nothing yet may be just about to take its lock.
    if !folder.join(CONTENT).exists() {
        return false;
    }
    let lock = File::options().write(true).open(folder.join(LOCK));
    lock.is_ok_and(|lock| lock.try_lock().is_ok())
}
