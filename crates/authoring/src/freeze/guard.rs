//! Lets one freeze of a suite run at a time.
//!
//! A freeze reads the suite's lock and changelog and then replaces them, so of two at once one would
//! be lost. The operating system holds the exclusion, so a killed process leaves nothing behind.

use std::fs::File;
use std::io;
use std::path::Path;

use callsheet_files::digest::Digest;

/// The right to freeze a suite, which other processes wait for until this is dropped.
pub struct FreezeGuard {
    _locked: Option<File>,
}

impl FreezeGuard {
    /// Waits for any other freeze of the suite at `path`, a folder or a file of cases, to end. The
    /// suite is to be loaded afterwards, since `silver freeze` adds files to it.
    ///
    /// Where nothing can be locked, the freeze goes ahead unguarded.
    pub fn wait_for(path: &Path) -> Self {
        Self {
            _locked: lock(path).ok(),
        }
    }
}

fn lock(path: &Path) -> io::Result<File> {
    // A file's own folder is where its lock and changelog go, even if the file is a link.
    let folder = match path.parent() {
        Some(parent) if !path.is_dir() => Path::new(".").join(parent),
        _ => path.to_owned(),
    };
    let folder = folder.canonicalize()?;
    lock_folder(&folder).or_else(|_| lock_stand_in(&folder))
}

/// Locks the folder itself, which adds no file to it.
fn lock_folder(folder: &Path) -> io::Result<File> {
    let file = File::open(folder)?;
    file.lock()?;
    Ok(file)
}

/// Locks a temporary file named after the folder. Windows and some network file systems cannot lock
/// a folder.
fn lock_stand_in(folder: &Path) -> io::Result<File> {
    let digest = Digest::of_text(&folder.to_string_lossy());
    let path = std::env::temp_dir().join(format!("callsheet-freeze-{digest}"));
    let file = File::options()
        .create(true)
        .append(true)
        .read(true)
        .open(path)?;
    file.lock()?;
    Ok(file)
}
