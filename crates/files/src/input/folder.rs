//! Lists the files of a user's folder, without what other programs leave there.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::problem::{Problem, Problems};

/// What Explorer and Finder leave behind.
const SYSTEM_FILES: [&str; 4] = ["Thumbs.db", "desktop.ini", "__MACOSX", "Icon\r"];

/// The files below `folder`, in a fixed order, each with its path below `base` written with
/// `/`. Hidden files, and what editors and file managers leave behind, are passed over.
pub fn files_below(folder: &Path, base: &Path, problems: &mut Problems) -> Vec<(PathBuf, String)> {
    let mut files = Vec::new();
    if !folder.exists() {
        return files;
    }
    let walk = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_passed_over(entry)) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                let name = name_below(entry.path(), base);
                files.push((entry.into_path(), name));
            }
            Ok(_) => {}
            Err(error) => {
                let name = name_below(folder, base);
                problems.push(Problem::in_file(&name, error.to_string()));
            }
        }
    }
    files
}

fn is_passed_over(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    // Office starts the names of its lock files with `~`.
    let is_hidden = name.starts_with(['.', '~']);
    let is_system_file = SYSTEM_FILES
        .iter()
        .any(|system| system.eq_ignore_ascii_case(&name));
    is_hidden || is_system_file || (!entry.file_type().is_dir() && is_editors_copy(&name))
}

/// Whether a file is a backup or a swap file, of an editor or of a merge.
fn is_editors_copy(name: &str) -> bool {
    const ENDINGS: [&str; 6] = ["~", ".bak", ".orig", ".rej", ".swp", ".tmp"];
    let name = name.to_ascii_lowercase();
    let is_autosave = name.starts_with('#') && name.ends_with('#');
    is_autosave || ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// `path` below `base`, written with `/` on every platform.
pub fn name_below(path: &Path, base: &Path) -> String {
    match path.strip_prefix(base) {
        Ok(below) => below
            .iter()
            .map(|part| part.to_string_lossy())
            .collect::<Vec<_>>()
            .join("/"),
        Err(_) => path.display().to_string(),
    }
}
