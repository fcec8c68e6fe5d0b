//! Finds where a suite's parts are.

use std::path::{Path, PathBuf};

use callsheet_files::input::{self, Problem, Problems};

use crate::suite::definition::LoadedFrom;

/// The endings of the notes that people keep beside their cases and fixtures.
pub(super) const NOTE_ENDINGS: [&str; 2] = ["md", "txt"];

/// The folder of a suite, and how much of it is to be read.
pub(super) struct Layout {
    pub folder: PathBuf,
    /// It is false for a file of cases that stands alone, with no tools, fixtures or settings.
    pub has_parts: bool,
    /// The one file of cases to read, if not all of them.
    pub only_file: Option<PathBuf>,
}

impl Layout {
    /// `path` is a suite's folder, its `suite.yaml`, or a file of cases.
    pub fn of(path: &Path) -> Result<Self, Problem> {
        if path.is_dir() {
            return Ok(Self {
                folder: path.to_owned(),
                has_parts: true,
                only_file: None,
            });
        }
        if !path.exists() {
            let problem = Problem::in_file(&path.display().to_string(), "there is no such suite");
            return Err(problem
                .help("give a suite's folder or a file of cases; `callsheet init` makes a suite"));
        }
        let folder = parent_of(path);
        if find_file(&folder, "suite")
            .is_some_and(|settings| settings.file_name() == path.file_name())
        {
            return Self::of(&folder);
        }
        let suite_folder = suite_around(path);
        Ok(Self {
            has_parts: suite_folder.is_some(),
            folder: suite_folder.unwrap_or(folder),
            only_file: Some(path.to_owned()),
        })
    }

    pub fn loaded_from(&self) -> LoadedFrom {
        match &self.only_file {
            None => LoadedFrom::Folder,
            Some(_) if self.has_parts => LoadedFrom::OneOfItsFiles,
            Some(file) => LoadedFrom::LoneFile(file.clone()),
        }
    }

    /// The name of a suite whose settings give none.
    pub fn default_name(&self) -> String {
        let folder = self.folder.canonicalize().unwrap_or_default();
        let name = match &self.only_file {
            Some(file) if !self.has_parts => file.file_stem(),
            _ => folder.file_name(),
        };
        name.map_or("suite".into(), |name| name.to_string_lossy().into_owned())
    }

    /// The suite's YAML or JSON file of this name, such as `tools`, with what messages call it.
    pub fn file(&self, stem: &str, problems: &mut Problems) -> Option<(PathBuf, String)> {
        if !self.has_parts {
            return None;
        }
        let Some(path) = find_file(&self.folder, stem) else {
            // An editor on Windows adds this ending, and Explorer hides it.
            let as_text = ["yaml", "yml", "json"].map(|ending| format!("{stem}.{ending}.txt"));
            for path in entries_named(&self.folder, &as_text) {
                let problem = Problem::in_file(
                    &input::name_below(&path, &self.folder),
                    "a text file is not read as a part of the suite",
                );
                problems.push(problem.help("take `.txt` off its name"));
            }
            return None;
        };
        let name = input::name_below(&path, &self.folder);
        for other in files_named(&self.folder, stem) {
            // A `tools.json` beside `tools.yaml` may be what the tools were imported from.
            if other != path && input::extension(&other) != "json" {
                let message = format!("`{name}` is here too, and only one of them can be read");
                let problem = Problem::in_file(&input::name_below(&other, &self.folder), message);
                problems.push(problem.help("keep one"));
            }
        }
        Some((path, name))
    }

    /// The files below one of the suite's folders, each with what messages call it.
    pub fn files_in(&self, name: &str, problems: &mut Problems) -> Vec<(PathBuf, String)> {
        if !self.has_parts {
            return Vec::new();
        }
        let mut files = Vec::new();
        for folder in entries_named(&self.folder, &[name.to_owned()]) {
            files.append(&mut input::files_below(&folder, &self.folder, problems));
        }
        files
    }

    /// The folder of the documents that cases cite. It need not exist.
    pub fn documents_folder(&self) -> PathBuf {
        let mut folders = entries_named(&self.folder, &["docs".to_owned()]);
        // The spelling in lower case sorts last.
        folders.pop().unwrap_or_else(|| self.folder.join("docs"))
    }
}

fn parent_of(path: &Path) -> PathBuf {
    match path.parent() {
        Some(parent) if parent != Path::new("") => parent.to_owned(),
        _ => PathBuf::from("."),
    }
}

/// The folder of the suite whose `cases` folder holds this file.
fn suite_around(file: &Path) -> Option<PathBuf> {
    let cases = file.ancestors().find(|folder| {
        folder
            .file_name()
            .is_some_and(|name| name.eq_ignore_ascii_case("cases"))
    })?;
    let folder = parent_of(cases);
    let is_suite = find_file(&folder, "suite").is_some() || find_file(&folder, "tools").is_some();
    is_suite.then_some(folder)
}

/// The YAML or JSON file of this name in a folder. The usual spelling comes before another letter case.
fn find_file(folder: &Path, stem: &str) -> Option<PathBuf> {
    let files = files_named(folder, stem);
    let has_usual_spelling = |file: &&PathBuf| file.file_stem().is_some_and(|name| name == stem);
    files
        .iter()
        .find(has_usual_spelling)
        .or(files.first())
        .cloned()
}

fn files_named(folder: &Path, stem: &str) -> Vec<PathBuf> {
    entries_named(
        folder,
        &["yaml", "yml", "json"].map(|ending| format!("{stem}.{ending}")),
    )
}

/// The entries of a folder that have one of these names, in the order of the names.
///
/// Letter case does not count. It does not on macOS and Windows, so a suite that is written there would
/// otherwise lose a part on Linux.
fn entries_named(folder: &Path, names: &[String]) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let file_name = entry.file_name();
        if let Some(rank) = names
            .iter()
            .position(|name| file_name.eq_ignore_ascii_case(name))
        {
            found.push((rank, entry.path()));
        }
    }
    found.sort();
    found.into_iter().map(|(_, path)| path).collect()
}
