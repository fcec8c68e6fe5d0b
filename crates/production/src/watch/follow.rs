//! Follows a growing log or a folder of them, through rotation and restarts.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use callsheet_files::digest::Digest;
use callsheet_files::input::{self, Problem, Problems};
use file_id::FileId;
use serde::{Deserialize, Serialize};

use crate::conversation::RecordPosition;
use crate::read::{Assembler, RecordReader, is_log};

/// How much is read before the conversations in it are dealt with.
const BYTES_AT_ONCE: usize = 1 << 20;

/// Where reading goes on. It holds positions only: a conversation that was not over is read again.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Bookmark {
    files: BTreeMap<u64, Progress>,
    waiting: Vec<RecordPosition>,
}

/// How far one file has been read.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Progress {
    /// The offset of the next record, and the number of lines before it.
    position: (u64, usize),
    /// The file's size and the length of its first line, which tell when it has been started afresh.
    size: u64,
    first_line: usize,
}

/// Reads what is added to a log, or to the logs in a folder. Files are keyed by their [`identity`].
pub struct Follower {
    path: PathBuf,
    /// The watcher's own folder.
    ignored: PathBuf,
    files: BTreeMap<u64, Progress>,
    /// The records of the conversations that were not over when the last watch stopped.
    to_read_again: HashSet<RecordPosition>,
    paths: HashMap<u64, PathBuf>,
    /// The size at which each file was last opened.
    opened_at: HashMap<u64, u64>,
    /// The files that are still to be read, with their sizes. The oldest is last.
    changed: Vec<(u64, u64)>,
    open: Option<(u64, RecordReader)>,
}

impl Follower {
    pub fn new(path: &Path, ignored: &Path, bookmark: Bookmark) -> Result<Self, Problem> {
        let unreadable = |error| {
            Problem::in_file(
                &path.display().to_string(),
                format!("cannot read it: {error}"),
            )
        };
        Ok(Self {
            path: path.canonicalize().map_err(unreadable)?,
            ignored: ignored.canonicalize().unwrap_or_default(),
            files: bookmark.files,
            to_read_again: bookmark.waiting.into_iter().collect(),
            paths: HashMap::new(),
            opened_at: HashMap::new(),
            changed: Vec::new(),
            open: None,
        })
    }

    /// Where a later watch should go on. `waiting` is the records that have been read and not yet
    /// dealt with.
    pub fn bookmark(&self, waiting: impl Iterator<Item = RecordPosition>) -> Bookmark {
        Bookmark {
            files: self.files.clone(),
            waiting: waiting.chain(self.to_read_again.iter().copied()).collect(),
        }
    }

    /// How many conversations with a user's message are waiting to be read. This reads them all.
    pub fn count_conversations(mut self) -> u64 {
        let mut assembler = Assembler::default();
        let mut count = 0;
        loop {
            let caught_up = self.read(&mut assembler, &mut Problems::default());
            let idle_before = if caught_up { u64::MAX } else { 0 };
            for conversation in assembler.take_finished(idle_before) {
                count += u64::from(conversation.turns().next().is_some());
            }
            if caught_up {
                return count;
            }
        }
    }

    pub fn path_of(&self, position: &RecordPosition) -> Option<&Path> {
        self.paths.get(&position.file).map(PathBuf::as_path)
    }

    /// Reads some more. True once it has reached the end of every file.
    pub fn read(&mut self, assembler: &mut Assembler, problems: &mut Problems) -> bool {
        if self.open.is_none() && self.changed.is_empty() {
            self.find_changed_files();
        }
        let mut bytes = 0;
        while bytes < BYTES_AT_ONCE {
            let Some((file, records)) = &mut self.open else {
                let Some((file, size)) = self.changed.pop() else {
                    return true;
                };
                match self.open_file(file, size) {
                    Ok(records) => self.open = Some((file, records)),
                    Err(problem) => problems.push(problem),
                }
                continue;
            };
            let next = records.next_record().unwrap_or_else(|problem| {
                problems.push(problem);
                None
            });
            let Some(record) = next else {
                self.to_read_again.retain(|position| position.file != *file);
                self.open = None;
                continue;
            };
            bytes += record.bytes;
            let progress = self.files.entry(*file).or_default();
            let is_new = record.offset >= progress.position.0;
            progress.position = progress.position.max(records.position);
            let added = assembler.add_record(*file, record, |position| {
                self.to_read_again.remove(position) || is_new
            });
            if is_new && let Err(problem) = added {
                problems.push(problem);
            }
        }
        false
    }

