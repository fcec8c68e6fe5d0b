//! `run.json`: enough about the suite and the agent that reading a run needs neither.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use callsheet_core::cost::Prices;
use callsheet_core::suite::{GateSettings, Suite};
use callsheet_files::digest::{Digest, short};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::case_entry::CaseEntry;
use crate::partition::{Part, Partition};
use crate::selection::Selection;
use crate::trial::TrialKey;

/// The version of a run's files.
pub const FORMAT: u32 = 2;

/// The versions that describe the test. All others describe the agent.
pub(crate) const SUITE_VERSIONS: [&str; 6] = [
    "dataset",
    "tools",
    "fixtures",
    "scoring",
    "evaluator",
    "simulator",
];

/// What a comparison calls the version of the suite's instructions. An agent's file may have a
/// version named `instructions` of its own.
pub(crate) const INSTRUCTIONS: &str = "the suite's instructions";

/// What comes before the judge's name in the evaluator's version.
const JUDGE: &str = ", judge ";

/// The version that a run has if it may have reused its model's responses.
pub const CACHE_VERSION: &str = "cache";

/// What a run is of, and which trials it plans.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub suite: String,
    pub agent: String,
    pub started: String,
    /// When the agent itself started, if its traces come from an earlier run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_started: Option<String>,
    pub seed: u64,
    /// For people: dataset, tools, fixtures, scoring, evaluator, model, prompt, and the agent file's own.
    pub versions: BTreeMap<String, String>,
    /// For comparing: a digest for each part of the suite but its cases, which have their own.
    pub digests: BTreeMap<String, String>,
    /// The digest of Callsheet's scoring, the judge and the simulator. Format 1 did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evaluator_digest: Option<String>,
    /// The digest of the tools without their descriptions. Format 1 did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_behaviour_digest: Option<String>,
    /// The digests of the data files that custom checks name, by their paths from the suite's folder.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub check_data: BTreeMap<String, String>,
    pub agent_digest: String,
    /// The digests of the files in the folder of a `command`, `python` or `node` agent, by their paths there.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub agent_files: BTreeMap<String, String>,
    pub gate: GateSettings,
    /// The prices of its models. They are in no digest.
    #[serde(default, skip_serializing_if = "Prices::is_empty")]
    pub prices: Prices,
    /// Whether a case has `max_cost`, so that a verdict can turn on those prices.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub checks_cost: bool,
    /// Set if the number of repeats was chosen as the run went.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auto: Option<AutoRepeats>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partition: Option<Partition>,
    /// Set if it is of only some of the suite's cases.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selection: Option<Selection>,
    /// How the suite was named, for the command that scores the run again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suite_arguments: Option<SuiteArguments>,
    /// Set if this is a baseline that was brought up to date with an edited suite.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay: Option<Replay>,
    pub cases: Vec<CaseEntry>,
}

/// What a replayed baseline records about the run that it was made from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    /// That run's folder, as the user wrote it.
    pub from: String,
    /// A digest of that run.
    pub digest: String,
    /// The versions under which the agent really ran.
    pub versions: BTreeMap<String, String>,
    /// The cases whose calls get other results now. They keep their trials as they were.
    pub other_world: BTreeSet<String>,
}

/// A suite's path, and the models that were named in place of its own, as the user wrote them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SuiteArguments {
    pub path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub simulator: Option<String>,
}

/// Says that the repeats were chosen by outcomes, which the rates and the gate must allow for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct AutoRepeats {
    /// The most trials that the run may have.
    pub budget: u64,
    /// How many of each variation's first trials decide how many follow. 0 where a baseline decides.
    pub pilot: u32,
}

/// What a run records about its agent.
#[derive(Debug, Clone, Default)]
pub struct AgentIdentity {
    pub name: String,
    pub versions: BTreeMap<String, String>,
    pub digest: String,
    pub files: BTreeMap<String, String>,
    /// When it started, if an earlier run stands in for it.
    pub started: Option<String>,
    /// The `prices` in its file, or all those of the run that stands in for it.
    pub prices: Prices,
}

/// The model that an agent's versions name.
pub fn stated_model(versions: &BTreeMap<String, String>) -> Option<Arc<str>> {
    let name = versions.get("model")?;
    (name != Manifest::UNSTATED).then(|| name.as_str().into())
}

impl Manifest {
    /// The version of a model or a prompt that the agent's file does not name.
    pub const UNSTATED: &str = "unstated";

