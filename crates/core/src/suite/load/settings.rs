//! `suite.yaml`.

use std::collections::BTreeMap;
use std::path::Path;

use callsheet_files::input::{self, Fields, Item, Key, Keys, Place, Problems, Shape, same_name};
use callsheet_files::json::instant;
use callsheet_text::{Phrases, Stance};
use strum::VariantNames;

use super::Layout;
use crate::dimension::Dimension;
use crate::model::ModelSpec;
use crate::suite::{Document, GateSettings, Noise, Scoring, Sensitive};

const KEYS: Keys = &[
    Key::new("name", Shape::Text),
    Key::new("description", Shape::Text),
    Key::new("clock", Shape::Text).about("The world's time, as an ISO date or time."),
    Key::new("instructions", Shape::Text).about("A policy file that every agent is given."),
    Key::new("sensitive", Shape::OpenMap(&Shape::Map(&[SENSITIVE_KEYS])))
        .about("By COLLECTION.FIELD, who may be told it."),
    Key::new("simulator", ModelSpec::SHAPE).about("Plays the user in `simulate` cases."),
    Key::new(
        "scoring.weights",
        Shape::MapByChoice(Dimension::VARIANTS, &Shape::Number),
    ),
    Key::new("scoring.judge", ModelSpec::SHAPE),
    Key::new(
        "scoring.phrases",
        Shape::MapByChoice(Stance::VARIANTS, &Shape::Texts),
    ),
    Key::new("scoring.max_retries", Shape::Count).about("Repeats of one faulted call."),
    Key::new("gate.min_pass_rate", Shape::Share)
        .about("Unset: 1 without a baseline, and no floor with one."),
    Key::new("gate.tolerance", Shape::Share).about("The drop that is let through."),
    Key::new("gate.tolerances", Shape::OpenMap(&Shape::Share)).about("By dimension or category."),
    Key::new("gate.noise", Shape::Choice(&["test", "ignore"])),
];
/// The shape of `suite.yaml`.
pub const SUITE_FILE: Shape = Shape::Map(&[KEYS]);
const SENSITIVE_KEYS: Keys = &[
    Key::new("roles", Shape::Texts),
    Key::new("owner", Shape::Text)
        .about("The record's field that holds the id of a user who may be told too."),
];
const DEFAULT_CLOCK: &str = "2026-01-01T00:00:00Z";

#[derive(Default)]
pub(super) struct Settings {
    pub name: Option<String>,
    pub clock: String,
    pub instructions: Option<Document>,
    pub sensitive: Vec<Sensitive>,
    pub simulator: Option<ModelSpec>,
    pub scoring: Scoring,
    pub gate: GateSettings,
    /// The names under `gate.tolerances`, to be checked once the categories are known.
    pub tolerances: Vec<(String, Place)>,
}

pub(super) fn read(layout: &Layout, problems: &mut Problems) -> Settings {
    let settings = layout.part("suite").and_then(|path| {
        let name = input::name_below(&path, &layout.folder);
        input::read_document(&path, &name, problems, |item| {
            Some(settings(&item.fields(&[KEYS])?, &layout.folder))
        })?
    });
    settings.unwrap_or_else(|| Settings {
        clock: DEFAULT_CLOCK.into(),
        ..Settings::default()
    })
}

fn settings(fields: &Fields, folder: &Path) -> Settings {
    let mut tolerances = Vec::new();
    Settings {
        name: fields.name("name"),
        clock: fields
            .get("clock")
            .and_then(clock)
            .unwrap_or(DEFAULT_CLOCK.into()),
        instructions: fields
            .get("instructions")
            .and_then(|item| item.file_text(folder))
            .map(Document::new),
        sensitive: fields
            .open_map("sensitive")
            .into_iter()
            .filter_map(|(_, item)| sensitive(item))
            .collect(),
        simulator: fields.get("simulator").and_then(ModelSpec::read),
        scoring: scoring(fields),
        gate: gate(fields, &mut tolerances),
        tolerances,
    }
}

/// An offset is kept, since it says which day it is for the agent.
fn clock(item: Item) -> Option<String> {
    let text = item.name()?;
    let Some(time) = instant(&text) else {
        return item.expected("an ISO date or time, such as 2026-01-31T09:00:00Z");
    };
    let offset = jiff::fmt::temporal::Pieces::parse(&text)
        .ok()
        .and_then(|pieces| pieces.to_numeric_offset());
    Some(match offset.filter(|offset| !offset.is_zero()) {
        Some(offset) => time.display_with_offset(offset).to_string(),
        None => time.to_string(),
    })
}

fn sensitive(item: Item) -> Option<Sensitive> {
    let Some((collection, field)) = item.key.split_once('.') else {
        item.problem_with_help(
            format!("`{}` names no field", item.key),
            "write COLLECTION.FIELD, as in `employees.salary`",
        );
        return None;
    };
    let fields = item.fields(&[SENSITIVE_KEYS])?;
    let (collection, field) = (collection.to_owned(), field.to_owned());
    Some(Sensitive {
        collection,
        field,
        roles: fields.names("roles"),
        owner: fields.name("owner"),
        at: item.place(),
    })
}

fn scoring(fields: &Fields) -> Scoring {
    let mut scoring = Scoring {
        judge: fields.get("scoring.judge").and_then(ModelSpec::read),
        ..Scoring::default()
    };
    scoring.max_retries = fields
        .count("scoring.max_retries", 0, 1000)
        .unwrap_or(scoring.max_retries);
    for (name, item) in fields.open_map("scoring.weights") {
        scoring.weights.extend(
            item.pick("dimension", name, &Dimension::ALL, Dimension::name)
                .zip(item.number(0.0, 1e6)),
        );
    }
    let mut phrases = BTreeMap::new();
    for (name, item) in fields.open_map("scoring.phrases") {
        phrases.extend(
            item.pick("kind of reply", name, &Stance::ALL, Stance::name)
                .map(|stance| (stance, item.names())),
        );
    }
    Scoring {
        phrases: Phrases::new(phrases),
        ..scoring
    }
}

fn gate(fields: &Fields, names: &mut Vec<(String, Place)>) -> GateSettings {
    let mut gate = GateSettings {
        min_pass_rate: fields.number("gate.min_pass_rate", 0.0, 1.0),
        ..GateSettings::default()
    };
    gate.tolerance = fields
        .number("gate.tolerance", 0.0, 1.0)
        .unwrap_or(gate.tolerance);
    let noise = |item: Item| {
        item.choice(
            &[("test", Noise::Test), ("ignore", Noise::Ignore)],
            |(name, _)| name,
        )
    };
    gate.noise = fields
        .get("gate.noise")
        .and_then(noise)
        .map_or(gate.noise, |(_, noise)| noise);
    for (name, item) in fields.open_map("gate.tolerances") {
        let dimension = Dimension::ALL
            .map(Dimension::name)
            .into_iter()
            .find(|dimension| same_name(dimension, name));
        let name = dimension.unwrap_or(name).to_owned();
        names.push((name.clone(), item.place()));
        gate.tolerances
            .extend(item.number(0.0, 1.0).map(|tolerance| (name, tolerance)));
    }
    gate
}
