//! Gives a suite's content a version, which from then on means that content alone.

mod accepted;
mod changelog;
mod error;
mod guard;
mod release;

pub(crate) use accepted::still_accepted;
pub use error::FreezeError;
pub use guard::FreezeGuard;
pub use release::{AcceptedReasons, Frozen, Release};

use callsheet_core::lock::{Content, FORMAT, Lock};
use callsheet_core::suite::{LoadedFrom, Suite};
use callsheet_files::digest::Digest;
use callsheet_files::output::write_file;
use serde_json::json;

use accepted::{Admitted, accept_weak_cases};

/// Writes the lock and a changelog entry. A refusal writes nothing. The guard must be this suite's.
pub fn freeze_suite(
    _guard: &FreezeGuard,
    suite: &Suite,
    release: &Release,
) -> Result<Frozen, FreezeError> {
    check_request(suite, release)?;
    let version = release.version.to_owned();
    let (previous, mut versions, earlier_content, earlier_accepted) = match Lock::read(suite)? {
        Some(lock) => (
            Some(lock.version),
            lock.versions,
            lock.content,
            lock.accepted,
        ),
        None => Default::default(),
    };
    let content = Content::of(suite);
    let digest = Digest::of(&json!(content));
    if versions.get(&version).is_some_and(|other| *other != digest) {
        return Err(FreezeError::Reused(version));
    }
    versions.insert(version.clone(), digest);
    let Admitted {
        accepted,
        only_literal,
    } = accept_weak_cases(suite, release, earlier_accepted)?;
    let reasons = accepted
        .iter()
        .map(|(id, acceptance)| (id.clone(), acceptance.reason.clone()));
    let mut frozen = Frozen {
        version,
        previous,
        cases: suite.cases.len(),
        differences: earlier_content.differences(&content),
        accepted: reasons.collect(),
        only_literal,
        written: Vec::new(),
    };
    if let Some(previous) = frozen.previous.clone() {
        if frozen.differences.is_empty() {
            return if previous == frozen.version {
                Ok(frozen)
            } else {
                Err(FreezeError::Unchanged(previous))
            };
        }
        if !frozen.differences.cases.changed.is_empty() && !release.allow_changes {
            return Err(FreezeError::ChangedCases {
                version: previous,
                cases: frozen.differences.cases.changed,
            });
        }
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

/// Makes the checks that do not depend on earlier versions.
fn check_request(suite: &Suite, release: &Release) -> Result<(), FreezeError> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || ".-_".contains(c);
    if release.version.is_empty() || !release.version.chars().all(is_allowed) {
        return Err(FreezeError::BadVersion(release.version.to_owned()));
    }
    if release.message.trim().is_empty() {
        return Err(FreezeError::NoMessage);
    }
    if suite.loaded_from == LoadedFrom::OneOfItsFiles {
        return Err(FreezeError::NotWhole(suite.folder.clone()));
    }
    let drafts = suite.cases.iter().filter(|case| case.draft);
    let drafts: Vec<String> = drafts.map(|case| case.id.clone()).collect();
    if !drafts.is_empty() {
        return Err(FreezeError::Drafts(drafts));
    }
    Ok(())
}
