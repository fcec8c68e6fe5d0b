//! `simulate`: who the simulated user is, and what they want.

use std::path::{Component, Path};

use callsheet_files::input::{self, Fields, Item, Problems};
use serde_json::Value;

use crate::suite::case::Simulation;
use crate::suite::persona::read_for_simulator;
use crate::suite_parts::SuiteParts;

const SHEET_FORMATS: [&str; 3] = ["yaml", "yml", "json"];
const TEXT_FORMATS: [&str; 2] = ["md", "txt"];

pub(super) fn read(goal: Item, fields: &Fields, known: Option<&SuiteParts>) -> Option<Simulation> {
    Some(Simulation {
        persona: fields
            .get("simulate.persona")
            .and_then(|item| persona(item, known))
            .unwrap_or_default(),
        opening: fields.text("simulate.opening"),
        max_turns: fields.count("simulate.max_turns", 1, 1000),
        goal: goal.text()?,
    })
}

/// Reads a persona that is given as a sheet, as free text, or as the name of a file with either. A
/// file's content takes the place of its name, and so counts in the case's digest.
fn persona(item: Item, known: Option<&SuiteParts>) -> Option<Value> {
    // A cell such as `Impatient: types fast` only looks like a map.
    if item.is_map() && item.scalar().is_none_or(|text| text.starts_with('{')) {
        return read_for_simulator(item);
    }
    let text = item.name()?;
    let format = input::extension(Path::new(&text));
    let is_sheet = SHEET_FORMATS.contains(&format.as_str());
    let is_file = is_sheet || TEXT_FORMATS.contains(&format.as_str());
    let known = match known {
        Some(known) if is_file => known,
        _ => return Some(text.into()),
    };
    if !Path::new(&text)
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
    {
        return item.expected("a file below the suite's folder");
    }
    let folder = known.folder;
    if !is_sheet {
        return item.file_text(folder).map(|text| text.trim().into());
    }
    let mut problems = Problems::default();
    let sheet = input::read_document(
        &folder.join(&text),
        &text,
        &mut problems,
        read_for_simulator,
    )
    .flatten();
    for problem in problems.0 {
        let message = format!("{}: {}", problem.at, problem.message);
        match problem.help {
            Some(help) => item.problem_with_help(message, help),
            None => item.problem(message),
        }
    }
    sheet
}
