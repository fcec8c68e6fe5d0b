//! Persona sheets and scenario cards, as users edit them.

use std::path::Path;

use callsheet_core::suite::persona::{self, ORIGIN_KEYS, REGISTER_KEYS};
use callsheet_files::input::{
    Item, Key, Keys, Problems, Shape, extension, files_below, read_document, same_name, suggestion,
};
use serde::{Deserialize, Serialize};

use super::Register;
use crate::Result;
use crate::project::{Feature, Project};

pub(super) const PERSONA_KEYS: Keys = persona::KEYS;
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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Persona {
    /// Its file's name, without the extension.
    pub id: String,
    pub name: String,
    pub role: String,
    pub seniority: String,
    pub vocabulary: String,
    pub cares_about: String,
    pub does_not_know: String,
    pub typing_style: String,
    pub register: Register,
    /// The ids of the gold cases that it could have sent.
    pub gold: Vec<String>,
}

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

/// The personas and scenarios of a feature. Either may be empty.
pub fn sheets(project: &Project, feature: &Feature) -> Result<(Vec<Persona>, Vec<Scenario>)> {
    let mut problems = Problems::default();
    let personas = read_folder(
        project,
        "personas",
        &feature.personas,
        &mut problems,
        persona,
    );
    let scenarios = read_folder(
        project,
        "scenarios",
        &feature.scenarios,
        &mut problems,
        scenario,
    );
    problems.or_value(Some((personas, scenarios)))
}

fn read_folder<T>(
    project: &Project,
    folder: &str,
    wanted: &[String],
    problems: &mut Problems,
    read: fn(Item, String) -> Option<T>,
) -> Vec<T> {
    let id = |path: &Path| {
        path.file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let mut files = files_below(&project.folder.join(folder), &project.folder, problems);
    files.retain(|(path, _)| ["yaml", "yml", "json"].contains(&extension(path).as_str()));
    let ids: Vec<String> = files.iter().map(|(path, _)| id(path)).collect();
    // Before the cast there is nothing to choose from.
    for name in wanted
        .iter()
        .filter(|name| !ids.is_empty() && !ids.iter().any(|id| same_name(id, name)))
    {
        let problem = project.problem(format!("`{name}` is not a file in `{folder}`"));
        problems.push(problem.help(suggestion(name, ids.iter().map(String::as_str))));
    }
    let mut sheets = Vec::new();
    for (at, ((path, file), id)) in files.iter().zip(&ids).enumerate() {
        if ids[..at].contains(id) {
            problems.push(crate::store::problem(
                path,
                format!("another file in `{folder}` is also named `{id}`"),
            ));
        } else if wanted.is_empty() || wanted.iter().any(|name| same_name(id, name)) {
            sheets.extend(
                read_document(path, file, problems, |item| read(item, id.clone())).flatten(),
            );
        }
    }
    sheets
}

fn persona(item: Item, id: String) -> Option<Persona> {
    let fields = item.fields(&[PERSONA_KEYS, REGISTER_KEYS, ORIGIN_KEYS])?;
    let text = |key| fields.prose(key);
    fields.require("role")?;
    let (vocabulary, typing_style) = (text("vocabulary"), text("typing_style"));
    Some(Persona {
        name: fields.name("name").unwrap_or_else(|| id.clone()),
        id,
        role: text("role"),
        seniority: text("seniority"),
        cares_about: text("cares_about"),
        does_not_know: text("does_not_know"),
        register: Register::read(&fields, &vocabulary, &typing_style),
        vocabulary,
        typing_style,
        gold: fields.names("gold"),
    })
}

fn scenario(item: Item, id: String) -> Option<Scenario> {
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

impl Persona {
    /// What a simulated user is told of itself.
    pub(crate) fn sheet(&self) -> serde_json::Value {
        let all = serde_json::json!(self);
        PERSONA_KEYS
            .iter()
            .filter(|key| all[key.name] != "")
            .map(|key| (key.name, all[key.name].clone()))
            .collect()
    }
}
