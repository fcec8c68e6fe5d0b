//! `defaults` in `suite.yaml`: the keys that every case has unless it sets them.
//!
//! A case reads a default as if it were its own, but from the line in `suite.yaml`. So the default counts in
//! the case's digests, and its problems and violations point at that line.

use std::collections::HashSet;

use callsheet_files::input::{self, Fields, Item, Key, Keys, Problems, Shape, same_name};

use super::layout::Layout;
use crate::suite_parts::{Defaults, SuiteParts};

pub(super) const NAME: &str = "defaults";

/// The key by which a case does without them.
pub(super) const CASE_KEY: Key =
    Key::new(NAME, Shape::Flag).about("With `false`, the case takes none of the suite's defaults.");

/// These say which case it is, so no two cases can share them.
const NEVER_SHARED: [&str; 3] = ["id", "parent", NAME];

/// Calls `read_cases` with the suite's defaults, which may have `keys`. Each of their problems is noted once,
/// however many cases meet it.
pub(super) fn with(
    layout: &Layout,
    keys: &[Keys],
    problems: &mut Problems,
    mut read_cases: impl FnMut(Defaults, &mut Problems),
) {
    // The settings have been read from this file already, and its other problems are known.
    let Some((path, name)) = layout.file("suite", &mut Problems::default()) else {
        return read_cases(Defaults::None, problems);
    };
    let mut own_problems = Problems::default();
    let mut case_problems = Problems::default();
    let read = input::read_document(&path, &name, &mut own_problems, |settings| {
        read_cases(find(settings, keys), &mut case_problems)
    });
    if read.is_none() {
        read_cases(Defaults::Unreadable, &mut case_problems);
    }
    problems.extend(own_problems);
    problems.extend(case_problems);
    let mut seen = HashSet::new();
    problems.0.retain(|problem| {
        *problem.at.file != *name || seen.insert((problem.at.line, problem.message.clone()))
    });
}

fn find<'a>(settings: Item<'a>, keys: &[Keys]) -> Defaults<'a> {
    let mut entries = settings.entries().unwrap_or_default().into_iter();
    let Some(item) = entries.find(|entry| same_name(entry.key, NAME) && !entry.is_null()) else {
        return Defaults::None;
    };
    let Some(mut fields) = item.fields(keys) else {
        return Defaults::Unreadable;
    };
    for name in NEVER_SHARED {
        if let Some(item) = fields.remove(name) {
            item.problem(format!("`{name}` cannot be a default"));
        }
    }
    Defaults::Keys(fields)
}

/// Adds to a case's keys the defaults that it does not set. Gives false if the case does without them.
pub(super) fn apply<'a>(case: &mut Fields<'a>, parts: Option<&'a SuiteParts<'a>>) -> bool {
    let takes_them = case.get(NAME).and_then(Item::flag) != Some(false);
    if takes_them && let Some(Defaults::Keys(defaults)) = parts.map(|parts| &parts.defaults) {
        case.inherit(defaults, group_of);
    }
    takes_them
}

/// A case that sets one key of a group takes no default for the others. Half of one user with half of
/// another could have roles that nobody gave it.
fn group_of(key: &'static str) -> &'static str {
    match key.split_once('.') {
        Some((map @ ("user" | "metadata" | "input"), _)) => map,
        _ if matches!(key, "turns" | "simulate.goal") => "input",
        _ => key,
    }
}
