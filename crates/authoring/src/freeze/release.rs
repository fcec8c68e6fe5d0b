//! What a freeze is asked to do, and what it did.

use std::collections::BTreeMap;
use std::path::PathBuf;

use callsheet_core::lock::Differences;
use serde::Serialize;

/// The reason that each weak case was accepted for, by the id of the case.
pub type AcceptedReasons = BTreeMap<String, String>;

/// The version that a suite is to be frozen as.
pub struct Release<'a> {
    pub version: &'a str,
    pub message: &'a str,
    pub date: jiff::civil::Date,
    /// Whether cases of the last version may have changed.
    pub allow_changes: bool,
    /// The ids of weak cases to freeze all the same.
    pub accept: &'a [String],
    /// Why those cases may stay weak.
    pub reason: &'a str,
}

/// A version that was frozen.
#[derive(Debug, Serialize)]
pub struct Frozen {
    pub version: String,
    pub previous: Option<String>,
    pub cases: usize,
    /// How it differs from the previous version. If there is none, every case counts as added.
    #[serde(flatten)]
    pub differences: Differences,
    /// The weak cases in it, with the reason that each was accepted for.
    pub accepted: AcceptedReasons,
    /// The cases in it that a misleading reply passes, since they only seek words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub only_literal: Vec<String>,
    /// The lock and the changelog, or nothing if the suite was frozen as this version already.
    pub written: Vec<PathBuf>,
}
