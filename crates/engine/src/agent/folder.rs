//! The files that a program may read in its folder, such as prompts and libraries.
//!
//! Nobody can see which of them it does read, so all count but those that a rule shows to be something
//! else. The limits keep this cheap in a folder of any size, and the nearest files are listed first.

use super::sources::{CODE_EXTENSIONS, check_files, is_code, real_path};
use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use callsheet_core::suite::{LoadedFrom, Suite};
use callsheet_files::digest::{Digest, short};
use callsheet_files::input::extension;
use callsheet_runs::Run;
use ignore::{DirEntry, WalkBuilder};

const MAX_DEPTH: usize = 8;
const MAX_FILES: usize = 2_000;
/// How many files and folders are looked at, over all depths.
const MAX_VISITS: usize = 50_000;
const MAX_TOTAL_BYTES: u64 = 64 << 20;
/// A longer file is known by its start and its length.
const MAX_FILE_BYTES: u64 = 1 << 20;

const FOREIGN_FOLDERS: [&str; 3] = ["node_modules", "__pycache__", "site-packages"];
/// A folder of one of these names holds a program's output, unless it is a package of code.
const OUTPUT_FOLDERS: [&str; 4] = ["runs", "logs", "tmp", "cache"];
/// A folder with one of these is a virtual environment, a cache or another suite.
const FOREIGN_MARKERS: [&str; 4] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "suite.yaml"];
const SCRATCH_EXTENSIONS: [&str; 7] = ["log", "out", "pid", "tmp", "bak", "swp", "pyc"];
const TEST_WORDS: [&str; 5] = ["test", "tests", "conftest", "spec", "e2e"];
const SUITE_PARTS: [&str; 4] = ["cases", "fixtures", "suite.lock", "CHANGELOG.md"];
const DATA_EXTENSIONS: [&str; 4] = ["yaml", "yml", "json", "jsonl"];

/// Digests of files, by their paths from the agent's folder.
pub(crate) type FileDigests = BTreeMap<String, String>;

/// The folder that a `command`, `python` or `node` agent runs in.
pub(crate) struct AgentFolder {
    root: PathBuf,
    suite_folder: PathBuf,
    /// The agent file and the suite's parts, which have digests of their own.
    excluded: Arc<HashSet<PathBuf>>,
}

impl AgentFolder {
    pub(super) fn new(folder: &Path, agent_file: &Path, suite: &Suite) -> Self {
        let root = real_path(folder);
        let suite_folder = real_path(&Path::new(".").join(&suite.folder));
        let mut excluded = HashSet::from([root.join(agent_file.file_name().unwrap_or_default())]);
        if let LoadedFrom::LoneFile(cases) = &suite.loaded_from {
            excluded.insert(real_path(cases).with_extension("lock"));
            excluded.insert(real_path(cases));
        }
        excluded.extend(suite.price_table.as_deref().map(real_path));
        excluded.extend(SUITE_PARTS.map(|part| suite_folder.join(part)));
        excluded.extend(check_files(suite));
        for stem in ["suite", "tools"] {
            excluded.extend(
                DATA_EXTENSIONS.map(|format| suite_folder.join(stem).with_extension(format)),
            );
        }
        for document in suite.documents.keys() {
            excluded.insert(suite_folder.join("docs").join(document));
        }
        Self {
            root,
            suite_folder,
            excluded: Arc::new(excluded),
        }
    }

