//! Which code an agent is, as far as can be seen from outside it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use callsheet_files::digest::Digest;
use callsheet_files::input::{extension, read_bytes};

const CODE: [&str; 9] = ["py", "js", "mjs", "cjs", "ts", "mts", "rb", "php", "sh"];

/// Adds the files, and the code in the same language beside each, which it may import at any time.
pub(super) fn add(digest: &mut Digest, files: impl IntoIterator<Item = PathBuf>) {
    let mut files: BTreeSet<PathBuf> = files.into_iter().collect();
    let code = files
        .iter()
        .filter(|file| CODE.contains(&extension(file).as_str()));
    let places: BTreeSet<(PathBuf, String)> = code
        .filter_map(|file| Some((file.parent()?.to_owned(), extension(file))))
        .collect();
    for (folder, language) in places {
        let beside = folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        files.extend(beside.filter(|file| extension(file) == language && file.is_file()));
    }
    // By name and content alone, so that a checkout in another place is the same agent.
    let each: BTreeSet<String> = files
        .iter()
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
