//! Writes a batch's kept cases into an ordinary suite.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use callsheet_core::suite::{Case, Suite};
use callsheet_files::input::{Problems, files_below, read_document, read_text};
use callsheet_files::output::{records_text, write_file, yaml};
use serde_json::{Value, json};

use crate::Result;
use crate::batch::Batch;
use crate::candidate::Candidate;
use crate::corpus::Corpus;
use crate::gate::Gated;
use crate::store::shown;

fn case_file(batch: Batch) -> String {
    format!("cases/batch-{}.yaml", batch.number)
}

/// The cases of the feature's suite, apart from this batch's own if a freeze was cut short.
pub(crate) fn frozen_cases(batch: Batch) -> Result<Vec<Case>> {
    let folder = batch.project.suite_folder(batch.feature);
    if files_below(&folder.join("cases"), &folder, &mut Problems::default()).is_empty() {
        return Ok(Vec::new());
    }
    let mut cases = Suite::load(&folder)?.cases;
    cases.retain(|case| *case.file != case_file(batch));
    Ok(cases)
}

/// The text of each document that these cases cite, by its path.
pub(crate) fn cited_documents<'a, 'c>(
    cases: impl Iterator<Item = &'a Candidate>,
    corpus: &'c Corpus,
) -> BTreeMap<&'c str, &'c str> {
    let documents = cases
        .flat_map(|case| &case.grounded_in)
        .filter_map(|path| corpus.document(path));
    documents
        .map(|document| (document.path.as_str(), document.text.as_str()))
        .collect()
}

/// The files that put a batch into the suite in `folder`, which need not exist yet.
pub(crate) fn files(
    batch: Batch,
    gated: &Gated,
    corpus: &Corpus,
    folder: &Path,
) -> Result<Vec<(PathBuf, String)>> {
    let plan = batch.plan()?;
    let to_case =
        |case: &Candidate| case.to_case(&batch.feature.name, plan.persona(&case.origin.persona));
    let cases: Vec<Value> = gated.cases().map(to_case).collect();
    let (settings_file, cases_file) = (folder.join("suite.yaml"), folder.join(case_file(batch)));
    let documents = cited_documents(gated.cases(), corpus).into_iter();
    let mut files: Vec<_> = documents
        .map(|(path, text)| (folder.join("docs").join(path), text.to_owned()))
        .collect();
    files.push((
        settings_file.clone(),
        settings(batch, gated, &settings_file)?,
    ));
    files.push((cases_file.clone(), records_text(&cases_file, &cases)?));
    Ok(files)
}

pub(crate) fn write(files: &[(PathBuf, String)]) -> Result<()> {
    Ok(files
        .iter()
        .try_for_each(|(path, text)| write_file(path, text))?)
}

/// Once written, the settings are the user's. Only a simulator is added, when the first case needs one.
fn settings(batch: Batch, gated: &Gated, file: &Path) -> Result<String> {
    let project = batch.project;
    let mut text = match &project.judge {
        _ if file.exists() => read_text(file, &shown(file))?,
        Some(judge) => {
            yaml(&json!({"name": batch.feature.name, "scoring": {"judge": judge.written}}))
        }
        None => yaml(&json!({"name": batch.feature.name})),
    };
    let present =
        read_document(file, "", &mut Problems::default(), |item| item.value()).unwrap_or_default();
    if gated.cases().any(|case| case.follow_up.is_some()) && present.get("simulator").is_none() {
        text = format!(
            "{}\n{}",
            text.trim_end(),
            yaml(&json!({"simulator": project.simulator.written}))
        );
    }
    Ok(text)
}
