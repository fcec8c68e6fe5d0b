//! The digests of a check's code, and of the data files that it names.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use callsheet_files::digest::Digest;
use callsheet_files::input::read_bytes;

use super::program::{CheckCode, Program};
use super::{data_files, imports};

/// The digests of the files that a suite's checks have named so far, so that each is read once.
#[derive(Default)]
pub(crate) struct CodeDigests {
    code: RefCell<HashMap<String, Option<CodeFile>>>,
    data: RefCell<HashMap<PathBuf, String>>,
    /// The `data` of each program, by how it is written.
    data_of_program: RefCell<HashMap<String, Arc<BTreeMap<String, String>>>>,
}

struct CodeFile {
    /// That of the file and its imports.
    digest: String,
    /// The other files that they name.
    named: BTreeSet<PathBuf>,
}

impl CodeDigests {
    /// Fills in the `files` and `data` of a check, from its folder.
    pub fn fill_in(&self, check: &mut CheckCode) {
        let mut code = self.code.borrow_mut();
        for name in check.program.possible_files() {
            let read = || CodeFile::read(&check.folder.join(&name), &check.folder);
            if let Some(file) = code.entry(name.clone()).or_insert_with(read) {
                check.files.insert(name, file.digest.clone());
            }
        }
        let mut known = self.data_of_program.borrow_mut();
        let data = known.entry(check.program.to_string()).or_insert_with(|| {
            let files = check.files.keys().flat_map(|name| &code[name]);
            let named = files.flat_map(|file| file.named.iter().cloned()).collect();
            Arc::new(self.data_of(check, named))
        });
        check.data = Arc::clone(data);
    }

    fn data_of(&self, check: &CheckCode, mut named: Vec<PathBuf>) -> BTreeMap<String, String> {
        if let Program::Command { words, .. } = &check.program {
            named.extend(data_files::named_in_command(words, &check.folder));
        }
        let mut known = self.data.borrow_mut();
        let mut data = BTreeMap::new();
        for path in named {
            let relative = path.strip_prefix(&check.folder).unwrap_or(&path);
            let name = relative.to_string_lossy().replace('\\', "/");
            if !check.files.contains_key(&name) {
                let digest = known
                    .entry(path)
                    .or_insert_with_key(|path| file_digest(path));
                data.insert(name, digest.clone());
            }
        }
        data
    }
}

impl CodeFile {
    fn read(file: &Path, suite_folder: &Path) -> Option<Self> {
        if !file.is_file() {
            return None;
        }
        let mut each = BTreeSet::new();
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
            named.extend(data_files::named_in_file(&file, &text, suite_folder));
            each.insert(digest_of(&file, bytes));
        }
        named.retain(|file| is_new(file));
        Some(Self {
            digest: Digest::of(&each.into_iter().collect()),
            named,
        })
    }
}

/// The digest that [`CheckCode::data`] would have for a file now.
pub fn file_digest(file: &Path) -> String {
    digest_of(file, contents(file))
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
