//! Gives a suite's content a version, which from then on means that content alone.

mod accepted;
mod changelog;

use std::path::PathBuf;

pub use accepted::{Reasons, still_accepted};
use callsheet_core::lock::{Content, Differences, FORMAT, Lock};
use callsheet_core::suite::{LoadedFrom, Suite};
use callsheet_files::digest::Digest;
use callsheet_files::input::Problem;
use callsheet_files::output::write_file;
use callsheet_files::prose::listed;
use serde::Serialize;
use serde_json::json;

use crate::audit::WeakCase;

pub struct Release<'a> {
    pub version: &'a str,
    pub message: &'a str,
    pub date: jiff::civil::Date,
    /// Whether cases of the last version may have changed.
    pub allow_changes: bool,
    /// The ids of weak cases to freeze all the same, and why.
    pub accept: &'a [String],
    pub reason: &'a str,
}

#[derive(Debug, Serialize)]
pub struct Frozen {
    pub version: String,
    pub previous: Option<String>,
    pub cases: usize,
    /// From the previous version. With none, every case is added.
    #[serde(flatten)]
    pub differences: Differences,
    /// The weak cases in it, with the reason that each was accepted for.
    pub accepted: Reasons,
    /// The lock and the changelog, or nothing if the suite was frozen as this version already.
    pub written: Vec<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
pub enum FreezeError {
    #[error("`{0}` cannot be a version: use letters, digits, `.`, `-` and `_`, as in 1.2.0")]
    BadVersion(String),
    #[error("the message is empty: say what this version is for")]
    NoMessage,
    #[error("this file is a part of the suite in {}: freeze that folder", .0.display())]
    NotWhole(PathBuf),
    #[error(
        "these cases are still drafts: {}. Read each, and delete its `draft: true` to accept it",
        listed(.0, ", ")
    )]
    Drafts(Vec<String>),
    #[error("version {0} already stands for other content: choose a new version")]
    Reused(String),
    #[error("nothing has changed since version {0}, so there is nothing to freeze")]
    Unchanged(String),
    #[error(
        "existing cases have changed since version {version}: {}. Earlier results for them will not be \
         comparable. Give them new ids, or pass --allow-changes if this is meant",
        listed(cases, ", ")
    )]
    ChangedCases { version: String, cases: Vec<String> },
    #[error(
        "these cases cannot be passed or cannot be failed: {}. `callsheet audit` names the check that each \
         lacks. To freeze them as they are, pass --accept ID,ID --reason TEXT",
        listed(.0.iter().map(|weak| format!("{} ({})", weak.case, weak.flaws[0].message)), ", ")
    )]
    Weak(Vec<WeakCase>),
    #[error("--accept names `{0}`, which is not a case that `callsheet audit` finds weak")]
    NotWeak(String),
    #[error("the reason is empty: say why the accepted cases may stay weak")]
    NoReason,
    #[error(transparent)]
    File(#[from] Problem),
}

/// Writes the lock and a changelog entry. A refusal writes nothing.
pub fn freeze(suite: &Suite, release: &Release) -> Result<Frozen, FreezeError> {
    let version = release.version.to_owned();
    if version.is_empty()
        || !version
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || ".-_".contains(c))
    {
        return Err(FreezeError::BadVersion(version));
    }
    if release.message.trim().is_empty() {
        return Err(FreezeError::NoMessage);
    }
    if suite.loaded_from == LoadedFrom::OneOfItsFiles {
        return Err(FreezeError::NotWhole(suite.folder.clone()));
    }
    let drafts: Vec<String> = suite
        .cases
        .iter()
        .filter(|case| case.draft)
        .map(|case| case.id.clone())
        .collect();
    if !drafts.is_empty() {
        return Err(FreezeError::Drafts(drafts));
    }
    let (previous, mut versions, earlier, accepted) = match Lock::read(suite)? {
        Some(lock) => (
            Some(lock.version),
            lock.versions,
            lock.content,
            lock.accepted,
        ),
        None => Default::default(),
    };
    let content = Content::of(suite);
    let (differences, digest) = (earlier.differences(&content), Digest::of(&json!(content)));
    if versions
        .insert(version.clone(), digest.clone())
        .is_some_and(|other| other != digest)
    {
        return Err(FreezeError::Reused(version));
    }
    let accepted = accepted::settle(suite, release, accepted)?;
    let reasons = accepted
        .iter()
        .map(|(id, acceptance)| (id.clone(), acceptance.reason.clone()))
        .collect();
    let cases = suite.cases.len();
    let mut frozen = Frozen {
        version,
        previous,
        cases,
        differences,
        accepted: reasons,
        written: Vec::new(),
    };
    match frozen.previous.clone() {
        Some(last) if frozen.differences.is_empty() && last == frozen.version => return Ok(frozen),
        Some(last) if frozen.differences.is_empty() => return Err(FreezeError::Unchanged(last)),
        Some(version) if !frozen.differences.cases.changed.is_empty() && !release.allow_changes => {
            return Err(FreezeError::ChangedCases {
                version,
                cases: frozen.differences.cases.changed,
            });
        }
        _ => {}
    }
    // The lock comes last, so that a freeze that was cut short can be run again.
    let changelog = changelog::add_entry(suite, release, &frozen)?;
    let lock = Lock {
        format: FORMAT,
        version: frozen.version.clone(),
        versions,
        accepted,
        content,
    };
    write_file(&Lock::path(suite), format!("{:#}\n", json!(lock)))?;
    frozen.written = vec![Lock::path(suite), changelog];
    Ok(frozen)
}
