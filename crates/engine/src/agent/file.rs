//! Reads an agent file.

use std::collections::BTreeMap;
use std::path::Path;

use callsheet_core::model::ModelSpec;
use callsheet_core::suite::Suite;
use callsheet_core::transcript::Transcripts;
use callsheet_files::digest::{Digest, short};
use callsheet_files::input::{self, Fields, Item, Key, Keys, Problem, Problems, Shape, key_names};
use callsheet_models::Model;
use callsheet_runs::AgentIdentity;
use serde_json::json;

use super::command::CommandAgent;
use super::conversation::Live;
use super::external::{External, Limits, Link};
use super::http::HttpAgent;
use super::model::{ModelAgent, Prompt};
use super::python::PythonAgent;
use super::{Agent, Kind};
use crate::tool_server::Reach;

const KEYS: Keys = &[
    Key::new("name", Shape::Text),
    Key::new("versions", Shape::OpenMap(&Shape::Text)).about("Labels that the run records."),
    Key::new("timeout_seconds", Shape::Number).about("For one turn."),
    Key::new("max_steps", Shape::Count).about("For one turn."),
    Key::new("system_prompt", Shape::Text).about("A template file."),
    Key::new("interpreter", Shape::Text).about("The Python to run it with."),
    Key::new("tool_server", Shape::Map(&[Reach::KEYS])),
];
const KINDS: Keys = &[
    Key::new("model", ModelSpec::SHAPE).alternative(),
    Key::new("command", Shape::Texts)
        .alternative()
        .about("A program and its arguments."),
    Key::new("python", Shape::Text)
        .alternative()
        .about("FILE.py:FUNCTION"),
    Key::new("http", Shape::Map(&[super::http::KEYS])).alternative(),
    Key::new("transcripts", Shape::Text)
        .alternative()
        .about("A file of recorded conversations."),
];
/// The shape of an agent file.
pub const AGENT_FILE: Shape = Shape::Map(&[KEYS, KINDS]);
/// The keys that only some kinds of agent have.
const ONLY_FOR: [(&str, &[&str]); 3] = [
    ("system_prompt", &["model"]),
    ("interpreter", &["python"]),
    ("tool_server", &["command", "python", "http"]),
];

/// An agent file being read, and what it has shown so far of which agent this is.
struct Reading<'a> {
    fields: Fields<'a>,
    folder: &'a Path,
    suite: &'a Suite,
    max_steps: Option<u32>,
    timeout_seconds: Option<f64>,
    versions: BTreeMap<String, String>,
    digest: Digest,
}

pub(super) fn read(path: &Path, suite: &Suite) -> Result<Agent, Problems> {
    let name = path.display().to_string();
    if !path.exists() {
        let help = "an agent file holds `command: [python3, agent.py]`, `model: {provider, name}` or the like; name it with --agent";
        return Err(Problem::in_file(&name, "there is no such agent file")
            .help(help)
            .into());
    }
    let folder = path
        .parent()
        .filter(|folder| *folder != Path::new(""))
        .unwrap_or(Path::new("."));
    let (mut problems, mut elsewhere) = (Problems::default(), Problems::default());
    let agent = input::read_document(path, &name, &mut problems, |item| {
        let fields = item.fields(&[KEYS, KINDS])?;
        let (max_steps, timeout_seconds) = (
            fields.count("max_steps", 1, 10_000),
            fields.number("timeout_seconds", 0.001, 86_400.0),
        );
        let mut reading = Reading {
            fields,
            folder,
            suite,
            max_steps,
            timeout_seconds,
            versions: BTreeMap::new(),
            digest: Digest::default(),
        };
        let kind = reading.kind(&mut elsewhere)?;
        Some(Agent {
            identity: reading.identity(&path.file_stem().unwrap_or_default().to_string_lossy()),
            kind,
            simulator: super::Simulator::of(suite),
        })
    });
    // Any line of a file with an address or headers may hold a key, so none is quoted.
    let may_hold_key =
        |text: String| text.contains("://") || text.to_lowercase().contains("header");
    if !problems.0.is_empty() && input::read_text(path, &name).is_ok_and(may_hold_key) {
        problems
            .0
            .iter_mut()
            .for_each(|problem| problem.at.snippet = Default::default());
    }
    problems.extend(elsewhere);
    problems.or_value(agent.flatten())
}

impl Reading<'_> {
    fn kind(&mut self, elsewhere: &mut Problems) -> Option<Kind> {
        let (kind, item) = self.fields.one_of(&key_names(KINDS))?;
        for (key, kinds) in ONLY_FOR {
            if let Some(misplaced) = self.fields.get(key).filter(|_| !kinds.contains(&kind)) {
                misplaced.problem(format!(
                    "`{key}` is only for a `{}` agent",
                    kinds.join("` or `")
                ));
            }
        }
        self.digest.text(kind);
        let live = match kind {
            "model" => Live::Model(Box::new(self.model(item)?)),
            "command" | "python" | "http" => Live::External(Box::new(self.external(kind, item)?)),
            _ => {
                let file = self.folder.join(item.name()?);
                let loaded = Transcripts::load(&file, &file.display().to_string(), self.suite);
                let transcripts = loaded.map_err(|problems| elsewhere.extend(problems)).ok()?;
                self.digest.text(&transcripts.digest());
                return Some(Kind::Transcripts(transcripts));
            }
        };
        Some(Kind::Live(live))
    }

    fn model(&mut self, item: Item) -> Option<ModelAgent> {
        let prompt = self.fields.get("system_prompt").and_then(|item| {
            let text = item.file_text(self.folder)?;
            self.versions
                .insert("prompt".into(), short(&Digest::of_text(&text)).into());
            self.digest.text(&text);
            Prompt::new(text).map_err(|cause| item.problem(cause)).ok()
        });
        let spec = ModelSpec::read(item)?;
        self.versions.insert("model".into(), spec.label());
        self.digest.value(&json!(spec));
        // These lines may hold a secret, so they are not quoted.
        let model = Model::new(&spec)
            .map_err(|error| item.problem_unquoted(error.to_string()))
            .ok()?;
        Some(ModelAgent::new(
            model,
            prompt,
            self.suite,
            self.max_steps,
            self.timeout_seconds,
        ))
    }

    fn external(&mut self, kind: &str, item: Item) -> Option<External> {
        let reach = self
            .fields
            .get("tool_server")
            .map_or(Some(Reach::default()), Reach::read);
        let limits = Limits::new(self.max_steps, self.timeout_seconds);
        let (folder, digest) = (self.folder, &mut self.digest);
        let link = match kind {
            "command" => Link::Command(CommandAgent::read(item, folder, digest)?),
            "http" => Link::Http(Box::new(HttpAgent::read(item, limits, digest)?)),
            _ => Link::Python(PythonAgent::read(
                item,
                self.fields.get("interpreter"),
                folder,
                digest,
            )?),
        };
        Some(External::new(link, limits, reach?))
    }

    fn identity(mut self, default_name: &str) -> AgentIdentity {
        let own = self
            .fields
            .open_map("versions")
            .into_iter()
            .filter_map(|(part, item)| Some((part.to_owned(), item.name()?)));
        self.versions.extend(own);
        let digest = self
            .digest
            .value(&json!([
                self.versions,
                self.max_steps,
                self.timeout_seconds
            ]))
            .finish();
        AgentIdentity {
            name: self
                .fields
                .name("name")
                .unwrap_or_else(|| default_name.to_owned()),
            versions: self.versions,
            digest,
        }
    }
}
