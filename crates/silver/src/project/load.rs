//! Reads `silver.yaml`, and reports every problem in it.

use std::path::Path;

use callsheet_core::model::ModelSpec;
use callsheet_core::suite::read_cases;
use callsheet_files::input::{Item, Key, Keys, Problems, Shape, read_document, same_name};
use callsheet_files::output::portable_name;
use callsheet_text::dedup::DEFAULT_THRESHOLD;
use callsheet_text::folded;

use super::settings::{FILE, Feature, Project, SuiteModel, suite_folder};
use super::task_source::TaskSource;
use crate::Result;
use crate::corpus::PASSAGE_TOKENS;
use crate::family::{agent_model, family};
use crate::store::{problem, shown};

const KEYS: Keys = &[
    Key::new("product", Shape::Text).about("A line on what the agent is for."),
    Key::new("gold", Shape::Text).about("A file of cases."),
    Key::new("models", Shape::List(&ModelSpec::SHAPE)).required(),
    Key::new("features", Shape::OpenMap(&Shape::Map(&[FEATURE_KEYS]))).required(),
    Key::new("exchanges_per_seed", Shape::Count),
    Key::new("passage_tokens", Shape::Count),
    Key::new("regenerations", Shape::Count),
    Key::new("duplicate_threshold", Shape::Share),
    Key::new("cases_per_fact", Shape::Count).about("How many cases may test one fact in one way."),
    Key::new("harder_share", Shape::Share).about("The share of cases that are harder than gold's."),
    Key::new("checker", ModelSpec::SHAPE),
    Key::new("agent", Shape::Text).about("The agent file to calibrate with."),
    Key::new("judge", ModelSpec::SHAPE),
    Key::new("simulator", ModelSpec::SHAPE),
];

/// The shape of `silver.yaml`.
pub const SILVER_FILE: Shape = Shape::Map(&[KEYS]);

const FEATURE_KEYS: Keys = &[
    Key::new("docs", Shape::Text).about("The documents that questions are written on."),
    Key::new("suite", Shape::Text)
        .about("The suite whose tools and fixtures tasks are written for."),
    Key::new("tasks", Shape::Count).about("How many tasks a batch asks for."),
    Key::new("record_tokens", Shape::Count).about("How much of the fixtures one call holds."),
    Key::new("personas", Shape::Texts),
    Key::new("scenarios", Shape::Texts),
];

impl Project {
    /// Loads the project at `path`, which is its folder or its `silver.yaml`.
    pub fn load(path: &Path) -> Result<Self> {
        let file = if path.is_file() {
            path.to_owned()
        } else {
            path.join(FILE)
        };
        if !file.exists() {
            let help = "`callsheet silver init` writes one, and `--project` names another folder";
            return Err(problem(&file, "there is no silver project here")
                .help(help)
                .into());
        }
        let folder = file
            .parent()
            .filter(|up| *up != Path::new(""))
            .unwrap_or(Path::new("."));
        let mut problems = Problems::default();
        let project = read_document(&file, &shown(&file), &mut problems, |item| {
            read_project(item, folder)
        });
        let mut project = problems.or_value(project.flatten())?;
        if let Some(gold_file) = &project.gold_file {
            project.gold = read_cases(gold_file)?;
        }
        project.take_gold_from_suites();
        Ok(project)
    }

    /// Makes a suite's cases the gold of a feature that has none of its own.
    fn take_gold_from_suites(&mut self) {
        for at in 0..self.features.len() {
            let has_gold = self.gold_of(&self.features[at]).next().is_some();
            let feature = &mut self.features[at];
            if let Some(source) = feature.suite.as_mut().filter(|_| !has_gold) {
                source.is_gold = true;
                for mut case in source.suite.cases.iter().cloned() {
                    case.feature = Some(feature.name.clone());
                    self.gold.push(case);
                }
            }
        }
    }
}

