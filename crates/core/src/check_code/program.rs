//! What a check runs, and the files that it may be in.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use callsheet_files::input::extension;

use super::{data_files, imports};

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
    /// The digest of each other file that this code names, by its path from the folder.
    pub data: Arc<BTreeMap<String, String>>,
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
    pub(super) fn possible_files(&self) -> Vec<String> {
        match self {
            Self::Function(function) if function.names_file() => vec![function.source.clone()],
            Self::Function(function) if function.language == FunctionLanguage::Python => {
                imports::python_files(&function.source)
            }
            Self::Function(_) => Vec::new(),
            Self::Command { words, .. } => {
                let mut files = words.clone();
                // One word may be a whole command, as after `sh -c`.
                let parts = words.iter().flat_map(|word| data_files::shell_words(word));
                let mut is_module = false;
                for part in parts {
                    if is_module {
                        files.extend(imports::python_files(part));
                        files.extend(imports::python_files(&format!("{part}.__main__")));
                    } else if is_script(Path::new(part)) {
                        files.push(part.to_owned());
                    }
                    is_module = part == "-m";
                }
                // A program at an absolute path belongs to the machine, and would tie the digest to it.
                files.retain(|file| Path::new(file).is_relative());
                files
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

fn is_script(file: &Path) -> bool {
    let ending = extension(file);
    ending == "py" || ending == "sh" || imports::NODE_ENDINGS.contains(&ending.as_str())
}
