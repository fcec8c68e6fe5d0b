//! Finds the data files that a check's code names, from its text alone.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use callsheet_files::input::extension;

use super::imports::NODE_ENDINGS;

/// A longer piece of code is no path.
const LONGEST_PATH: usize = 200;
/// How many folders of a path may be named one by one, as in `join("data", "en", "words.txt")`.
const MOST_STEPS: usize = 4;

/// The files that the text of a script names. Other files, such as a compiled program, name none.
pub(super) fn named_in_file(file: &Path, text: &str, suite_folder: &Path) -> Vec<PathBuf> {
    let ending = extension(file);
    let names = if ending == "py" || NODE_ENDINGS.contains(&ending.as_str()) {
        quoted(text).collect()
    } else if ending == "sh" || text.starts_with("#!") {
        quoted(text).chain(shell_words(text)).collect()
    } else {
        return Vec::new();
    };
    let own_folder = file.parent().unwrap_or(suite_folder);
    let mut starts = vec![suite_folder.to_owned(), own_folder.to_owned()];
    if ["..", "parent", "dirname"]
        .iter()
        .any(|sign| text.contains(sign))
    {
        starts.extend([own_folder.join(".."), own_folder.join("../..")]);
    }
    existing_files(names, starts)
}

/// The files that a command names inside its words, as in `--terms=words.txt`.
pub(super) fn named_in_command(words: &[String], suite_folder: &Path) -> Vec<PathBuf> {
    let names = words.iter().flat_map(|word| shell_words(word)).collect();
    existing_files(names, vec![suite_folder.to_owned()])
}

pub(super) fn shell_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "=<;|\"'".contains(c))
}

/// A path stands in quotes, or after a variable in a template.
fn quoted(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(['"', '\'', '`', '\n', '\r', '}', ')']);
    pieces.map(|piece| piece.trim_start_matches("%s").trim_start_matches('/'))
}

/// The files of these names in the `starts`, or in the folders below those that are among the names too.
fn existing_files(mut names: BTreeSet<&str>, starts: Vec<PathBuf>) -> Vec<PathBuf> {
    names.retain(|name| {
        name.len() <= LONGEST_PATH
            && name.contains(char::is_alphanumeric)
            && Path::new(name).is_relative()
    });
    let mut files = Vec::new();
    let mut searched = BTreeSet::new();
    let mut folders = starts;
    for _ in 0..=MOST_STEPS {
        for folder in std::mem::take(&mut folders) {
            // The folder of a suite may be the empty path.
            if !searched.insert(folder.join(".").canonicalize().ok()) {
                continue;
            }
            for path in names.iter().map(|name| folder.join(name)) {
                match path.metadata() {
                    Ok(found) if found.is_dir() => folders.push(path),
                    Ok(found) if found.is_file() && !path.ends_with(".env") => files.push(path),
                    _ => {}
                }
            }
        }
    }
    files
}
