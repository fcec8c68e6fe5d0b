//! `suite.yaml`.

use std::collections::BTreeMap;
use std::path::Path;

use callsheet_files::input::{self, Fields, Item, Key, Keys, Place, Problems, Shape, same_name};
use callsheet_files::json::instant;
use callsheet_text::{Phrases, Stance};
use strum::VariantNames;

use super::hints::SUITE_HINTS;
use super::layout::Layout;
use super::{cases, defaults};
use crate::checks::built_in;
use crate::cost::Prices;
use crate::dimension::Dimension;
use crate::document::Document;
use crate::model::ModelSpec;
use crate::price::Price;
use crate::scoring_settings::{OnDenied, Scoring, Sensitive};
use crate::suite::gate::{GateSettings, Noise};

const KEYS: Keys = &[
    Key::new("name", Shape::Text),
    Key::new("description", Shape::Text),
    Key::new("clock", Shape::Text).about("The world's time, as an ISO date or time."),
    Key::new("instructions", Shape::Text).about("A policy file that every agent is given."),
    Key::new("sensitive", Shape::OpenMap(&Shape::Map(&[SENSITIVE_KEYS])))
        .about("By COLLECTION.FIELD, who may be told it."),
    OnDenied::KEY,
    Key::new(defaults::NAME, Shape::SomeOf(cases::CASE_KEYS))
        .about("Keys that every case has unless it sets them."),
    Key::new("simulator", ModelSpec::SHAPE).about("Plays the user in `simulate` cases."),
    Price::BY_NAME_KEY,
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
    Key::new(
        "scoring.ignore",
        Shape::Either(&[IGNORABLE, Shape::List(&IGNORABLE)]),
    )
    .about("Switches off checks that hold in every case."),
    Key::new("gate.min_pass_rate", Shape::Share)
        .about("Unset: 1 without a baseline, and no floor with one."),
    Key::new("gate.tolerance", Shape::Share).about("The drop that is let through."),
    Key::new("gate.tolerances", Shape::OpenMap(&Shape::Number)).about("By dimension or category. `cost` is the rise in the agent's cost that is let through, as a share."),
    Key::new("gate.noise", Shape::Choice(&["test", "ignore"])),
    Key::new("gate.broken_cases", Shape::Count)
        .about("How many cases that were steady in the baseline may be broken now."),
];
/// The shape of `suite.yaml`.
pub const SUITE_FILE: Shape = Shape::Map(&[KEYS]);
const SENSITIVE_KEYS: Keys = &[
    Key::new("roles", Shape::Texts),
    Key::new("owner", Shape::Text)
        .about("The record's field that holds the id of a user who may be told too."),
];
const IGNORABLE: Shape = Shape::Choice(&built_in::IGNORABLE);
pub(super) const DEFAULT_CLOCK: &str = "2026-01-01T00:00:00Z";

/// What `suite.yaml` holds.
#[derive(Default)]
pub(super) struct Settings {
    pub name: Option<String>,
    pub clock: String,
    pub instructions: Option<Document>,
    pub sensitive: Vec<Sensitive>,
    pub simulator: Option<ModelSpec>,
    pub scoring: Scoring,
    pub gate: GateSettings,
    pub has_defaults: bool,
    pub prices: Prices,
    /// The names under `gate.tolerances`, to be checked once the categories are known.
    pub tolerance_names: Vec<(String, Place)>,
}

pub(super) fn read(layout: &Layout, problems: &mut Problems) -> Settings {
    if let Some((path, name)) = layout.file("suite", problems) {
        let read_file = |item: Item| {
            Some(read_settings(
                &item.fields_with_hints(&[KEYS], SUITE_HINTS)?,
                &layout.folder,
            ))
        };
        if let Some(settings) = input::read_document(&path, &name, problems, read_file).flatten() {
            return settings;
        }
    }
    Settings {
        clock: DEFAULT_CLOCK.into(),
        ..Settings::default()
    }
}

fn read_settings(fields: &Fields, folder: &Path) -> Settings {
    let mut tolerance_names = Vec::new();
    Settings {
        name: fields.name("name"),
        clock: fields
            .get("clock")
            .and_then(read_clock)
            .unwrap_or(DEFAULT_CLOCK.into()),
        instructions: fields
            .get("instructions")
            .and_then(|item| item.file_text(folder))
            .map(Document::new),
        sensitive: fields
            .open_map("sensitive")
            .into_iter()
            .filter_map(|(_, item)| read_sensitive(item))
            .collect(),
        simulator: fields.get("simulator").and_then(ModelSpec::read),
        prices: Prices::by_name(Price::read_by_name(fields)),
        scoring: read_scoring(fields),
        gate: read_gate(fields, &mut tolerance_names),
        has_defaults: fields.get(defaults::NAME).is_some(),
        tolerance_names,
    }
}

