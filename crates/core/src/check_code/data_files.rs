//! Finds the data files that a check's code names, from its text alone.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use callsheet_files::input::extension;

use super::imports::NODE_ENDINGS;

/// A longer piece of code is no path.
const LONGEST_PATH: usize = 200;

/// The files that the text of a script names: from its folder, from the suite's, or from a folder in those that it names too.
pub(super) fn named_files(script: &Path, text: &str, suite_folder: &Path) -> Vec<PathBuf> {
    let names = possible_names(script, text);
    let mut folders = Vec::new();
    for folder in [suite_folder, script.parent().unwrap_or(suite_folder)] {
        folders.push(folder.to_owned());
        let inside = names.iter().map(|name| folder.join(name));
        folders.extend(inside.filter(|path| path.is_dir()));
    }
    let mut files = Vec::new();
    for name in names {
        // A log is what the check writes, and changes with every run.
        if !matches!(extension(Path::new(name)).as_str(), "" | "log") {
            let paths = folders.iter().map(|folder| folder.join(name));
            files.extend(paths.filter(|path| path.is_file()));
        }
    }
    files
}

/// A path stands in quotes, after a variable in a template, or as a word of a shell script.
fn possible_names<'a>(script: &Path, text: &'a str) -> BTreeSet<&'a str> {
    let ending = extension(script);
    let quoted = text.split(['"', '\'', '`', '\n', '\r', '}', ')']);
    let pieces: Vec<&str> = if ending == "py" || NODE_ENDINGS.contains(&ending.as_str()) {
        quoted.collect()
    } else if ending == "sh" || text.starts_with("#!") {
        quoted.chain(text.split_whitespace()).collect()
    } else {
        // A command's other files may be data or a compiled program.
        Vec::new()
    };
    pieces
        .into_iter()
        .map(|piece| piece.trim_start_matches('/'))
        .filter(|piece| piece.len() <= LONGEST_PATH && piece.contains(char::is_alphanumeric))
        .collect()
}