    /// When the agent made these traces, however much later they were scored.
    pub fn played(&self) -> &str {
        self.agent_started.as_ref().unwrap_or(&self.started)
    }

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
        let mut checks = suite.cases.iter().flat_map(|case| &case.checks);
        Self {
            format: FORMAT,
            suite: suite.name.clone(),
            agent: agent.name.clone(),
            started,
            agent_started: agent.started.clone(),
            seed,
            versions: Self::versions_of(suite, agent, &digests),
            digests,
            evaluator_digest: None,
            tool_behaviour_digest: Some(suite.tool_behaviour_digest()),
            check_data: suite.check_data(),
            agent_digest: agent.digest.clone(),
            agent_files: agent.files.clone(),
            gate: suite.gate.clone(),
            prices: Prices::default(),
            checks_cost: checks.any(|check| check.rule.needs_prices()),
            auto: None,
            partition: None,
            selection: None,
            suite_arguments: None,
            replay: None,
            cases,
        }
    }

    fn versions_of(
        suite: &Suite,
        agent: &AgentIdentity,
        digests: &BTreeMap<String, String>,
    ) -> BTreeMap<String, String> {
        let mut versions = agent.versions.clone();
        for name in ["model", "prompt"] {
            versions
                .entry(name.to_owned())
                .or_insert_with(|| Self::UNSTATED.to_owned());
        }
        if let Some(simulator) = &suite.simulator {
            versions.insert("simulator".to_owned(), simulator.label());
        }
        versions.insert("dataset".to_owned(), "unfrozen".to_owned());
        let mut evaluator = format!("callsheet {}", env!("CARGO_PKG_VERSION"));
        if let Some(judge) = &suite.scoring.judge {
            evaluator += &format!("{JUDGE}{}", judge.label());
        }
        versions.insert("evaluator".to_owned(), evaluator);
        for part in ["tools", "fixtures", "scoring"] {
            if let Some(digest) = digests.get(part) {
                versions.insert(part.to_owned(), short(digest).to_owned());
            }
        }
        versions
    }

    /// The versions under which the agent ran, with that of the suite's instructions.
    pub(crate) fn versions_as_run(&self) -> BTreeMap<String, String> {
        if let Some(replay) = &self.replay {
            return replay.versions.clone();
        }
        let mut versions = self.versions.clone();
        if let Some(digest) = self.digests.get("instructions") {
            versions.insert(INSTRUCTIONS.to_owned(), short(digest).to_owned());
        }
        versions
    }

    /// The ids of the cases of a replayed baseline whose calls get other results now.
    pub(crate) fn other_world(&self) -> impl Iterator<Item = &String> {
        self.replay.iter().flat_map(|replay| &replay.other_world)
    }

    /// The order to run trials in: shuffled by the seed, unless it is 0.
    pub fn order(&self, mut keys: Vec<TrialKey>) -> Vec<TrialKey> {
        if self.seed != 0 {
            keys.shuffle(&mut ChaCha8Rng::seed_from_u64(self.seed));
        }
        keys
    }

    /// Whether the suite named a judge.
    pub fn has_judge(&self) -> bool {
        let evaluator = self.versions.get("evaluator");
        evaluator.is_some_and(|evaluator| evaluator.contains(JUDGE))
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
        let cases = self.cases.iter().enumerate();
        cases.flat_map(|(index, case)| case.planned_trials(index))
    }

    /// Whether this trial is one of the plan's.
    pub(crate) fn plans(&self, key: TrialKey) -> bool {
        let repeats = self.cases[key.case].repeats.get(key.variation as usize);
        repeats.is_some_and(|repeats| key.repeat < *repeats)
    }

    /// Each case's index, by its id.
    pub(crate) fn case_indexes(&self) -> HashMap<String, usize> {
        let ids = self.cases.iter().map(|case| case.id.clone());
        ids.zip(0..).collect()
    }

    /// For each case, a sort key that keeps the suite's order, but puts derived cases right after
    /// their parent.
    pub(crate) fn places(&self) -> Vec<(usize, bool)> {
        let ids = self.cases.iter().map(|case| case.id.as_str());
        let mut family_starts: HashMap<&str, usize> = ids.zip(0..).collect();
        let mut places = Vec::with_capacity(self.cases.len());
        for (index, case) in self.cases.iter().enumerate() {
            // A family whose parent is not in the run starts at its first derived case.
            let start = *family_starts.entry(case.family()).or_insert(index);
            places.push((start, case.parent.is_some()));
        }
        places
    }

    /// The indexes of the cases in the suite's order, but with derived cases right after their parent.
    pub fn report_order(&self) -> Vec<usize> {
        let places = self.places();
        let mut indexes: Vec<usize> = (0..self.cases.len()).collect();
        indexes.sort_by_key(|index| places[*index]);
        indexes
    }

    /// Keeps one part's cases, and their share of the budget.
    pub fn keep_part(&mut self, part: Part) {
        let mut all_cases = json!({});
        for case in &self.cases {
            all_cases[&case.id] = json!([case.digest, case.repeats]);
        }
        self.partition = Some(Partition {
            part,
            whole: Digest::of(&all_cases),
        });
        let all = self.planned();
        self.cases.retain(|case| part.holds(&case.id));
        let kept = self.planned();
        if let Some(auto) = &mut self.auto {
            auto.budget = auto.budget.saturating_mul(kept) / all.max(1);
        }
    }
}
