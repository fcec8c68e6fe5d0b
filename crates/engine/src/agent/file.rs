//! Reads an agent file: the keys that all kinds share, and which kind it describes.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use callsheet_core::cost::Prices;
use callsheet_core::model_usage::ModelRole;
use callsheet_core::price::Price;
use callsheet_core::suite::Suite;
use callsheet_files::digest::Digest;
use callsheet_files::input::{
    self, Edit, Fields, Item, Key, Keys, Problem, Problems, Shape, key_names,
};
use callsheet_files::redact::hide_in_message;
use callsheet_runs::AgentIdentity;
use serde_json::json;

use super::external::{TOOL_SERVER_KEY, TOOLS_KEY};
use super::folder::AgentFolder;
use super::history::HistoryFormat;
use super::interface::AgentUnderTest;
use super::kind::{AgentFile, AgentKind};
use super::launcher::ENV_KEY;
use super::proxy_settings::MODEL_PROXY_KEY;
use super::setting::{Setting, edits};
use super::{command, http, model, node, python, transcripts};
use crate::proxy::Explorer;

/// Every kind of agent that a file can describe.
const KINDS: &[AgentKind] = &[
    model::KIND,
    command::KIND,
    python::KIND,
    node::KIND,
    http::KIND,
    transcripts::KIND,
];

const COMMON_KEYS: Keys = &[
    Key::new("name", Shape::Text),
    Key::new("versions", Shape::OpenMap(&Shape::Text)).about("Labels that the run records."),
    Key::new("timeout_seconds", Shape::Number).about("For one turn."),
    Key::new("max_steps", Shape::Count).about("For one turn."),
    Price::BY_NAME_KEY,
];

/// For the kinds that run outside this process.
const EXTERNAL_KEYS: Keys = &[TOOL_SERVER_KEY, TOOLS_KEY, HistoryFormat::KEY];
/// For the kinds whose processes Callsheet starts.
const PROCESS_KEYS: Keys = &[ENV_KEY, MODEL_PROXY_KEY];

/// The key of each kind, of which a file has exactly one.
const KIND_KEYS: Keys = &{
    let mut keys = [KINDS[0].key; KINDS.len()];
    let mut index = 0;
    while index < KINDS.len() {
        keys[index] = KINDS[index].key.alternative();
        index += 1;
    }
    keys
};

/// The common keys, each kind's own, those that several share, and the keys that select a kind.
const ALL_KEYS: &[Keys] = &{
    let mut groups = [COMMON_KEYS; KINDS.len() + 4];
    let mut index = 0;
    while index < KINDS.len() {
        groups[index + 1] = KINDS[index].own_keys;
        index += 1;
    }
    groups[index + 1] = EXTERNAL_KEYS;
    groups[index + 2] = PROCESS_KEYS;
    groups[index + 3] = KIND_KEYS;
    groups
};

/// The shape of an agent file.
pub const AGENT_FILE: Shape = Shape::Map(ALL_KEYS);

impl AgentUnderTest {
    /// Reads an agent file.
    pub fn load(path: &Path, suite: &Suite) -> Result<Self, Problems> {
        Self::load_with(path, suite, &[], None)
    }

    /// Reads an agent file as if it had these settings, which become a part of the agent's name.
    pub fn load_as(path: &Path, suite: &Suite, settings: &[Setting]) -> Result<Self, Problems> {
        let mut agent = Self::load_with(path, suite, &edits(path, settings), None)?;
        for setting in settings {
            agent.identity.name += &format!(" {}", hide_in_message(&setting.to_string()));
        }
        Ok(agent)
    }

    /// What reports call it.
    pub fn name(&self) -> &str {
        &self.identity.name
    }

