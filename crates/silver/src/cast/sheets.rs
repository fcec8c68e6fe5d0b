//! Persona sheets and scenario cards, as users edit them.

use callsheet_core::suite::persona::{ORIGIN_KEYS, Persona, sheet_id};
use callsheet_files::input::{
    Item, Key, Keys, Problems, Shape, extension, files_below, read_document, same_name, suggestion,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::register::Register;
use crate::project::{Feature, Project};
use crate::{Result, store};

pub(super) const SCENARIO_KEYS: Keys = &[
    Key::new("name", Shape::Text),
    Key::new("situation", Shape::Texts).required(),
    Key::new("pressure", Shape::Texts),
    Key::new("context_missing", Shape::Texts),
    Key::new("just_happened", Shape::Texts),
    Key::new("expected_shape", Shape::Texts),
];
/// The shape of a scenario sheet's file.
pub const SCENARIO_FILE: Shape = Shape::Map(&[SCENARIO_KEYS, ORIGIN_KEYS]);

/// A persona of the cast, with what its sheet says beyond who the person is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CastPersona {
    /// Its file's name, without the extension.
    pub id: String,
    #[serde(flatten)]
    pub persona: Persona,
    pub register: Register,
    /// The ids of the gold cases that it could have sent.
    pub gold: Vec<String>,
}

impl CastPersona {
    /// Writes the whole sheet for a simulated user: who the person is, and how they type.
    pub(crate) fn sheet(&self) -> Value {
        let register = &self.register;
        let mut sheet = self.persona.traits();
        for (key, value) in [
            ("never_says", json!(register.never_says)),
            ("end_punctuation", json!(register.end_punctuation)),
            ("max_words", json!(register.max_words)),
            ("language", json!(register.language)),
        ] {
            if !value.is_null() && value != json!([]) {
                sheet.insert(key.to_owned(), value);
            }
        }
        sheet.into()
    }
}

/// The situation that a user is in when they write.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    /// Its file's name, without the extension.
    pub id: String,
    pub situation: String,
    pub pressure: String,
    pub context_missing: String,
    pub just_happened: String,
    pub expected_shape: String,
}

/// The personas and scenarios of a feature.
pub(crate) struct Sheets {
    pub personas: Vec<CastPersona>,
    pub scenarios: Vec<Scenario>,
}

impl Sheets {
    /// Whether there is enough for a batch: a persona and a scenario.
    pub fn is_complete(&self) -> bool {
        !self.personas.is_empty() && !self.scenarios.is_empty()
    }
}

pub(crate) fn read_sheets(project: &Project, feature: &Feature) -> Result<Sheets> {
    let mut problems = Problems::default();
    let sheets = Sheets {
        personas: read_folder(
            project,
            "personas",
            &feature.personas,
            &mut problems,
            read_persona,
        ),
        scenarios: read_folder(
            project,
            "scenarios",
            &feature.scenarios,
            &mut problems,
            read_scenario,
        ),
    };
    problems.or_value(Some(sheets))
}

/// Reads the sheets in a folder that `wanted` names, or all of them if it is empty.
fn read_folder<T>(
    project: &Project,
    folder: &str,
    wanted: &[String],
    problems: &mut Problems,
    read: fn(Item, String) -> Option<T>,
) -> Vec<T> {
    let mut files = files_below(&project.folder.join(folder), &project.folder, problems);
    files.retain(|(path, _)| ["yaml", "yml", "json"].contains(&extension(path).as_str()));
    let ids: Vec<String> = files.iter().map(|(path, _)| sheet_id(path)).collect();
    // Before the cast there is nothing to choose from.
    for name in wanted {
        if ids.is_empty() || ids.iter().any(|id| same_name(id, name)) {
            continue;
        }
        let problem = project.problem(format!("`{name}` is not a file in `{folder}`"));
        problems.push(problem.help(suggestion(name, ids.iter().map(String::as_str))));
    }
    let mut sheets = Vec::new();
    for (at, ((path, file), id)) in files.iter().zip(&ids).enumerate() {
        if ids[..at].contains(id) {
            problems.push(store::problem(
                path,
                format!("another file in `{folder}` is also named `{id}`"),
            ));
        } else if wanted.is_empty() || wanted.iter().any(|name| same_name(id, name)) {
            let sheet = read_document(path, file, problems, |item| read(item, id.clone()));
            if let Some(sheet) = sheet.flatten() {
                sheets.push(sheet);
            }
        }
    }
    sheets
}

fn read_persona(item: Item, id: String) -> Option<CastPersona> {
    let (mut persona, fields) = Persona::read(item)?;
    fields.require("role")?;
    if persona.name.is_empty() {
        persona.name = id.clone();
    }
    Some(CastPersona {
        id,
        register: Register::read(&fields, &persona.vocabulary, &persona.typing_style),
        gold: fields.names("gold"),
        persona,
    })
}

fn read_scenario(item: Item, id: String) -> Option<Scenario> {
    let fields = item.fields(&[SCENARIO_KEYS, ORIGIN_KEYS])?;
    let text = |key| fields.prose(key);
    fields.require("situation")?;
    Some(Scenario {
        id,
        situation: text("situation"),
        pressure: text("pressure"),
        context_missing: text("context_missing"),
        just_happened: text("just_happened"),
        expected_shape: text("expected_shape"),
    })
}
