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
    pub fn file(&self, stem: &str) -> Option<(PathBuf, String)> {
        if !self.has_parts {
            return None;
        }
        let path = find_file(&self.folder, stem)?;
        let name = input::name_below(&path, &self.folder);
        Some((path, name))
    }

    /// The files below one of the suite's folders, each with what messages call it.
    pub fn files_in(&self, name: &str, problems: &mut Problems) -> Vec<(PathBuf, String)> {
        if !self.has_parts {
            return Vec::new();
        }
        input::files_below(&self.folder.join(name), &self.folder, problems)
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
    let cases = file
        .ancestors()
        .find(|folder| folder.file_name().is_some_and(|name| name == "cases"))?;
    let folder = parent_of(cases);
    let is_suite = find_file(&folder, "suite").is_some() || find_file(&folder, "tools").is_some();
    is_suite.then_some(folder)
}

fn find_file(folder: &Path, stem: &str) -> Option<PathBuf> {
    ["yaml", "yml", "json"]
        .iter()
        .map(|ending| folder.join(format!("{stem}.{ending}")))
        .find(|path| path.exists())
}
