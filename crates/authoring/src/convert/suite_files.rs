//! Puts the drafts together as the files of a suite.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use callsheet_files::digest::{Digest, short};
use callsheet_files::input::Problem;
use callsheet_files::output::{records_text, yaml};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::draft::{Draft, Function};
use super::notes::{Difference, Note, NoteKind, differences};
use super::tools::{RECORDED, Tools};

const CASES_FILE: &str = "cases/converted.yaml";
const INSTRUCTIONS_FILE: &str = "instructions.md";

/// A converted suite that is yet to be written, and how it differs from its source.
#[derive(Debug, Default, Serialize)]
pub struct Conversion {
    /// The tools whose files were read.
    pub formats: Vec<&'static str>,
    pub cases: usize,
    pub cases_with_todo: usize,
    pub left_out: usize,
    /// The tools in `tools.yaml` whose behaviour is a `todo`.
    pub unfinished_tools: Vec<String>,
    pub differences: Vec<Difference>,
    /// The name and the text of each file.
    #[serde(skip)]
    pub files: Vec<(String, String)>,
}

impl Conversion {
    pub(super) fn of(
        formats: Vec<&'static str>,
        drafts: Vec<Draft>,
        file_notes: Vec<Note>,
    ) -> Result<Self, Problem> {
        let mut conversion = Self {
            formats,
            ..Self::default()
        };
        let mut notes: Vec<_> = file_notes.into_iter().map(|note| (note, None)).collect();
        let mut kept = Vec::new();
        for mut draft in drafts {
            match draft.left_out.take() {
                Some(note) => {
                    conversion.left_out += 1;
                    notes.push((note, Some(draft.place)));
                }
                None => kept.push(draft),
            }
        }
        conversion.add_settings(&mut kept);

        let mut ids = Ids::default();
        let mut cases = Vec::new();
        let mut calls = Vec::new();
        let mut functions = IndexSet::new();
        for draft in kept {
            let id = ids.of(&draft);
            let mut case = Map::from_iter([("id".to_owned(), json!(id))]);
            case.extend(draft.written());
            cases.push(Value::Object(case));
            if draft.notes.iter().any(|note| note.kind == NoteKind::Todo) {
                conversion.cases_with_todo += 1;
            }
            notes.extend(draft.notes.into_iter().map(|note| (note, Some(id.clone()))));
            calls.extend(draft.calls.into_iter().map(|call| (id.clone(), call)));
            functions.extend(draft.functions);
        }
        conversion.cases = cases.len();
        let tools = Tools::of(&calls);
        if !tools.recordings.is_empty() {
            let reason = "tools.yaml answers with those in the source, and a call with other arguments gets `not_found`";
            notes.push((Note::new(NoteKind::Changed, "tool results", reason), None));
        }
        conversion.differences = differences(notes);
        conversion.add_file(CASES_FILE, records_text(Path::new(CASES_FILE), &cases)?);
        conversion.add_tools(tools)?;
        conversion.add_functions(functions);
        Ok(conversion)
    }

    fn add_file(&mut self, name: &str, text: String) {
        self.files.push((name.to_owned(), text));
    }

    /// A system message that all cases share becomes the suite's instructions. Any other goes into `input`.
    fn add_settings(&mut self, drafts: &mut [Draft]) {
        let mut settings =
            "# Converted by `callsheet convert`. conversion.md says what changed.\n".to_owned();
        let first = drafts.first().and_then(|draft| draft.system.clone());
        if let Some(system) = &first
            && drafts.iter().all(|draft| draft.system == first)
        {
            settings += &format!("instructions: {INSTRUCTIONS_FILE}\n");
            self.add_file(INSTRUCTIONS_FILE, system.clone());
        } else {
            for draft in drafts {
                if let Some(system) = draft.system.take() {
                    let input = json!({"system": system, "message": draft.keys.get("input")});
                    draft.set("input", input);
                    draft.changed(
                        "system message",
                        "it differs between cases, so `input` is now the map `{system, message}`, which the agent must take",
                    );
                }
            }
        }
        self.add_file("suite.yaml", settings);
    }

    fn add_tools(&mut self, tools: Tools) -> Result<(), Problem> {
        if !tools.entries.is_empty() {
            let entries = records_text(Path::new("tools.yaml"), &tools.entries)?;
            let comment = "# The tools that the source's calls name. Add the agent's others, and `writes: true` where it applies.";
            self.add_file("tools.yaml", format!("{comment}\n\n{entries}"));
        }
        if !tools.recordings.is_empty() {
            let fixtures = yaml(&json!({RECORDED: tools.recordings}));
            self.add_file("fixtures/recorded.yaml", fixtures);
        }
        self.unfinished_tools = tools.unfinished;
        Ok(())
    }

    fn add_functions(&mut self, functions: IndexSet<Function>) {
        let mut texts: IndexMap<&str, String> = IndexMap::new();
        for function in functions {
            let text = texts.entry(function.file);
            *text.or_insert_with(|| function.preamble.to_owned()) += &function.code;
        }
        for (file, text) in texts {
            self.add_file(file, text);
        }
    }
}

/// Gives each case an id that no other has.
#[derive(Default)]
struct Ids {
    taken: HashSet<String>,
    last_number: HashMap<String, usize>,
}

impl Ids {
    /// An id comes of the source's name or of the input, so that it stays when the source's rows move.
    fn of(&mut self, draft: &Draft) -> String {
        let name = draft.name.as_deref().map(slug);
        let name = name
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| format!("case-{}", short(&Digest::of(&draft.keys.clone().into()))));
        let mut id = name.clone();
        while !self.taken.insert(id.to_lowercase()) {
            let number = self.last_number.entry(name.clone()).or_insert(1);
            *number += 1;
            id = format!("{name}-{number}");
        }
        id
    }
}

/// A name as one word that is easy to type.
fn slug(name: &str) -> String {
    const MOST_WORDS: usize = 12;
    let words =
        name.split(|c: char| c.is_whitespace() || c.is_ascii() && !c.is_alphanumeric() && c != '_');
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    words[..words.len().min(MOST_WORDS)].join("-")
}
