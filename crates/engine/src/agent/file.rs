//! Reads an agent file.

use std::collections::BTreeMap;
use std::path::Path;

use callsheet_core::digest::{Digest, short};
use callsheet_core::input::{self, Fields, Item, Keys, Problem, Problems};
use callsheet_core::model::ModelSpec;
use callsheet_core::run::Identity;
use callsheet_core::suite::Suite;
use callsheet_core::transcript::Transcripts;
use serde_json::json;

use super::command::CommandAgent;
use super::conversation::Live;
use super::model::{ModelAgent, Prompt};
use super::{Agent, Kind};
use crate::model::Model;

const KEYS: Keys = &["name", "versions", "timeout_seconds", "max_steps", "system_prompt"];
const KINDS: Keys = &["model", "command", "transcripts"];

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
        return Err(Problem::in_file(&name, "there is no such agent file").help(help).into());
    }
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let (mut problems, mut elsewhere) = (Problems::default(), Problems::default());
    let agent = input::read_document(path, &name, &mut problems, |item| {
        let fields = item.fields(&[KEYS, KINDS])?;
        let (max_steps, timeout_seconds) =
            (fields.count("max_steps", 1, 10_000), fields.number("timeout_seconds", 0.001, 86_400.0));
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
    problems.extend(elsewhere);
    problems.or_value(agent.flatten())
}

impl Reading<'_> {
    fn kind(&mut self, elsewhere: &mut Problems) -> Option<Kind> {
        let (kind, item) = self.fields.one_of(KINDS)?;
        if let Some(prompt) = self.fields.get("system_prompt").filter(|_| kind != "model") {
            prompt.problem("`system_prompt` is only for a `model` agent");
        }
        self.digest.text(kind);
        let live = match kind {
            "model" => Live::Model(Box::new(self.model(item)?)),
            "command" => Live::Command(self.command(item)?),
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
            self.versions.insert("prompt".into(), short(&Digest::of_text(&text)).into());
            self.digest.text(&text);
            Prompt::new(text).map_err(|cause| item.problem(cause)).ok()
        });
        let spec = ModelSpec::read(item)?;
        self.versions.insert("model".into(), spec.label());
        self.digest.value(&json!(spec));
        // These lines may hold a secret, so they are not quoted.
        let model = Model::new(&spec).map_err(|error| item.problem_unquoted(error.to_string())).ok()?;
        Some(ModelAgent::new(model, prompt, self.suite, self.max_steps, self.timeout_seconds))
    }

    fn command(&mut self, item: Item) -> Option<CommandAgent> {
        let words = item.each(|word| word.scalar().map(str::to_owned).or_else(|| word.expected("text")));
        let (program, arguments) = match words.split_first() {
            Some((program, _)) if !item.is_list() && program.contains(' ') => None,
            split => split,
        }
        .or_else(|| item.expected("a list of a program and its arguments, such as [python3, agent.py]"))?;
        // The files that the command names are the agent, as far as can be seen from here.
        for word in &words {
            let file =
                Some(self.folder.join(word)).filter(|file| Path::new(word).is_relative() && file.is_file());
            self.digest
                .text(word)
                .bytes(&file.and_then(|file| input::read_bytes(&file, word).ok()).unwrap_or_default());
        }
        Some(CommandAgent::new(
            program.clone(),
            arguments.to_vec(),
            self.folder.to_owned(),
            self.max_steps,
            self.timeout_seconds,
        ))
    }

    fn identity(mut self, default_name: &str) -> Identity {
        let own = self
            .fields
            .open_map("versions")
            .into_iter()
            .filter_map(|(part, item)| Some((part.to_owned(), item.name()?)));
        self.versions.extend(own);
        let digest =
            self.digest.value(&json!([self.versions, self.max_steps, self.timeout_seconds])).finish();
        Identity {
            name: self.fields.name("name").unwrap_or_else(|| default_name.to_owned()),
            versions: self.versions,
            digest,
        }
    }
}
