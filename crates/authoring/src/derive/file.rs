//! The file that derived cases go to. Each case carries a checksum, so that a file which `derive` wrote
//! can be told from one that holds somebody's work.

use std::path::{Path, PathBuf};

use callsheet_core::suite::{Case, Suite, read_cases};
use callsheet_files::digest::{Digest, short};
use callsheet_files::input::{Problem, name_below, read_text};
use callsheet_files::output::{records_text, write_file};
use serde_json::Value;

use super::Kind;

/// The key in a case's `metadata`.
const CHECKSUM: &str = "checksum";

pub struct Target {
    pub path: PathBuf,
    pub(super) kind: Kind,
    /// What an earlier `derive` left in it.
    pub(super) earlier: Vec<Case>,
}

pub(super) fn sealed(mut case: Case) -> Value {
    if let Value::Object(metadata) = &mut case.metadata {
        metadata.shift_remove(CHECKSUM);
    }
    case.metadata[CHECKSUM] = short(&Digest::of(&case.to_value())).into();
    case.to_value()
}

impl Target {
    /// Refuses a file that holds anything but unedited cases of this kind, unless `force` gives it up.
    pub fn claim(path: &Path, kind: Kind, force: bool) -> Result<Self, Problem> {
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
        let as_written: Vec<Value> = earlier.iter().cloned().map(sealed).collect();
        let is_of_kind = |case: &Case| case.tags.iter().any(|tag| tag == kind.name());
        if text.trim().is_empty()
            || earlier.iter().all(is_of_kind) && records_text(path, &as_written)? == text
        {
            return Ok(Self { earlier, ..target });
        }
        let message = format!(
            "this file was edited, or `derive {}` did not write it",
            kind.name()
        );
        Err(Problem::in_file(&name, message)
            .help("choose another --out, or replace it with --force"))
    }

    /// Tells the suite's cases that are in this file.
    pub(super) fn holds(&self, suite: &Suite) -> impl Fn(&Case) -> bool + use<> {
        let real = self
            .path
            .canonicalize()
            .ok()
            .zip(suite.folder.canonicalize().ok());
        let name = real.map(|(path, folder)| name_below(&path, &folder));
        move |case| name.as_deref() == Some(&case.file)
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
        let real = self
            .path
            .canonicalize()
            .ok()
            .zip(suite.folder.join("cases").canonicalize().ok());
        real.is_some_and(|(path, cases)| path.starts_with(cases))
    }

    pub fn write(&self, cases: &[Value]) -> Result<(), Problem> {
        write_file(&self.path, records_text(&self.path, cases)?)
    }
}
