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
    files.retain(|(path, _)| !NOTE_ENDINGS.contains(&input::extension(path).as_str()));
    files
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