    /// The keys by which an agent file selects its kind.
    pub fn kind_names() -> Vec<&'static str> {
        key_names(KIND_KEYS)
    }

    /// As [`Self::load`]. An `explorer` takes the place of the agent's model.
    pub(super) fn load_with(
        path: &Path,
        suite: &Suite,
        edits: &[Edit],
        explorer: Option<&Arc<Explorer>>,
    ) -> Result<Self, Problems> {
        let name = path.display().to_string();
        if !path.exists() {
            let help = "an agent file holds `command: [python3, agent.py]`, `model: {provider, name}` or the like; name it with --agent";
            let missing = Problem::in_file(&name, "there is no such agent file").help(help);
            return Err(missing.into());
        }
        let mut problems = Problems::default();
        let mut elsewhere = Problems::default();
        let agent = input::read_edited_document(path, &name, edits, &mut problems, |item| {
            read(item, path, suite, explorer, &mut elsewhere)
        });
        // Any line of a file with an address, headers or variables may hold a key, so none is quoted.
        let may_hold_key = |text: String| {
            text.contains("://") || text.contains("env:") || text.to_lowercase().contains("header")
        };
        if !problems.0.is_empty() && input::read_text(path, &name).is_ok_and(may_hold_key) {
            for problem in &mut problems.0 {
                problem.at.snippet = Default::default();
            }
        }
        problems.extend(elsewhere);
        problems.or_value(agent.flatten())
    }
}

fn read(
    item: Item,
    path: &Path,
    suite: &Suite,
    explorer: Option<&Arc<Explorer>>,
    problems_elsewhere: &mut Problems,
) -> Option<AgentUnderTest> {
    let fields = item.fields(ALL_KEYS)?;
    let folder = match path.parent() {
        Some(folder) if folder != Path::new("") => folder,
        _ => Path::new("."),
    };
    let mut file = AgentFile {
        max_steps: fields.count("max_steps", 1, 10_000),
        timeout_seconds: fields.number("timeout_seconds", 0.001, 86_400.0),
        fields,
        folder,
        suite,
        explorer,
        versions: BTreeMap::new(),
        digest: Digest::default(),
        problems_elsewhere,
    };
    let (kind_name, settings) = file.fields.one_of(&key_names(KIND_KEYS))?;
    let kind = KINDS.iter().find(|kind| kind.key.name == kind_name)?;
    report_keys_of_other_kinds(&file.fields, kind);
    if explorer.is_some() && !kind.runs_in_folder {
        settings.problem_unquoted("tools can be listed only for a `command`, `python` or `node` agent, which Callsheet starts itself");
        return None;
    }
    file.digest.text(kind_name);
    if kind.runs_in_folder {
        callsheet_files::redact::note_dotenv(folder);
    }
    let agent = (kind.read)(settings, &mut file)?;
    Some(AgentUnderTest {
        identity: identity(file, path),
        folder: kind
            .runs_in_folder
            .then(|| AgentFolder::new(folder, path, suite)),
        agent,
    })
}

fn report_keys_of_other_kinds(fields: &Fields, kind: &AgentKind) {
    let takes = |kind: &AgentKind, name: &str| {
        key_names(kind.own_keys).contains(&name)
            || kind.is_external && key_names(EXTERNAL_KEYS).contains(&name)
            || kind.runs_in_folder && key_names(PROCESS_KEYS).contains(&name)
    };
    let mut keys: Vec<&Key> = ALL_KEYS.iter().copied().flatten().collect();
    // Kinds that share a key are listed next to each other.
    keys.dedup_by_key(|key| key.name);
    for key in keys {
        let owners: Vec<&str> = KINDS
            .iter()
            .filter(|kind| takes(kind, key.name))
            .map(|kind| kind.key.name)
            .collect();
        if !owners.is_empty()
            && !takes(kind, key.name)
            && let Some(misplaced) = fields.get(key.name)
        {
            let owners = owners.join("` or `");
            misplaced.problem(format!("`{}` is only for a `{owners}` agent", key.name));
        }
    }
}

fn identity(mut file: AgentFile, path: &Path) -> AgentIdentity {
    for (part, item) in file.fields.open_map("versions") {
        if let Some(version) = item.name() {
            file.versions.insert(part.to_owned(), version);
        }
    }
    let mut prices = Prices::default();
    for (name, price) in Price::read_by_name(&file.fields) {
        prices.add_price(ModelRole::Agent, name, price);
    }
    let settings = json!([file.versions, file.max_steps, file.timeout_seconds]);
    let file_stem = path.file_stem().unwrap_or_default().to_string_lossy();
    AgentIdentity {
        name: file.fields.name("name").unwrap_or(file_stem.into_owned()),
        versions: file.versions,
        files: BTreeMap::new(),
        started: None,
        prices,
        digest: file.digest.value(&settings).finish(),
    }
}
