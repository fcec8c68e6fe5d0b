//! Finds a suite's files of cases, and reads them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use callsheet_files::input::{self, Header, Item, Key, Keys, Problem, Problems, Shape};

use super::cases::{self, CASE, ID_KEY};
use super::conversation::INPUT_KEY;
use super::hints::WRAPPER_HINTS;
use super::labels::Labels;
use super::layout::{Layout, NOTE_ENDINGS};
use crate::checks;
use crate::suite::case::Case;
use crate::suite_parts::SuiteParts;

const CASE_ENDINGS: [&str; 8] = [
    "yaml", "yml", "json", "jsonl", "ndjson", "csv", "tsv", "xlsx",
];

/// The keys of a file that has its cases under `cases`. The others are for people to read.
const WRAPPER_KEYS: Keys = &[
    Key::new("cases", Shape::List(&CASE)).required(),
    Key::new("name", Shape::Text),
    Key::new("description", Shape::Text),
    Key::new("version", Shape::Text),
];

/// The shape of a file of cases.
pub const CASES_FILE: Shape =
    Shape::Either(&[Shape::List(&CASE), CASE, Shape::Map(&[WRAPPER_KEYS])]);

/// How the header row of a table of cases is recognised. A column of questions alone is enough only where
/// there is no other header, since a summary sheet may have one too.
const HEADER: Header = Header {
    is_header: |words| names_input(words) && names_case_keys(words),
    is_meant: names_case_keys,
    fallback: Some(&Header {
        is_header: names_input,
        ..Header::with_key(INPUT_KEY)
    }),
    ..Header::with_key(ID_KEY)
};

/// Whether one of some columns says what the user says.
fn names_input(words: &[&str]) -> bool {
    words.iter().any(|word| {
        let outer = word.split('.').next().unwrap_or_default();
        INPUT_KEY.is_spelled(word)
            || outer.len() + 1 < word.len() && input::same_name(outer, "input")
            || ["turns", "simulate.goal"]
                .iter()
                .any(|key| input::same_name(key, word))
    })
}

/// Whether some words name two keys of a case, and not only labels that a summary sheet has too.
fn names_case_keys(words: &[&str]) -> bool {
    const LABELS: [&str; 5] = ["category", "feature", "source", "tags", "critical"];
    let mut named = Vec::new();
    for key in cases::KEYS.iter().chain(checks::KEYS) {
        let is_note = ["notes", "comment"].contains(&key.name);
        if !is_note && words.iter().any(|word| key.is_spelled(word)) {
            named.push(key.name);
        }
    }
    named.len() > 1 && named.iter().any(|name| !LABELS.contains(name))
}

/// Reads a file of cases without checking them against any suite.
pub fn read_cases(path: &Path) -> Result<Vec<Case>, Problems> {
    let mut problems = Problems::default();
    let cases = read(
        &[(path.to_owned(), path.display().to_string())],
        None,
        &mut problems,
    );
    problems.or_value(Some(cases))
}

/// The files of cases to read, each with what messages call it.
pub(super) fn find(layout: &Layout, problems: &mut Problems) -> Vec<(PathBuf, String)> {
    if let Some(file) = &layout.only_file {
        return vec![(file.clone(), input::name_below(file, &layout.folder))];
    }
    let mut files = layout.files_in("cases", problems);
    files.retain(|(path, name)| !is_note(path, name));
    files
}

/// Whether a file is only a note. A `.txt` file that holds cases is not, and is refused when it is read.
fn is_note(path: &Path, name: &str) -> bool {
    let ending = input::extension(path);
    if ending == "txt" && looks_like_cases(path, name) {
        return false;
    }
    NOTE_ENDINGS.contains(&ending.as_str())
}

/// Whether a text starts as a table, YAML or JSON of cases would: with the keys of a case, each as a cell or
/// before a colon.
fn looks_like_cases(path: &Path, name: &str) -> bool {
    const BYTES_TO_LOOK_AT: usize = 16 << 10;
    let Ok(mut bytes) = input::read_bytes(path, name) else {
        return false;
    };
    bytes.truncate(BYTES_TO_LOOK_AT);
    // The keys are ASCII, so this finds them in any encoding, Excel's UTF-16 too.
    bytes.retain(|byte| byte.is_ascii() && *byte != 0);
    let text = String::from_utf8_lossy(&bytes);
    let pieces = text.split(['\n', '\r', '\t', ',', ';', '|', ':', '{', '[']);
    let words: Vec<&str> = pieces
        .map(|piece| piece.trim_matches(['"', '\'', ' ']))
        .collect();
    names_case_keys(&words)
}

pub(super) fn read(
    files: &[(PathBuf, String)],
    parts: Option<&SuiteParts>,
    problems: &mut Problems,
) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    let mut index_by_id: HashMap<String, usize> = HashMap::new();
    let mut uses_of_default_id: HashMap<String, usize> = HashMap::new();
    let mut labels = Labels::default();
    for (path, name) in files {
        if !CASE_ENDINGS.contains(&input::extension(path).as_str()) {
            let problem = Problem::in_file(name, "cases cannot be read from this kind of file");
            problems.push(problem.help("save it as .yaml, .json, .jsonl, .csv or .xlsx"));
            continue;
        }
        let mut read_case = |item: Item| {
            let Some(mut case) = cases::read(item, parts) else {
                return;
            };
            // Cases with no id and the same input are numbered in their order.
            if index_by_id.contains_key(&case.id) && case.id == case.default_id() {
                let number = uses_of_default_id.entry(case.id.clone()).or_insert(1);
                *number += 1;
                case.id = format!("{}-{number}", case.id);
            }
            labels.check(&case, item);
            if let Some(first) = index_by_id.get(&case.id) {
                item.problem(format!(
                    "the id `{}` is already used at {}",
                    case.id,
                    cases[*first].place()
                ));
            } else {
                index_by_id.insert(case.id.clone(), cases.len());
                cases.push(case);
            }
        };
        problems.extend(input::read_records(path, name, HEADER, |record| {
            for item in cases_in(record) {
                read_case(item);
            }
        }));
    }
    cases
}

/// The cases under a record's `cases` key, or else the record itself.
fn cases_in(record: Item) -> Vec<Item> {
    let is_wrapper = record
        .entry("cases")
        .is_some_and(|cases| cases.scalar().is_none());
    if !is_wrapper {
        return vec![record];
    }
    let fields = record.fields_with_hints(&[WRAPPER_KEYS], WRAPPER_HINTS);
    let cases = fields.and_then(|fields| fields.get("cases"));
    cases.map(Item::list).unwrap_or_default()
}
