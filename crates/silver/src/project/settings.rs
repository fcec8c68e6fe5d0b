//! The settings of a project and of its features.

use std::path::{Path, PathBuf};

use callsheet_core::model::ModelSpec;
use callsheet_core::suite::Case;
use callsheet_files::input::{Problem, same_name, suggestion};
use serde_json::Value;

use super::task_source::TaskSource;
use crate::Result;
use crate::corpus::Corpus;
use crate::family::family;
use crate::store::problem;

pub const FILE: &str = "silver.yaml";

/// All that `silver.yaml` says, with the gold cases that it names.
pub struct Project {
    pub folder: PathBuf,
    /// A line on what the agent is for, which prompts quote.
    pub product: String,
    pub gold_file: Option<PathBuf>,
    pub gold: Vec<Case>,
    pub models: Vec<ModelSpec>,
    pub features: Vec<Feature>,
    pub exchanges_per_seed: usize,
    /// How much of the documents one request may hold.
    pub passage_tokens: usize,
    /// How often a seed's too-polished exchanges are asked for again.
    pub regenerations: usize,
    pub duplicate_threshold: f64,
    /// How many cases may test one fact in one way.
    pub cases_per_fact: usize,
    /// The share of exchanges that are asked for in a harder form than gold's.
    pub harder_share: f64,
    /// The file of the agent under test, which need not exist yet.
    pub agent: PathBuf,
    /// The judge that is named, or else one of `models`.
    pub judge: SuiteModel,
    pub judge_is_named: bool,
    /// The model that checks every case, if one is named.
    pub checker: Option<ModelSpec>,
    pub simulator: SuiteModel,
}

/// A part of the product that has its own documents, batches and suite.
pub struct Feature {
    pub name: String,
    /// A folder, or one document. A feature has this, a suite or both.
    pub docs: Option<PathBuf>,
    /// The suite that its tasks are written for.
    pub suite: Option<TaskSource>,
    /// The personas and scenarios that it uses. An empty list means all of them.
    pub personas: Vec<String>,
    pub scenarios: Vec<String>,
}

/// A model that frozen suites name.
pub struct SuiteModel {
    pub spec: ModelSpec,
    /// The settings as the user wrote them, with the model's address.
    pub written: Value,
}

impl Feature {
    /// Loads its documents. One that has only a suite has none.
    pub(crate) fn corpus(&self) -> Result<Corpus> {
        match &self.docs {
            Some(docs) => Corpus::load(docs),
            None => Ok(Corpus::default()),
        }
    }
}

impl Project {
    /// Finds a feature by its name, which can be left out when there is only one.
    pub fn feature(&self, name: Option<&str>) -> Result<&Feature> {
        let names: Vec<&str> = self
            .features
            .iter()
            .map(|feature| feature.name.as_str())
            .collect();
        let Some(name) = name else {
            return match self.features.as_slice() {
                [only] => Ok(only),
                _ => Err(self
                    .problem(format!("name a feature: {}", names.join(", ")))
                    .into()),
            };
        };
        match self
            .features
            .iter()
            .find(|feature| same_name(&feature.name, name))
        {
            Some(feature) => Ok(feature),
            None => {
                let problem = self.problem(format!("unknown feature `{name}`"));
                Err(problem.help(suggestion(name, names.iter().copied())).into())
            }
        }
    }

    /// A case belongs to the feature that it names. In a project of one feature, it need not name it.
    pub(crate) fn is_about(&self, case: &Case, feature: &Feature) -> bool {
        let is_alone = self.features.len() == 1 && case.feature.is_none();
        is_alone
            || same_name(
                case.feature.as_deref().unwrap_or(case.category()),
                &feature.name,
            )
    }

    pub(crate) fn gold_of<'a>(&'a self, feature: &'a Feature) -> impl Iterator<Item = &'a Case> {
        self.gold.iter().filter(|case| self.is_about(case, feature))
    }

    /// Lists the models that the gate may ask, in the order in which it prefers them.
    pub(crate) fn gate_models(&self) -> Vec<ModelSpec> {
        self.possible_checkers().cloned().collect()
    }

    /// Chooses the model that checks a writer's cases: the `checker`, or else one of another family.
    pub(crate) fn checker_for(&self, writer: &str) -> &ModelSpec {
        let is_other = |model: &&ModelSpec| family(&model.name) != family(writer);
        let other = || self.possible_checkers().find(is_other);
        self.checker
            .as_ref()
            .or_else(other)
            .unwrap_or(&self.models[0])
    }

    fn possible_checkers(&self) -> impl Iterator<Item = &ModelSpec> {
        let is_extra = |model: &&ModelSpec| !self.models.contains(model);
        let extra = self
            .checker
            .iter()
            .chain([&self.judge.spec])
            .filter(is_extra);
        self.models.iter().chain(extra)
    }

    pub(crate) fn suite_folder(&self, feature: &Feature) -> PathBuf {
        suite_folder(&self.folder, &feature.name)
    }

    /// Makes a problem that is located in `silver.yaml`.
    pub(crate) fn problem(&self, message: impl ToString) -> Problem {
        problem(&self.folder.join(FILE), message)
    }
}

/// Gives the folder that a feature of the project in `folder` is frozen into.
pub(super) fn suite_folder(folder: &Path, feature: &str) -> PathBuf {
    let folder = folder.strip_prefix(".").unwrap_or(folder);
    folder.join("suites").join(feature)
}
