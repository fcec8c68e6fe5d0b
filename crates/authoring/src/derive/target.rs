//! The file that derived cases go to. Each case carries a checksum, so that a file which `derive` wrote
//! can be told from one that holds somebody's work.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use callsheet_core::suite::{Case, LoadedFrom, Suite, read_cases};
use callsheet_files::digest::{Digest, short};
use callsheet_files::input::{Problem, name_below, read_text};
use callsheet_files::output::{records_text, write_file};
use serde_json::Value;

use super::kind::DerivationKind;

/// The key in a case's `metadata`.
const CHECKSUM: &str = "checksum";

/// A file that `derive` may write.
pub struct Target {
    pub path: PathBuf,
    pub(super) kind: DerivationKind,
    /// What an earlier `derive` left in it.
    pub(super) earlier: Vec<Case>,
}

/// Writes a case with the checksum of its content in its `metadata`.
pub(super) fn with_checksum(mut case: Case) -> Value {
    if let Value::Object(metadata) = Arc::make_mut(&mut case.metadata) {
        metadata.shift_remove(CHECKSUM);
    }
    let digest = Digest::of(&case.to_value());
    Arc::make_mut(&mut case.metadata)[CHECKSUM] = short(&digest).into();
    case.to_value()
}

impl Target {
    /// Refuses a file that holds anything but unedited cases of this kind, unless `force` gives it up.
    pub fn claim(path: &Path, kind: DerivationKind, force: bool) -> Result<Self, Problem> {
        // This refuses an extension that cases cannot be written as.
        records_text(path, &[])?;
        let target = Self {
            path: path.to_owned(),
            kind,
            earlier: Vec::new(),
        };
        if force || !path.is_file() {
            return Ok(target);
        }
        let name = path.display().to_string();
        let text = read_text(path, &name)?.replace("\r\n", "\n");
        let earlier = read_cases(path).unwrap_or_default();
        let as_written: Vec<Value> = earlier.iter().cloned().map(with_checksum).collect();
        let is_of_kind = |case: &Case| case.tags.iter().any(|tag| *tag == kind.to_string());
        if text.trim().is_empty()
            || earlier.iter().all(is_of_kind) && records_text(path, &as_written)? == text
        {
            return Ok(Self { earlier, ..target });
        }
        let message = format!("this file was edited, or `derive {kind}` did not write it");
        Err(Problem::in_file(&name, message)
            .help("choose another --out, or replace it with --force"))
    }

    /// Returns a test for whether a case of the suite is in this file.
    pub(super) fn holds(&self, suite: &Suite) -> impl Fn(&Case) -> bool + use<> {
        let name = match (self.path.canonicalize(), suite.folder.canonicalize()) {
            (Ok(path), Ok(folder)) => Some(name_below(&path, &folder)),
            _ => None,
        };
        move |case| name.as_deref() == Some(&case.file)
    }

    /// Names the file in the suite's folder that cases of a kind go to, unless another is chosen.
    pub fn default_path(suite: &Suite, kind: DerivationKind) -> Option<PathBuf> {
        let folder = suite.folder.join("cases").join("derived");
        (suite.loaded_from == LoadedFrom::Folder).then(|| folder.join(format!("{kind}.yaml")))
    }

    /// Whether writing here would lose cases that others are derived from.
    pub fn holds_parents(&self, suite: &Suite) -> bool {
        let holds = self.holds(suite);
        suite
            .cases
            .iter()
            .any(|case| case.parent.is_none() && holds(case))
    }

    /// Whether the suite's folder will be read with this file in it.
    pub fn is_in(&self, suite: &Suite) -> bool {
        match (
            self.path.canonicalize(),
            suite.folder.join("cases").canonicalize(),
        ) {
            (Ok(path), Ok(cases)) => path.starts_with(cases),
            _ => false,
        }
    }

    pub(super) fn write(&self, cases: &[Value]) -> Result<(), Problem> {
        write_file(&self.path, records_text(&self.path, cases)?)
    }
}