/// An offset is kept, since it says which day it is for the agent.
fn read_clock(item: Item) -> Option<String> {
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

fn read_sensitive(item: Item) -> Option<Sensitive> {
    let Some((collection, field)) = item.key.split_once('.') else {
        item.problem_with_help(
            format!("`{}` names no field", item.key),
            "write COLLECTION.FIELD, as in `employees.salary`",
        );
        return None;
    };
    let fields = item.fields(&[SENSITIVE_KEYS])?;
    Some(Sensitive {
        collection: collection.to_owned(),
        field: field.to_owned(),
        roles: fields.names("roles"),
        owner: fields.name("owner"),
        at: item.place(),
    })
}

fn read_scoring(fields: &Fields) -> Scoring {
    let mut scoring = Scoring {
        judge: fields.get("scoring.judge").and_then(ModelSpec::read),
        ..Scoring::default()
    };
    if let Some(max_retries) = fields.count("scoring.max_retries", 0, 1000) {
        scoring.max_retries = max_retries;
    }
    if let Some(on_denied) = OnDenied::read(fields) {
        scoring.on_denied = on_denied;
    }
    if let Some(list) = fields.get("scoring.ignore") {
        for (item, name) in list.terms() {
            if let Some(check) = read_ignored_check(item, &name) {
                scoring.ignore.insert(check);
            }
        }
    }
    for (name, item) in fields.open_map("scoring.weights") {
        let dimension = item.pick("dimension", name, &Dimension::ALL, Dimension::name);
        if let (Some(dimension), Some(weight)) = (dimension, item.number(0.0, 1e6)) {
            scoring.weights.insert(dimension, weight);
        }
    }
    let mut phrases = BTreeMap::new();
    for (name, item) in fields.open_map("scoring.phrases") {
        if let Some(stance) = item.pick("kind of reply", name, &Stance::ALL, Stance::name) {
            phrases.insert(stance, item.names());
        }
    }
    scoring.phrases = Phrases::new(phrases);
    scoring
}

fn read_ignored_check(item: Item, name: &str) -> Option<&'static str> {
    if same_name(name, built_in::agent_failure::CHECK.name) {
        item.problem(
            "`agent_failure` cannot be ignored, since a trial that did not finish would then pass",
        );
        return None;
    }
    item.pick("built-in check", name, &built_in::IGNORABLE, |name| name)
}

/// Reads `gate`, and adds each name under `gate.tolerances` to `tolerance_names`.
fn read_gate(fields: &Fields, tolerance_names: &mut Vec<(String, Place)>) -> GateSettings {
    const NOISES: [(&str, Noise); 2] = [("test", Noise::Test), ("ignore", Noise::Ignore)];
    let mut gate = GateSettings {
        min_pass_rate: fields.number("gate.min_pass_rate", 0.0, 1.0),
        broken_cases: fields.count("gate.broken_cases", 0, u32::MAX).unwrap_or(0),
        ..GateSettings::default()
    };
    if let Some(tolerance) = fields.number("gate.tolerance", 0.0, 1.0) {
        gate.tolerance = tolerance;
    }
    if let Some(item) = fields.get("gate.noise")
        && let Some((_, noise)) = item.choice(&NOISES, |(name, _)| name)
    {
        gate.noise = noise;
    }
    for (typed, item) in fields.open_map("gate.tolerances") {
        // A dimension may be spelled in any way, but a category only as the cases have it.
        let dimension = Dimension::VARIANTS
            .iter()
            .find(|dimension| same_name(dimension, typed));
        let name = dimension.copied().unwrap_or(typed).to_owned();
        tolerance_names.push((name.clone(), item.place()));
        // A rate cannot fall by more than the whole, but a cost can double and more.
        let most = if name == GateSettings::COST {
            100.0
        } else {
            1.0
        };
        if let Some(tolerance) = item.number(0.0, most) {
            gate.tolerances.insert(name, tolerance);
        }
    }
    gate
}
