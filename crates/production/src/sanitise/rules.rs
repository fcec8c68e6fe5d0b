//! `sanitise.yaml`: what the user knows to be private, or not to be.

use std::path::{Path, PathBuf};

use callsheet_core::matcher::read_regex;
use callsheet_core::suite::Suite;
use callsheet_files::input::{self, Item, Key, Keys, Problems, Shape};
use regex::Regex;

use super::decoded::{DecodedText, fold};

const KEYS: Keys = &[
    Key::new("patterns", Shape::Texts)
        .about("Regular expressions. A group named `value` limits what is replaced."),
    Key::new("fields", Shape::Texts).about("Keys whose values are replaced."),
    Key::new("names", Shape::Texts),
    Key::new("names_file", Shape::Text).about("A name a line."),
    Key::new("keep", Shape::Texts).about("Values to leave alone."),
    Key::new("keep_fields", Shape::Texts),
];

/// The user's additions to what is replaced, and exceptions from it.
#[derive(Default)]
pub struct Rules {
    pub(super) patterns: Vec<Regex>,
    pub(super) names: Vec<String>,
    pub(super) keep: Vec<String>,
    /// The keys of private fields, folded and parted by spaces, as `keep_fields` is too.
    pub(super) fields: String,
    pub(super) keep_fields: String,
}

impl Rules {
    /// The shape of a file of rules.
    pub const SHAPE: Shape = Shape::Map(&[KEYS]);
    /// The names that a file of rules may have. One passed over for its spelling would be a leak.
    pub const FILES: [&str; 4] = [
        "sanitise.yaml",
        "sanitise.yml",
        "sanitize.yaml",
        "sanitize.yml",
    ];

    /// The file of rules in the current folder, or else in the suite's.
    pub fn find_file(suite: Option<&Suite>) -> Option<PathBuf> {
        let find_in = |folder: &Path| {
            let mut paths = Self::FILES.iter().map(|name| folder.join(name));
            paths.find(|path| path.exists())
        };
        find_in(Path::new("")).or_else(|| find_in(&suite?.folder))
    }

    pub fn load(path: &Path) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        let read = |item: Item| {
            let fields = item.fields(&[KEYS])?;
            let folded = |key| {
                fields
                    .names(key)
                    .iter()
                    .map(|name| fold(&DecodedText::decoded(name).text))
                    .collect::<Vec<_>>()
                    .join(" ")
            };
            let listed = fields
                .get("names_file")
                .and_then(|item| item.file_text(path.parent().unwrap_or(path)));
            let mut names = fields.names("names");
            for line in listed.unwrap_or_default().lines() {
                names.push(line.replace(['\t', ';'], " "));
            }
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
        // The file lists real names, so its lines are not quoted.
        for problem in &mut problems.0 {
            problem.at.snippet.clear();
        }
        problems.or_value(rules)
    }
}