    pub fn path_of(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// The digest of each of the agent's files. That of an empty file is empty.
    pub fn digests(&self, is_report: fn(&str) -> bool) -> FileDigests {
        let mut digests = FileDigests::new();
        let mut bytes_read = 0;
        for path in self.files() {
            let Some((digest, bytes)) = digest_of(&path, is_report) else {
                continue;
            };
            let relative = path.strip_prefix(&self.root).unwrap_or(&path);
            let steps: Vec<_> = relative.iter().map(|step| step.to_string_lossy()).collect();
            digests.insert(steps.join("/"), digest);
            bytes_read += bytes;
            if bytes_read > MAX_TOTAL_BYTES {
                break;
            }
        }
        digests
    }

    pub(super) fn code_apart_from_tests(&self) -> Vec<PathBuf> {
        let is_test = |path: &Path| {
            let relative = path.strip_prefix(&self.root).unwrap_or(path);
            let name = relative.to_string_lossy().to_lowercase();
            let mut words = name.split(|letter: char| !letter.is_alphanumeric());
            words.any(|word| TEST_WORDS.contains(&word))
        };
        let mut files = self.files();
        files.retain(|path| is_code(path) && !is_test(path));
        files
    }

    /// Goes one level deeper in each pass, so that a large subfolder cannot crowd out the others.
    fn files(&self) -> Vec<PathBuf> {
        let mut walker = self.walker();
        let mut files = Vec::new();
        let mut visits = 0;
        for depth in 1..=MAX_DEPTH {
            let mut goes_deeper = false;
            for entry in walker.max_depth(Some(depth)).build().flatten() {
                visits += 1;
                if visits > MAX_VISITS || files.len() == MAX_FILES {
                    return files;
                }
                match entry.file_type() {
                    _ if entry.depth() < depth => {}
                    Some(kind) if kind.is_dir() => goes_deeper = true,
                    Some(kind) if kind.is_file() => files.push(entry.into_path()),
                    _ => {}
                }
            }
            if !goes_deeper {
                break;
            }
        }
        files
    }

    /// A walker that passes over what is hidden, ignored or not the agent's.
    fn walker(&self) -> WalkBuilder {
        let in_repository = self
            .root
            .ancestors()
            .any(|folder| folder.join(".git").exists());
        let excluded = Arc::clone(&self.excluded);
        let suite_folder = self.suite_folder.clone();
        let mut walker = WalkBuilder::new(&self.root);
        walker
            // The ignore files above the folder count only as far up as its repository reaches.
            .parents(in_repository)
            .require_git(in_repository)
            .git_global(false)
            .follow_links(true)
            // This leaves out the file that Callsheet's own output is redirected to.
            .skip_stdout(true)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(move |entry| {
                entry.path() == suite_folder
                    || !(excluded.contains(entry.path()) || is_foreign(entry))
            });
        walker
    }
}

/// Whether its name or its content shows that it is no part of an agent.
fn is_foreign(entry: &DirEntry) -> bool {
    let path = entry.path();
    let name = entry.file_name().to_string_lossy().to_lowercase();
    if entry.file_type().is_some_and(|kind| kind.is_dir()) {
        return FOREIGN_FOLDERS.contains(&name.as_str())
            || OUTPUT_FOLDERS.contains(&name.as_str()) && !holds_code(path)
            || Run::exists(path)
            || FOREIGN_MARKERS
                .iter()
                .any(|marker| path.join(marker).exists());
    }
    let extension = extension(path);
    let is_report = ["report", "junit"]
        .iter()
        .any(|start| name.starts_with(start))
        && ["html", "xml", "csv"].contains(&extension.as_str());
    is_report
        || name.ends_with('~')
        || SCRATCH_EXTENSIONS.contains(&extension.as_str())
        || Run::owns(path)
}

fn holds_code(folder: &Path) -> bool {
    let mut entries = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .take(MAX_FILES);
    entries.any(|entry| CODE_EXTENSIONS.contains(&extension(&entry.path()).as_str()))
}

/// A file's digest, and how many bytes were read for it. A report of Callsheet's own has none.
fn digest_of(path: &Path, is_report: fn(&str) -> bool) -> Option<(String, u64)> {
    let file = File::open(path).ok()?;
    let length = file.metadata().ok()?.len();
    let mut start = Vec::new();
    let bytes_read = file.take(MAX_FILE_BYTES).read_to_end(&mut start).ok()? as u64;
    if bytes_read == 0 {
        return Some((String::new(), 0));
    }
    if is_report(&String::from_utf8_lossy(&start)) {
        return None;
    }
    let unread = length.saturating_sub(bytes_read);
    let digest = Digest::default()
        .checked_out(start)
        .value(&unread.into())
        .finish();
    Some((short(&digest).to_owned(), bytes_read))
}
