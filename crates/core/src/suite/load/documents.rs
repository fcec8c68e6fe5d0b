//! Reads the documents below `docs` that cases cite.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use callsheet_files::input::{self, Place, Problem, Problems, suggestion};

use super::layout::Layout;
use crate::document::Document;
use crate::suite::case::Case;
use crate::suite::definition::Suite;
use crate::suite_parts::Defaults;

/// The documents that the suite's defaults cite, each with its place there.
pub(super) fn cited_by(defaults: &Defaults) -> BTreeMap<String, Place> {
    let Defaults::Keys(fields) = defaults else {
        return BTreeMap::new();
    };
    let cited = fields
        .get("grounded_in")
        .into_iter()
        .flat_map(|list| list.terms());
    cited.map(|(item, path)| (path, item.place())).collect()
}

/// The cited documents, by their path below `docs`.
pub(super) fn read(
    suite: &Suite,
    layout: &Layout,
    cited_by_default: &BTreeMap<String, Place>,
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
                    let place = cited_by_default.get(cited).cloned();
                    let place = place.unwrap_or_else(|| case.place());
                    problems.push(Problem::new(place, message).help(help));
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
