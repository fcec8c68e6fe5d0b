//! The user's own code that a `custom` check names. Its files are read for their digests, and never run here.

mod data_files;
mod imports;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use callsheet_files::digest::Digest;
use callsheet_files::input::{extension, read_bytes};

/// The names of what a check may ask for.
pub const INPUTS: [&str; 6] = ["reply", "replies", "calls", "changes", "contexts", "case"];

/// All that is needed to run a check.
#[derive(Debug, Clone)]
pub struct CheckCode {
    pub program: Program,
    /// The suite's folder, in which it runs.
    pub folder: PathBuf,
    pub timeout: Duration,
    /// For each file that it names, by its path from the folder, a digest of that file and its imports.
    pub files: BTreeMap<String, String>,
    /// The digests of the data files that this code names.
    pub data: BTreeSet<String>,
}

#[derive(Debug, Clone)]
pub enum Program {
    Function(Function),
    Command {
        /// The program, and then its arguments.
        words: Vec<String>,
        /// The inputs that it reads, if the case says.
        wants: Option<Vec<&'static str>>,
    },
}

#[derive(Debug, Clone)]
pub struct Function {
    pub language: FunctionLanguage,
    /// A file, or the name of a module.
    pub source: String,
    pub name: String,
    pub interpreter: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum FunctionLanguage {
    Python,
    Node,
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Function(function) => write!(f, "{}:{}", function.source, function.name),
            Self::Command { words, .. } => f.write_str(&words.join(" ")),
        }
    }
}

impl Program {
    /// The paths from the suite's folder that may be its files.
    fn possible_files(&self) -> Vec<String> {
        match self {
            Self::Function(function) if function.names_file() => vec![function.source.clone()],
            Self::Function(function) if function.language == FunctionLanguage::Python => {
                imports::python_files(&function.source)
            }
            Self::Function(_) => Vec::new(),
            // A program at an absolute path belongs to the machine, and would tie the digest to it.
            Self::Command { words, .. } => {
                let relative = words.iter().filter(|word| Path::new(word).is_relative());
                relative.cloned().collect()
            }
        }
    }
}

impl Function {
    /// Whether its source is a file, and not a module that may be installed.
    pub(crate) fn names_file(&self) -> bool {
        let ending = extension(Path::new(&self.source));
        match self.language {
            FunctionLanguage::Python => ending == "py",
            FunctionLanguage::Node => imports::NODE_ENDINGS.contains(&ending.as_str()),
        }
    }
}

/// The digests of the files that a suite's checks have named so far, so that each is read once.
#[derive(Default)]
pub(crate) struct CodeDigests(RefCell<HashMap<String, Option<FileDigests>>>);

struct FileDigests {
    /// That of a file and its imports.
    code: String,
    /// Those of the other files that they name.
    data: BTreeSet<String>,
}

impl CodeDigests {
    /// Fills in the `files` and `data` of a check, from its folder.
    pub fn fill_in(&self, check: &mut CheckCode) {
        let mut known = self.0.borrow_mut();
        for name in check.program.possible_files() {
            let read = || digests_of(&check.folder.join(&name), &check.folder);
            if let Some(digests) = known.entry(name.clone()).or_insert_with(read) {
                check.data.extend(digests.data.iter().cloned());
                check.files.insert(name, digests.code.clone());
            }
        }
    }
}

fn digests_of(file: &Path, suite_folder: &Path) -> Option<FileDigests> {
    if !file.is_file() {
        return None;
    }
    let mut code = BTreeSet::new();
    let mut named = BTreeSet::new();
    let mut seen = BTreeSet::new();
    let mut is_new = |file: &Path| file.canonicalize().is_ok_and(|real| seen.insert(real));
    let mut to_read = vec![file.to_owned()];
    let roots = [suite_folder, file.parent()?];
    while let Some(file) = to_read.pop() {
        if !file.is_file() || !is_new(&file) {
            continue;
        }
        let bytes = contents(&file);
        let text = String::from_utf8_lossy(&bytes);
        to_read.extend(imports::possible_imports(&file, &text, &roots));
        named.extend(data_files::named_files(&file, &text, suite_folder));
        code.insert(digest_of(&file, bytes));
    }
    let data = named.into_iter().filter(|file| is_new(file));
    Some(FileDigests {
        code: Digest::of(&code.into_iter().collect()),
        data: data.map(|file| digest_of(&file, contents(&file))).collect(),
    })
}

/// A file that cannot be read is left for the check to complain of.
fn contents(file: &Path) -> Vec<u8> {
    read_bytes(file, &file.to_string_lossy()).unwrap_or_default()
}

/// By name and contents alone, so that a checkout in another place has the same digest.
fn digest_of(file: &Path, contents: Vec<u8>) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    Digest::default().text(&name).checked_out(contents).finish()
}
