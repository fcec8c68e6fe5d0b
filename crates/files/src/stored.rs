//! What all the files that Callsheet keeps for itself share: a format version, one writer, and whole lines.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

/// Why one of Callsheet's own files cannot be read.
pub enum Unreadable {
    /// A later release wrote it, in this format.
    Newer(u32),
    Damaged(serde_json::Error),
}

/// Reads a JSON object whose `format` is at most `known`. A later one may have any shape, and is not damaged.
pub fn parse<T: DeserializeOwned>(text: &str, known: u32) -> Result<T, Unreadable> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    match serde_json::from_str(text).map_err(Unreadable::Damaged)? {
        Version { format } if format > known => Err(Unreadable::Newer(format)),
        _ => serde_json::from_str(text).map_err(Unreadable::Damaged),
    }
}

/// The sole right to write in a folder. The system lets go of it however the process ends.
pub struct FolderLock {
    _lock: File,
}

impl FolderLock {
    /// Takes the lock, making the folder if need be. Returns `None` if another process has it.
    pub fn of(folder: &Path) -> io::Result<Option<Self>> {
        fs::create_dir_all(folder)?;
        // A file of its own, since on Windows nobody else can read a locked one.
        let file = File::options()
            .create(true)
            .append(true)
            .read(true)
            .open(folder.join(".lock"))?;
        // A process that was killed while it started a child leaves the lock with that child for a moment.
        for _ in 0..25 {
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => {
                    std::thread::sleep(std::time::Duration::from_millis(20))
                }
                // Some network file systems have no locks.
                Ok(()) | Err(TryLockError::Error(_)) => return Ok(Some(Self { _lock: file })),
            }
        }
        Ok(None)
    }
}

/// Opens a file of lines to add to it. The torn line after `length` is cut off, and the last whole one is
/// ended if it has no end. Gives the new length too.
pub fn open_after(path: &Path, length: u64) -> io::Result<(File, u64)> {
    // Windows cannot shorten a file that is opened to append.
    let mut file = File::options()
        .create(true)
        .truncate(false)
        .read(true)
        .write(true)
        .open(path)?;
    file.set_len(length)?;
    if length > 0 {
        let mut last = [0];
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
        if last != *b"\n" {
            file.write_all(b"\n")?;
        }
    }
    let length = file.stream_position()?;
    Ok((file, length))
}
