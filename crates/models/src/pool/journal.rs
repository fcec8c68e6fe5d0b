//! Keeps every answer that was paid for, appending each to a file as it arrives.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use callsheet_files::input::Problem;
use callsheet_files::stored::{self, FolderLock, Unreadable, open_after};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::answer::Answer;
use super::request::Request;

const FORMAT: u32 = 1;

/// The answers so far. The default journal has no file, and keeps them only in memory.
#[derive(Default)]
pub(super) struct Journal {
    /// The keys are the digests of the requests.
    answers: HashMap<String, Answer>,
    file: Option<JournalFile>,
}

struct JournalFile {
    path: PathBuf,
    file: File,
    /// Two commands at once would buy every answer twice.
    _lock: FolderLock,
}

#[derive(Serialize, Deserialize)]
struct Line {
    format: u32,
    id: String,
    /// The digest of the request.
    request: String,
    #[serde(flatten)]
    answer: Answer,
}

impl Journal {
    /// Reads the answers in a file, which need not exist. New answers are not added to it.
    pub fn read_only(path: &Path) -> Result<Self, Problem> {
        Ok(Self {
            answers: parse(&read_whole_lines(path)?, path)?,
            file: None,
        })
    }

    /// Reads the answers in a file, and takes the sole right to add to it.
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let unwritable = |error| Problem::unwritable(path, &error);
        let folder = path.parent().unwrap_or(path);
        let Some(lock) = FolderLock::of(folder).map_err(unwritable)? else {
            let name = path.display().to_string();
            return Err(Problem::in_file(&name, "another command is using it"));
        };
        let lines = read_whole_lines(path)?;
        let answers = parse(&lines, path)?;
        let (file, _) = open_after(path, lines.len() as u64).map_err(unwritable)?;
        let file = JournalFile {
            path: path.to_owned(),
            file,
            _lock: lock,
        };
        Ok(Self {
            answers,
            file: Some(file),
        })
    }

    pub fn get(&self, request: &Request) -> Option<&Answer> {
        self.answers.get(&request.digest)
    }

    pub fn add(&mut self, request: &Request, answer: Answer) -> Result<(), Problem> {
        let line = Line {
            format: FORMAT,
            id: request.id.clone(),
            request: request.digest.clone(),
            answer,
        };
        if let Some(JournalFile { path, file, .. }) = &mut self.file {
            append(file, &line).map_err(|error| Problem::unwritable(path, &error))?;
        }
        self.answers.insert(line.request, line.answer);
        Ok(())
    }
}

fn append(file: &mut File, line: &Line) -> io::Result<()> {
    let text = serde_json::to_string(line)? + "\n";
    file.write_all(text.as_bytes())
}

/// Reads the file without a torn last line, which was being written when a process was killed.
fn read_whole_lines(path: &Path) -> Result<Vec<u8>, Problem> {
    if !path.exists() {
        return Ok(Vec::new());
    }
    let mut bytes = std::fs::read(path).map_err(|error| {
        Problem::in_file(
            &path.display().to_string(),
            format!("cannot read it: {error}"),
        )
    })?;
    let last_newline = bytes.iter().rposition(|byte| *byte == b'\n');
    let last_line_start = last_newline.map_or(0, |at| at + 1);
    if serde_json::from_slice::<IgnoredAny>(&bytes[last_line_start..]).is_err() {
        bytes.truncate(last_line_start);
    }
    Ok(bytes)
}

fn parse(lines: &[u8], path: &Path) -> Result<HashMap<String, Answer>, Problem> {
    let mut answers = HashMap::new();
    for (text, number) in String::from_utf8_lossy(lines).lines().zip(1..) {
        let line: Line = stored::parse(text, FORMAT).map_err(|unreadable| {
            let message = match unreadable {
                Unreadable::Newer(format) => {
                    format!("a later Callsheet wrote it, in format {format}: upgrade")
                }
                Unreadable::Damaged(error) => format!("it is damaged: {error}"),
            };
            Problem::at_line(&path.display().to_string(), number, message)
        })?;
        answers.insert(line.request, line.answer);
    }
    Ok(answers)
}
