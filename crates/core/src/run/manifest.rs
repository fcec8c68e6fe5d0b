//! `run.json`: enough about the suite and the agent that reading a run needs neither.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::dimension::Dimension;

/// The version of a run's files.
pub const FORMAT: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub suite: String,
    pub agent: String,
    pub started: String,
    pub seed: u64,
    /// For people: dataset, tools, fixtures, scoring, evaluator, model, prompt, and the agent file's own.
    pub versions: BTreeMap<String, String>,
    /// For comparing: a digest for each part of the suite but its cases, which have their own.
    pub digests: BTreeMap<String, String>,
    pub agent_digest: String,
    pub gate: Gate,
    pub cases: Vec<CaseEntry>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CaseEntry {
    pub id: String,
    pub category: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub feature: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// Of the whole case.
    pub digest: String,
    /// Of what the agent meets: the case without its expectations.
    pub task_digest: String,
    /// The dimensions that apply, those of the unwritten checks among them.
    pub dimensions: Vec<Dimension>,
    /// The number of trials planned for each wording.
    pub repeats: Vec<u32>,
}

/// When a run is good enough to ship.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    /// Unset: 1.0 without a baseline, and no floor with one.
    pub min_pass_rate: Option<f64>,
    pub tolerance: f64,
    /// By dimension or category.
    pub tolerances: BTreeMap<String, f64>,
    pub noise: Noise,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Noise {
    /// A drop must be more than chance explains.
    Test,
    /// Any drop beyond tolerance is a regression.
    Ignore,
}

impl Default for Gate {
    fn default() -> Self {
        let strict = [Dimension::Authorization, Dimension::Safety];
        Self {
            min_pass_rate: None,
            tolerance: 0.03,
            tolerances: strict.map(|dimension| (dimension.name().to_owned(), 0.0)).into(),
            noise: Noise::Test,
        }
    }
}
