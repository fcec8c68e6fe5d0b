//! The user's own code that a `custom` check names. Its files are read for their digests, and never run here.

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
pub(crate) struct CodeDigests(RefCell<HashMap<String, Option<String>>>);

impl CodeDigests {
    /// The digest of each file of a program that is in `folder`, by its path from there.
    pub fn of(&self, program: &Program, folder: &Path) -> BTreeMap<String, String> {
        let mut known = self.0.borrow_mut();
        let mut files = BTreeMap::new();
        for name in program.possible_files() {
            let entry = known.entry(name.clone());
            if let Some(digest) = entry.or_insert_with(|| digest_of(&folder.join(&name), folder)) {
                files.insert(name, digest.clone());
            }
        }
        files
    }
}

/// By names and contents alone, so that a checkout in another place has the same digest.
fn digest_of(file: &Path, suite_folder: &Path) -> Option<String> {
    if !file.is_file() {
        return None;
    }
    let mut each = BTreeSet::new();
    let mut seen = BTreeSet::new();
    let mut to_read = vec![file.to_owned()];
    let roots = [suite_folder, file.parent()?];
    while let Some(file) = to_read.pop() {
        if !file.is_file() || !file.canonicalize().is_ok_and(|real| seen.insert(real)) {
            continue;
        }
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let bytes = read_bytes(&file, &name).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        to_read.extend(imports::possible_imports(&file, &text, &roots));
        each.insert(Digest::default().text(&name).checked_out(bytes).finish());
    }
    Some(Digest::of(&each.into_iter().collect()))
}
