//! Writes a batch's kept cases into an ordinary suite.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use callsheet_core::suite::{Case, Suite};
use callsheet_files::input::{Problems, files_below, read_document, read_text};
use callsheet_files::output::{records_text, write_file, yaml};
use serde_json::json;

use crate::batch::Batch;
use crate::candidate::Candidate;
use crate::corpus::Corpus;
use crate::records::gated::Gated;
use crate::store::shown;
use crate::{Result, world_files};

fn case_file(batch: Batch) -> String {
    format!("cases/batch-{}.yaml", batch.number)
}

/// Loads the cases of the feature's suite, but for this batch's own if a freeze was cut short.
pub(crate) fn frozen_cases(batch: Batch) -> Result<Vec<Case>> {
    let folder = batch.project.suite_folder(batch.feature);
    if files_below(&folder.join("cases"), &folder, &mut Problems::default()).is_empty() {
        return Ok(Vec::new());
    }
    let mut cases = Suite::load(&folder)?.cases;
    cases.retain(|case| *case.file != case_file(batch));
    Ok(cases)
}

/// Collects the text of each document that these cases cite, by its path.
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

/// Prepares the path and text of each file that puts a batch into the suite in `folder`.
pub(crate) fn files(
    batch: Batch,
    gated: &Gated,
    corpus: &Corpus,
    folder: &Path,
) -> Result<Vec<(PathBuf, String)>> {
    let plan = batch.plan()?;
    let mut cases = Vec::new();
    for case in gated.cases() {
        let persona = plan.persona(&case.origin.persona).map(|cast| &cast.persona);
        cases.push(case.to_case(&batch.feature.name, persona));
    }
    let mut files = Vec::new();
    for (path, text) in cited_documents(gated.cases(), corpus) {
        files.push((folder.join("docs").join(path), text.to_owned()));
    }
    let settings_file = folder.join("suite.yaml");
    let mut settings_text = settings(batch, gated, &settings_file)?;
    if let Some(source) = &batch.feature.suite {
        files.extend(world_files::files(&source.suite, folder)?);
        settings_text = world_files::with_settings(&source.suite, settings_text)?;
    }
    files.push((settings_file, settings_text));
    let cases_file = folder.join(case_file(batch));
    let cases_text = records_text(&cases_file, &cases)?;
    files.push((cases_file, cases_text));
    Ok(files)
}

pub(crate) fn write(files: &[(PathBuf, String)]) -> Result<()> {
    for (path, text) in files {
        write_file(path, text)?;
    }
    Ok(())
}

/// Prepares `suite.yaml`. Once written it is the user's: only a simulator is added to it, when the
/// first case needs one.
fn settings(batch: Batch, gated: &Gated, file: &Path) -> Result<String> {
    let project = batch.project;
    let mut text = if file.exists() {
        read_text(file, &shown(file))?
    } else {
        let mut settings = json!({"name": batch.feature.name});
        if let Some(judge) = &project.judge {
            settings["scoring"] = json!({"judge": judge.written});
        }
        yaml(&settings)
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
