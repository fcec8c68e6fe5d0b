//! The files that are known to be an agent's code, wherever they are. They go into its digest, and no
//! change to them is ever taken for output.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use callsheet_core::suite::Suite;
use callsheet_files::digest::Digest;
use callsheet_files::input::{extension, read_bytes};

pub(super) const CODE_EXTENSIONS: [&str; 9] =
    ["py", "js", "mjs", "cjs", "ts", "mts", "rb", "php", "sh"];

/// Adds the files, and the code in the same language beside each, which it may import at any time.
/// A check's file counts only if it is among `files`.
pub(super) fn add(digest: &mut Digest, suite: &Suite, files: Vec<PathBuf>) {
    let mut of_checks = check_files(suite);
    for file in &files {
        of_checks.remove(&real_path(file));
    }
    // By name and content alone, so that a checkout in another place is the same agent.
    let each: BTreeSet<String> = with_neighbours(files)
        .iter()
        .filter(|file| of_checks.is_empty() || !of_checks.contains(&real_path(file)))
        .map(|file| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            Digest::default()
                .text(&name)
                .checked_out(read_bytes(file, &name).unwrap_or_default())
                .finish()
        })
        .collect();
    for file in each {
        digest.text(&file);
    }
}

/// The real paths of the files that a suite's `custom` checks name. They are the suite's, wherever they lie.
pub(super) fn check_files(suite: &Suite) -> BTreeSet<PathBuf> {
    let names: BTreeSet<&String> = suite
        .check_code()
        .flat_map(|code| code.files.keys().chain(code.data.keys()))
        .collect();
    let paths = names.into_iter().map(|name| suite.folder.join(name));
    paths.map(|path| real_path(&path)).collect()
}

pub(super) fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

pub(super) fn is_code(file: &Path) -> bool {
    CODE_EXTENSIONS.contains(&extension(file).as_str())
}

/// The files, and the code in the same language beside each.
pub(super) fn with_neighbours(files: impl IntoIterator<Item = PathBuf>) -> BTreeSet<PathBuf> {
    let mut files: BTreeSet<PathBuf> = files.into_iter().collect();
    let mut places = BTreeSet::new();
    for file in &files {
        if is_code(file)
            && let Some(folder) = file.parent()
        {
            places.insert((folder.to_owned(), extension(file)));
        }
    }
    for (folder, language) in places {
        let Ok(entries) = folder.read_dir() else {
            continue;
        };
        for entry in entries.flatten() {
            let file = entry.path();
            if extension(&file) == language && file.is_file() {
                files.insert(file);
            }
        }
    }
    files
}
