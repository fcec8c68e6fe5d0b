//! What scoring decided about one trial.

use std::collections::BTreeMap;

use callsheet_files::input::Place;
use serde::{Deserialize, Serialize};

use crate::dimension::Dimension;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    /// The harness could not tell.
    Error,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub status: Status,
    pub score: f64,
    pub critical: bool,
    /// The share of checks passed, for each dimension in which a check was decided.
    pub dimensions: BTreeMap<Dimension, f64>,
    /// Critical ones first.
    pub violations: Vec<Violation>,
    /// Why some check could not be decided.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Violation {
    pub dimension: Dimension,
    /// The case's key, or the name of an unwritten check.
    pub check: String,
    pub critical: bool,
    pub message: String,
    pub at: Place,
    /// The index in the trace of the step at fault, where there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
}

/// A judge's answer to one yes-or-no question.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The check that asked.
    pub check: String,
    pub question: String,
    pub yes: bool,
    pub reason: String,
}

/// By the digest of their question.
pub type Answers = BTreeMap<String, Answer>;
