//! `sanitise.yaml`: what the user knows to be private, or not to be.

use std::path::Path;

use callsheet_core::matcher::read_regex;
use callsheet_files::input::{self, Item, Key, Keys, Problems, Shape};
use regex::Regex;

use super::view::fold;

const KEYS: Keys = &[
    Key::new("patterns", Shape::Texts)
        .about("Regular expressions. A group named `value` limits what is replaced."),
    Key::new("fields", Shape::Texts).about("Keys whose values are replaced."),
    Key::new("names", Shape::Texts),
    Key::new("names_file", Shape::Text).about("A name a line."),
    Key::new("keep", Shape::Texts).about("Values to leave alone."),
    Key::new("keep_fields", Shape::Texts),
];

#[derive(Default)]
pub struct Rules {
    pub(super) patterns: Vec<Regex>,
    pub(super) names: Vec<String>,
    pub(super) keep: Vec<String>,
    /// Folded, and parted by spaces.
    pub(super) fields: String,
    pub(super) keep_fields: String,
}

impl Rules {
    /// The shape of a file of rules.
    pub const SHAPE: Shape = Shape::Map(&[KEYS]);
    pub const FILES: [&str; 4] = [
        "sanitise.yaml",
        "sanitise.yml",
        "sanitize.yaml",
        "sanitize.yml",
    ];

    pub fn load(path: &Path) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        let read = |item: Item| {
            let fields = item.fields(&[KEYS])?;
            let folded = |key| {
                fields
                    .names(key)
                    .iter()
                    .map(|name| fold(&super::View::decoded(name).text))
                    .collect::<Vec<_>>()
                    .join(" ")
            };
            let listed = fields
                .get("names_file")
                .and_then(|item| item.file_text(path.parent().unwrap_or(path)));
            let mut names = fields.names("names");
            names.extend(
                listed
                    .iter()
                    .flat_map(|text| text.lines())
                    .map(|line| line.replace(['\t', ';'], " ")),
            );
            Some(Self {
                patterns: fields.each("patterns", |item| read_regex(item, true)),
                keep: fields.names("keep"),
                fields: folded("fields"),
                keep_fields: folded("keep_fields"),
                names,
            })
        };
        let rules =
            input::read_document(path, &path.display().to_string(), &mut problems, read).flatten();
        // The file lists real names.
        problems
            .0
            .iter_mut()
            .for_each(|problem| problem.at.snippet.clear());
        problems.or_value(rules)
    }
}
