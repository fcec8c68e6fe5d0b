//! Every reply that was paid for, appended as it arrives.

use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use callsheet_core::input::read_bytes;
use serde::{Deserialize, Serialize};

use super::{Answer, Request};
use crate::Result;
use crate::store::{self, problem, shown};

pub(super) struct Journal {
    path: PathBuf,
    /// By the digest of the request.
    answers: HashMap<String, Answer>,
    /// Open and locked, unless this is a dry run.
    file: Option<File>,
}

#[derive(Serialize, Deserialize)]
struct Line {
    id: String,
    request: String,
    #[serde(flatten)]
    answer: Answer,
}

impl Journal {
    pub fn open(path: &Path, writable: bool) -> Result<Self> {
        let mut file = writable.then(|| lock(path)).transpose().map_err(|error| problem(path, error))?;
        let mut bytes = Vec::new();
        match &mut file {
            // Windows lets only the handle that holds the lock read.
            Some(file) => _ = file.read_to_end(&mut bytes).map_err(|error| problem(path, error))?,
            None if path.exists() => bytes = read_bytes(path, &shown(path))?,
            None => {}
        }
        // A last line with no end was being written when the process was killed.
        let whole = bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        if let Some(file) = &mut file {
            let cut = file.set_len(whole as u64).and_then(|()| file.seek(io::SeekFrom::End(0)));
            cut.map_err(|error| problem(path, error))?;
        }
        let mut answers = HashMap::new();
        for (text, number) in String::from_utf8_lossy(&bytes[..whole]).lines().zip(1..) {
            let line: Line = store::parse(text, path, number)?;
            answers.insert(line.request, line.answer);
        }
        Ok(Self { path: path.to_owned(), answers, file })
    }

    pub fn get(&self, request: &Request) -> Option<&Answer> {
        self.answers.get(&request.digest)
    }

    pub fn add(&mut self, request: &Request, answer: Answer) -> Result<()> {
        let line = Line { id: request.id.clone(), request: request.digest.clone(), answer };
        if let Some(file) = &mut self.file {
            let text = serde_json::to_string(&store::versioned(&line)).map_err(io::Error::from);
            let written = text.and_then(|text| file.write_all((text + "\n").as_bytes()));
            written.map_err(|error| problem(&self.path, format!("cannot write it: {error}")))?;
        }
        self.answers.insert(line.request, line.answer);
        Ok(())
    }
}

/// Two commands at once would buy every reply twice.
fn lock(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(io::Error::other("another command is using it")),
        // Some network file systems have no locks.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}
