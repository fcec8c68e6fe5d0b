//! `run.json`: enough about the suite and the agent that reading a run needs neither.

use std::collections::BTreeMap;

use callsheet_core::dimension::Dimension;
use callsheet_core::suite::{Case, GateSettings, Suite};
use callsheet_files::digest::{Digest, short};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::{Partition, TrialKey};

/// The version of a run's files.
pub const FORMAT: u32 = 1;

/// The versions that describe the test. All others describe the agent.
pub(crate) const SUITE_VERSIONS: [&str; 6] = [
    "dataset",
    "tools",
    "fixtures",
    "scoring",
    "evaluator",
    "simulator",
];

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
    /// The digests of the files in the folder of a `command` or `python` agent, by their paths there.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub agent_files: BTreeMap<String, String>,
    pub gate: GateSettings,
    /// Set by `--repeats auto`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auto: Option<AutoRepeats>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partition: Option<Partition>,
    pub cases: Vec<CaseEntry>,
}

/// Says that the repeats were chosen by outcomes, which the rates and the gate must allow for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct AutoRepeats {
    /// The most trials that the run may have.
    pub budget: u64,
    /// How many of each wording's first trials decide how many follow. 0 where a baseline decides.
    pub pilot: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CaseEntry {
    pub id: String,
    /// The id of the case that it was derived from, which the run may lack.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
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

/// What a run records about its agent.
#[derive(Debug, Clone, Default)]
pub struct AgentIdentity {
    pub name: String,
    pub versions: BTreeMap<String, String>,
    pub digest: String,
    pub files: BTreeMap<String, String>,
}

impl Manifest {
    /// The version of a model or a prompt that the agent's file does not name.
    pub const UNSTATED: &str = "unstated";

    /// A digest of all that is known of the agent: its settings, its code and the files around it.
    pub(crate) fn whole_agent_digest(&self) -> String {
        if self.agent_files.is_empty() {
            return self.agent_digest.clone();
        }
        Digest::of(&serde_json::json!([self.agent_digest, self.agent_files]))
    }

    pub fn new(
        suite: &Suite,
        agent: &AgentIdentity,
        cases: Vec<CaseEntry>,
        started: String,
        seed: u64,
    ) -> Self {
        let digests = suite.digests();
        let judge = suite
            .scoring
            .judge
            .as_ref()
            .map(|judge| format!(", judge {}", judge.label()))
            .unwrap_or_default();
        let mut versions = agent.versions.clone();
        for name in ["model", "prompt"] {
            versions
                .entry(name.to_owned())
                .or_insert_with(|| Self::UNSTATED.to_owned());
        }
        versions.extend(
            suite
                .simulator
                .as_ref()
                .map(|model| ("simulator".to_owned(), model.label())),
        );
        versions.insert("dataset".to_owned(), "unfrozen".to_owned());
        versions.insert(
            "evaluator".to_owned(),
            format!("callsheet {}{judge}", env!("CARGO_PKG_VERSION")),
        );
        for (part, digest) in digests
            .iter()
            .filter(|(part, _)| ["tools", "fixtures", "scoring"].contains(&part.as_str()))
        {
            versions.insert(part.clone(), short(digest).to_owned());
        }
        Self {
            format: FORMAT,
            suite: suite.name.clone(),
            agent: agent.name.clone(),
            started,
            seed,
            versions,
            digests,
            agent_digest: agent.digest.clone(),
            agent_files: agent.files.clone(),
            gate: suite.gate.clone(),
            auto: None,
            partition: None,
            cases,
        }
    }

    /// The order to run trials in: shuffled by the seed, unless it is 0.
    pub fn order(&self, mut keys: Vec<TrialKey>) -> Vec<TrialKey> {
        if self.seed != 0 {
            keys.shuffle(&mut ChaCha8Rng::seed_from_u64(self.seed));
        }
        keys
    }

    /// How many trials are planned.
    pub fn planned(&self) -> u64 {
        self.cases
            .iter()
            .flat_map(|case| &case.repeats)
            .map(|repeats| u64::from(*repeats))
            .sum()
    }

    /// Every trial that is planned, case by case.
    pub fn plan(&self) -> impl Iterator<Item = TrialKey> {
        self.cases.iter().enumerate().flat_map(|(case, entry)| {
            let variation = move |(variation, repeats): (u32, &u32)| {
                (0..*repeats).map(move |repeat| TrialKey {
                    case,
                    variation,
                    repeat,
                })
            };
            (0..).zip(&entry.repeats).flat_map(variation)
        })
    }
}

impl CaseEntry {
    /// The id that reports group it under: its parent's, or its own.
    pub fn family(&self) -> &str {
        self.parent.as_deref().unwrap_or(&self.id)
    }

    pub fn new(case: &Case, repeats: Vec<u32>) -> Self {
        Self {
            id: case.id.clone(),
            parent: case.parent.clone(),
            category: case.category().to_owned(),
            feature: case.feature.clone(),
            tags: case.tags.clone(),
            digest: case.digest(),
            task_digest: case.task_digest(),
            dimensions: case.dimensions().into_iter().collect(),
            repeats,
        }
    }
}