    /// The files below the followed folder, or those beside the followed file, to which rotation may
    /// have renamed it.
    fn candidate_files(&self) -> Vec<PathBuf> {
        if !self.path.is_dir()
            && let Some(folder) = self.path.parent()
        {
            let Ok(entries) = folder.read_dir() else {
                return Vec::new();
            };
            return entries.flatten().map(|entry| entry.path()).collect();
        }
        let below = input::files_below(&self.path, &self.path, &mut Problems::default());
        below.into_iter().map(|(path, _)| path).collect()
    }

    /// Finds the files that have changed. One that was renamed is still known, and one that is gone is
    /// forgotten.
    fn find_changed_files(&mut self) {
        let mut changed = Vec::new();
        self.paths.clear();
        for path in self.candidate_files() {
            let Some(metadata) = path.metadata().ok().filter(Metadata::is_file) else {
                continue;
            };
            let Some(file) = identity(&path, &metadata) else {
                continue;
            };
            let is_in_folder =
                path.starts_with(&self.path) && is_log(&path) && !path.starts_with(&self.ignored);
            if path == self.path || is_in_folder || self.files.contains_key(&file) {
                if self.opened_at.get(&file) != Some(&metadata.len()) {
                    changed.push((
                        metadata.modified().ok(),
                        path.clone(),
                        (file, metadata.len()),
                    ));
                }
                self.paths.insert(file, path);
            }
        }
        changed.sort();
        self.changed = changed.into_iter().rev().map(|(.., file)| file).collect();
        self.files.retain(|file, _| self.paths.contains_key(file));
        self.opened_at
            .retain(|file, _| self.paths.contains_key(file));
        self.to_read_again
            .retain(|position| self.paths.contains_key(&position.file));
    }

    /// Opens a file where reading left off, or at its start if it has been written afresh.
    fn open_file(&mut self, file: u64, size: u64) -> Result<RecordReader, Problem> {
        self.opened_at.insert(file, size);
        let path = &self.paths[&file];
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let progress = self.files.entry(file).or_default();
        let again = self
            .to_read_again
            .iter()
            .filter(|position| position.file == file);
        let start = again
            .map(|position| (position.offset, position.line.saturating_sub(1)))
            .min()
            .unwrap_or(progress.position);
        let mut records = RecordReader::open(path, &name, start, true)?;
        if progress.position.0 > 0
            && (size < progress.size || records.first_line != progress.first_line)
        {
            progress.position = (0, 0);
            records = RecordReader::open(path, &name, progress.position, true)?;
        }
        progress.size = size;
        progress.first_line = records.first_line;
        Ok(records)
    }
}

/// A number that stands for a file. It does not come from the name, which rotation changes and which
/// may itself be private.
fn identity(path: &Path, metadata: &Metadata) -> Option<u64> {
    let mut digest = Digest::default();
    match file_id::get_file_id(path).ok()? {
        // An inode's number is soon given out again, and a device's may change at a restart.
        FileId::Inode { inode_number, .. } => {
            let created = metadata
                .created()
                .ok()
                .and_then(|time| time.duration_since(UNIX_EPOCH).ok());
            digest
                .text(&inode_number.to_string())
                .bytes(&created.unwrap_or_default().as_nanos().to_le_bytes())
        }
        // Windows hands the time of creation on to the next file of the same name.
        FileId::LowRes { file_index, .. } => digest.text(&file_index.to_string()),
        FileId::HighRes { file_id, .. } => digest.text(&file_id.to_string()),
    };
    u64::from_str_radix(callsheet_files::digest::short(&digest.finish()), 16).ok()
}
