//! A silver project: `silver.yaml` and the gold set that it names.

use std::path::{Path, PathBuf};

use callsheet_core::model::ModelSpec;
use callsheet_core::suite::{Case, read_cases};
use callsheet_files::input::{
    Item, Key, Keys, Problem, Problems, Shape, read_document, same_name, suggestion,
};
use callsheet_files::output::portable_name;
use callsheet_text::dedup::DEFAULT_THRESHOLD;
use callsheet_text::folded;
use serde_json::Value;

use crate::Result;
use crate::store::{problem, shown};

pub const FILE: &str = "silver.yaml";

const KEYS: Keys = &[
    Key::new("product", Shape::Text).about("A line on what the agent is for."),
    Key::new("gold", Shape::Text).about("A file of cases."),
    Key::new("models", Shape::List(&ModelSpec::SHAPE)).required(),
    Key::new("features", Shape::OpenMap(&Shape::Map(&[FEATURE_KEYS]))).required(),
    Key::new("exchanges_per_seed", Shape::Count),
    Key::new("passage_tokens", Shape::Count),
    Key::new("regenerations", Shape::Count),
    Key::new("duplicate_threshold", Shape::Share),
    Key::new("agent", Shape::Text).about("The agent file to calibrate with."),
    Key::new("judge", ModelSpec::SHAPE),
    Key::new("simulator", ModelSpec::SHAPE),
];
/// The shape of `silver.yaml`.
pub const SILVER_FILE: Shape = Shape::Map(&[KEYS]);
const FEATURE_KEYS: Keys = &[
    Key::new("docs", Shape::Text).required(),
    Key::new("personas", Shape::Texts),
    Key::new("scenarios", Shape::Texts),
];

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
    /// The file of the agent under test, which need not exist yet.
    pub agent: PathBuf,
    pub judge: Option<SuiteModel>,
    pub simulator: SuiteModel,
}

pub struct Feature {
    pub name: String,
    /// A folder, or one document.
    pub docs: PathBuf,
    /// Empty means all.
    pub personas: Vec<String>,
    pub scenarios: Vec<String>,
}

/// A model that frozen suites name.
pub struct SuiteModel {
    pub spec: ModelSpec,
    /// As the user wrote it, with its address.
    pub written: Value,
}

impl Project {
    /// `path` is the project's folder, or its `silver.yaml`.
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
            read(item, folder)
        });
        let mut project = problems.or_value(project.flatten())?;
        project.gold = project
            .gold_file
            .as_deref()
            .map(read_cases)
            .transpose()?
            .unwrap_or_default();
        Ok(project)
    }

    /// The name can be left out when there is only one.
    pub fn feature(&self, name: Option<&str>) -> Result<&Feature> {
        let names = || self.features.iter().map(|feature| feature.name.as_str());
        let found = match (name, self.features.as_slice()) {
            (None, [only]) => Ok(only),
            (None, _) => Err(self.problem(format!(
                "name a feature: {}",
                names().collect::<Vec<_>>().join(", ")
            ))),
            (Some(name), features) => features
                .iter()
                .find(|feature| same_name(&feature.name, name))
                .ok_or_else(|| {
                    self.problem(format!("unknown feature `{name}`"))
                        .help(suggestion(name, names()))
                }),
        };
        Ok(found?)
    }

    /// A case belongs to the feature that it names. In a project of one feature, it need not name it.
    pub fn is_about(&self, case: &Case, feature: &Feature) -> bool {
        let is_alone = self.features.len() == 1 && case.feature.is_none();
        is_alone
            || same_name(
                case.feature.as_deref().unwrap_or(case.category()),
                &feature.name,
            )
    }

    pub fn gold_of<'a>(&'a self, feature: &'a Feature) -> impl Iterator<Item = &'a Case> {
        self.gold.iter().filter(|case| self.is_about(case, feature))
    }

    pub fn suite_folder(&self, feature: &Feature) -> PathBuf {
        self.folder
            .strip_prefix(".")
            .unwrap_or(&self.folder)
            .join("suites")
            .join(&feature.name)
    }

    pub(crate) fn problem(&self, message: impl ToString) -> Problem {
        problem(&self.folder.join(FILE), message)
    }
}

fn read(item: Item, folder: &Path) -> Option<Project> {
    let fields = item.fields(&[KEYS])?;
    let count =
        |key, least, most, default| fields.count(key, least, most).unwrap_or(default) as usize;
    let suite_model = |item: Item| {
        Some(SuiteModel {
            spec: ModelSpec::read(item)?,
            written: item.value(),
        })
    };
    let (models, features) = (fields.require("models"), fields.require("features"));
    let features = features.and_then(|item| match item.entries()? {
        entries if entries.is_empty() => item.expected("at least one feature"),
        entries => Some(distinct_features(entries, folder)),
    });
    let first = models?
        .list()
        .first()
        .copied()
        .or_else(|| models?.expected("at least one model"))?;
    let mut specs: Vec<ModelSpec> = Vec::new();
    for item in models?.list() {
        let spec = ModelSpec::read(item)?;
        if specs.iter().any(|other| other.label() == spec.label()) {
            item.problem(format!("{} is listed twice", spec.label()));
        }
        specs.push(spec);
    }
    Some(Project {
        folder: folder.to_owned(),
        product: fields.name("product").unwrap_or_default(),
        gold_file: fields.name("gold").map(|name| folder.join(name)),
        gold: Vec::new(),
        models: specs,
        exchanges_per_seed: count("exchanges_per_seed", 1, 50, 3),
        passage_tokens: count(
            "passage_tokens",
            crate::corpus::PASSAGE_TOKENS as u32,
            1_000_000,
            3000,
        ),
        regenerations: count("regenerations", 0, 10, 2),
        duplicate_threshold: fields
            .number("duplicate_threshold", 0.1, 1.0)
            .unwrap_or(DEFAULT_THRESHOLD),
        agent: folder.join(fields.name("agent").unwrap_or("agent.yaml".into())),
        judge: fields.get("judge").and_then(suite_model),
        simulator: suite_model(fields.get("simulator").unwrap_or(first))?,
        features: features?,
    })
}

/// Names alike but for case would share their gold everywhere, and their folders on macOS and Windows.
fn distinct_features(entries: Vec<Item>, folder: &Path) -> Vec<Feature> {
    let mut features: Vec<Feature> = Vec::new();
    for entry in entries {
        match features
            .iter()
            .find(|other| same_name(&folded(&other.name), &folded(entry.key)))
        {
            Some(other) => entry.problem(format!(
                "`{}` and `{}` are the same feature",
                entry.key, other.name
            )),
            None => features.extend(feature(entry, folder)),
        }
    }
    features
}

fn feature(item: Item, folder: &Path) -> Option<Feature> {
    let name = item.key.trim();
    if !name.starts_with(char::is_alphanumeric) || portable_name(name) != name {
        item.problem(format!(
            "`{name}` cannot name a folder, so it cannot name a feature"
        ));
    }
    let fields = item.fields(&[FEATURE_KEYS])?;
    Some(Feature {
        name: name.to_owned(),
        docs: folder.join(fields.require("docs")?.name()?),
        personas: fields.names("personas"),
        scenarios: fields.names("scenarios"),
    })
}
