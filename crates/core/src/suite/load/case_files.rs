//! Finds a suite's files of cases, and reads them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use callsheet_files::input::{self, Problem, Problems};

use super::cases;
use super::labels::Labels;
use super::layout::{Layout, NOTE_ENDINGS};
use crate::suite::case::Case;
use crate::suite_parts::SuiteParts;

const CASE_ENDINGS: [&str; 8] = [
    "yaml", "yml", "json", "jsonl", "ndjson", "csv", "tsv", "xlsx",
];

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
    cases::names_case_keys(&words)
}

pub(super) fn read(
    files: &[(PathBuf, String)],
    parts: Option<&SuiteParts>,
    problems: &mut Problems,
) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    let mut index_by_id: HashMap<String, usize> = HashMap::new();
    let mut labels = Labels::default();
    for (path, name) in files {
        if !CASE_ENDINGS.contains(&input::extension(path).as_str()) {
            let problem = Problem::in_file(name, "cases cannot be read from this kind of file");
            problems.push(problem.help("save it as .yaml, .json, .jsonl, .csv or .xlsx"));
            continue;
        }
        problems.extend(input::read_records(path, name, cases::HEADER, |item| {
            let Some(case) = cases::read(item, parts) else {
                return;
            };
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
        }));
    }
    cases
}
