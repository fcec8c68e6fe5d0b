//! Every reply that was paid for, appended as it arrives.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use callsheet_files::input::Problem;
use callsheet_files::stored::{FolderLock, open_after};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::{Answer, Request};
use crate::Result;
use crate::store::{self, problem};

pub(super) struct Journal {
    path: PathBuf,
    /// By the digest of the request.
    answers: HashMap<String, Answer>,
    /// `None` in a dry run.
    file: Option<(File, FolderLock)>,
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
        let claim = writable.then(|| claim(path)).transpose()?;
        let bytes = if path.exists() {
            std::fs::read(path)
        } else {
            Ok(Vec::new())
        };
        let bytes = bytes.map_err(|error| problem(path, format!("cannot read it: {error}")))?;
        // A last line that is not whole was being written when the process was killed.
        let last = bytes
            .iter()
            .rposition(|byte| *byte == b'\n')
            .map_or(0, |end| end + 1);
        let whole = if serde_json::from_slice::<IgnoredAny>(&bytes[last..]).is_ok() {
            bytes.len()
        } else {
            last
        };
        let mut answers = HashMap::new();
        for (text, number) in String::from_utf8_lossy(&bytes[..whole]).lines().zip(1..) {
            let line: Line = store::parse(text, path, number)?;
            answers.insert(line.request, line.answer);
        }
        let open = |claim| open_after(path, whole as u64).map(|(file, _)| (file, claim));
        let file = claim
            .map(open)
            .transpose()
            .map_err(|error| Problem::unwritable(path, &error))?;
        Ok(Self {
            path: path.to_owned(),
            answers,
            file,
        })
    }

    pub fn get(&self, request: &Request) -> Option<&Answer> {
        self.answers.get(&request.digest)
    }

    pub fn add(&mut self, request: &Request, answer: Answer) -> Result<()> {
        let line = Line {
            id: request.id.clone(),
            request: request.digest.clone(),
            answer,
        };
        if let Some((file, _)) = &mut self.file {
            let text = serde_json::to_string(&store::versioned(&line)).map_err(io::Error::from);
            let written = text.and_then(|text| file.write_all((text + "\n").as_bytes()));
            written.map_err(|error| Problem::unwritable(&self.path, &error))?;
        }
        self.answers.insert(line.request, line.answer);
        Ok(())
    }
}

/// Two commands at once would buy every reply twice.
fn claim(path: &Path) -> Result<FolderLock> {
    let claim = FolderLock::of(path.parent().unwrap_or(path))
        .map_err(|error| Problem::unwritable(path, &error))?;
    Ok(claim.ok_or_else(|| problem(path, "another command is using it"))?)
}