fn read_project(item: Item, folder: &Path) -> Option<Project> {
    let fields = item.fields(&[KEYS])?;
    let count =
        |key, least, most, default| fields.count(key, least, most).unwrap_or(default) as usize;
    let models = fields.require("models");
    let features = fields
        .require("features")
        .and_then(|item| read_features(item, folder));
    let models = models?;
    let Some(&first_model) = models.list().first() else {
        return models.expected("at least one model");
    };
    let agent = folder.join(fields.name("agent").unwrap_or("agent.yaml".into()));
    let model_items = models.list();
    let models = read_models(models)?;
    // A model is a lenient judge of its own family.
    let own_family = agent_model(&agent).map(|model| family(&model));
    let is_other = |model: &ModelSpec| Some(family(&model.name)) != own_family;
    let default_judge = model_items[models.iter().position(is_other).unwrap_or(0)];
    Some(Project {
        folder: folder.to_owned(),
        product: fields.name("product").unwrap_or_default(),
        gold_file: fields.name("gold").map(|name| folder.join(name)),
        gold: Vec::new(),
        models,
        exchanges_per_seed: count("exchanges_per_seed", 1, 50, 3),
        passage_tokens: count("passage_tokens", PASSAGE_TOKENS as u32, 1_000_000, 3000),
        regenerations: count("regenerations", 0, 10, 2),
        duplicate_threshold: fields
            .number("duplicate_threshold", 0.1, 1.0)
            .unwrap_or(DEFAULT_THRESHOLD),
        cases_per_fact: count("cases_per_fact", 1, 1_000_000, 1),
        harder_share: fields.number("harder_share", 0.0, 1.0).unwrap_or(0.2),
        agent,
        checker: fields.get("checker").and_then(ModelSpec::read),
        judge_is_named: fields.get("judge").is_some(),
        judge: read_suite_model(fields.get("judge").unwrap_or(default_judge))?,
        simulator: read_suite_model(fields.get("simulator").unwrap_or(first_model))?,
        features: features?,
    })
}

fn read_models(list: Item) -> Option<Vec<ModelSpec>> {
    let mut specs: Vec<ModelSpec> = Vec::new();
    for item in list.list() {
        let spec = ModelSpec::read(item)?;
        if specs.iter().any(|other| other.label() == spec.label()) {
            item.problem(format!("{} is listed twice", spec.label()));
        }
        specs.push(spec);
    }
    Some(specs)
}

fn read_suite_model(item: Item) -> Option<SuiteModel> {
    Some(SuiteModel {
        spec: ModelSpec::read(item)?,
        written: item.value(),
    })
}

fn read_features(item: Item, folder: &Path) -> Option<Vec<Feature>> {
    let entries = item.entries()?;
    if entries.is_empty() {
        return item.expected("at least one feature");
    }
    let mut features: Vec<Feature> = Vec::new();
    for entry in entries {
        // Names that differ only in case would share their gold, and on macOS and Windows their folders.
        let name = folded(entry.key);
        let namesake = features
            .iter()
            .find(|other| same_name(&folded(&other.name), &name));
        if let Some(other) = namesake {
            entry.problem(format!(
                "`{}` and `{}` are the same feature",
                entry.key, other.name
            ));
        } else if let Some(feature) = read_feature(entry, folder) {
            features.push(feature);
        }
    }
    Some(features)
}

fn read_feature(item: Item, folder: &Path) -> Option<Feature> {
    let name = item.key.trim();
    if !name.starts_with(char::is_alphanumeric) || portable_name(name) != name {
        item.problem(format!(
            "`{name}` cannot name a folder, so it cannot name a feature"
        ));
    }
    let fields = item.fields(&[FEATURE_KEYS])?;
    let suite = fields.get("suite");
    if suite.is_none() {
        if fields.get("docs").is_none() {
            item.problem("a feature needs `docs`, a `suite` or both");
        }
        for key in ["tasks", "record_tokens"] {
            if let Some(setting) = fields.get(key) {
                setting.problem(format!("`{key}` is for a feature with a `suite`"));
            }
        }
    }
    Some(Feature {
        name: name.to_owned(),
        docs: fields.name("docs").map(|docs| folder.join(docs)),
        suite: suite
            .and_then(|item| TaskSource::read(item, &fields, folder, suite_folder(folder, name))),
        personas: fields.names("personas"),
        scenarios: fields.names("scenarios"),
    })
}
