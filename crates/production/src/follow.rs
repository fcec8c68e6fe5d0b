//! Follows a growing log or a folder of them, through rotation and restarts.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use callsheet_files::digest::Digest;
use callsheet_files::input::{self, Problem, Problems};
use file_id::FileId;
use serde::{Deserialize, Serialize};

use super::Mark;
use super::read::{Assembler, Records, is_log};

/// How much is read before the conversations in it are dealt with.
const BYTES_AT_ONCE: usize = 1 << 20;

/// Where reading goes on. It holds positions only: a conversation that was not over is read again.
#[derive(Default, Serialize, Deserialize)]
pub struct Bookmark {
    files: BTreeMap<u64, Progress>,
    waiting: Vec<Mark>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Progress {
    position: (u64, usize),
    /// The file's size and the length of its first line, which tell when it has been started afresh.
    size: u64,
    first_line: usize,
}

pub struct Follower {
    path: PathBuf,
    /// The watcher's own folder.
    ignored: PathBuf,
    files: BTreeMap<u64, Progress>,
    to_read_again: HashSet<Mark>,
    paths: HashMap<u64, PathBuf>,
    /// The size at which each file was last opened.
    opened_at: HashMap<u64, u64>,
    changed: Vec<(u64, u64)>,
    open: Option<(u64, Records)>,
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

    /// `waiting` is the records that have been read and not yet dealt with.
    pub fn bookmark(&self, waiting: impl Iterator<Item = Mark>) -> Bookmark {
        Bookmark {
            files: self.files.clone(),
            waiting: waiting.chain(self.to_read_again.iter().copied()).collect(),
        }
    }

    pub fn path_of(&self, mark: &Mark) -> Option<&Path> {
        self.paths.get(&mark.file).map(PathBuf::as_path)
    }

    /// Reads some more. True once it has reached the end of every file.
    pub fn read(&mut self, assembler: &mut Assembler, problems: &mut Problems) -> bool {
        if self.open.is_none() && self.changed.is_empty() {
            self.look();
        }
        let mut bytes = 0;
        while bytes < BYTES_AT_ONCE {
            let Some((file, records)) = &mut self.open else {
                let Some((file, size)) = self.changed.pop() else {
                    return true;
                };
                self.open = self
                    .open_file(file, size)
                    .map_err(|problem| problems.push(problem))
                    .ok()
                    .map(|records| (file, records));
                continue;
            };
            let Some(record) = records
                .next_record()
                .map_err(|problem| problems.push(problem))
                .ok()
                .flatten()
            else {
                self.to_read_again.retain(|mark| mark.file != *file);
                self.open = None;
                continue;
            };
            bytes += record.bytes;
            let progress = self.files.entry(*file).or_default();
            let is_new = record.offset >= progress.position.0;
            progress.position = progress.position.max(records.position);
            let added = assembler.add_record(*file, record, |mark| {
                self.to_read_again.remove(mark) || is_new
            });
            added
                .err()
                .into_iter()
                .filter(|_| is_new)
                .for_each(|problem| problems.push(problem));
        }
        false
    }

    /// Finds the files that have changed. One that was renamed is still known, and one that is gone is forgotten.
    fn look(&mut self) {
        let found: Vec<PathBuf> = match self.path.parent().filter(|_| !self.path.is_dir()) {
            Some(folder) => folder
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path())
                .collect(),
            None => input::files_below(&self.path, &self.path, &mut Problems::default())
                .into_iter()
                .map(|(path, _)| path)
                .collect(),
        };
        let mut changed = Vec::new();
        self.paths.clear();
        for path in found {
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
            .retain(|mark| self.paths.contains_key(&mark.file));
    }

    fn open_file(&mut self, file: u64, size: u64) -> Result<Records, Problem> {
        self.opened_at.insert(file, size);
        let path = &self.paths[&file];
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let progress = self.files.entry(file).or_default();
        let again = self.to_read_again.iter().filter(|mark| mark.file == file);
        let start = again
            .map(|mark| (mark.offset, mark.line.saturating_sub(1)))
            .min()
            .unwrap_or(progress.position);
        let mut records = Records::open(path, &name, start, true)?;
        if progress.position.0 > 0
            && (size < progress.size || records.first_line != progress.first_line)
        {
            progress.position = (0, 0);
            records = Records::open(path, &name, progress.position, true)?;
        }
        (progress.size, progress.first_line) = (size, records.first_line);
        Ok(records)
    }
}

/// Not from the name: rotation changes it, and it may itself be private.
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
