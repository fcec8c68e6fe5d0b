//! Reads the documents below `docs` that cases cite.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use callsheet_files::input::{self, Problem, Problems, suggestion};

use super::layout::Layout;
use crate::document::Document;
use crate::suite::case::Case;
use crate::suite::definition::Suite;

/// The cited documents, by their path below `docs`.
pub(super) fn read(
    suite: &Suite,
    layout: &Layout,
    problems: &mut Problems,
) -> BTreeMap<String, Document> {
    let folder = layout.documents_folder();
    let has_documents = layout.has_parts && folder.is_dir();
    let mut documents = BTreeMap::new();
    for case in &suite.cases {
        // A gold set may cite documents that it does not bring, unless a check needs them.
        let must_exist =
            has_documents || case.checks.iter().any(|check| check.rule.needs_documents());
        for cited in &case.grounded_in {
            let Some(path) = find(&folder, case, cited) else {
                if must_exist {
                    let files = input::files_below(&folder, &folder, problems);
                    let help = suggestion(cited, files.iter().map(|(_, name)| name.as_str()));
                    let message = format!("`{cited}` is not a document below `docs`");
                    problems.push(Problem::new(case.place(), message).help(help));
                }
                continue;
            };
            if documents.contains_key(&path) {
                continue;
            }
            match input::read_text(&folder.join(&path), &format!("docs/{path}")) {
                Ok(text) => {
                    documents.insert(path, Document::new(text));
                }
                Err(problem) if must_exist => problems.push(problem),
                Err(_) => {}
            }
        }
    }
    documents
}

/// The path below `folder` of a cited document. A path that leads out of the folder is not followed.
fn find(folder: &Path, case: &Case, cited: &str) -> Option<String> {
    case.document_paths(cited).find(|path| {
        let stays_below = Path::new(path)
            .components()
            .all(|part| matches!(part, Component::Normal(_)));
        stays_below && folder.join(path).is_file()
    })
}
