//! Writes a batch's kept cases into an ordinary suite.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use callsheet_core::suite::{Case, Suite};
use callsheet_files::input::{Problems, files_below, read_document, read_text, yaml_value};
use callsheet_files::json::merge_patch;
use callsheet_files::output::{records_text, write_file, yaml};
use serde_json::json;

use crate::batch::Batch;
use crate::candidate::Candidate;
use crate::cast::CastPersona;
use crate::corpus::Corpus;
use crate::project::SuiteModel;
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
        let persona = plan.persona(&case.origin.persona).map(CastPersona::sheet);
        cases.push(case.to_case(&batch.feature.name, persona));
    }
    let mut files = Vec::new();
    for (path, text) in cited_documents(gated.cases(), corpus) {
        files.push((folder.join("docs").join(path), text.to_owned()));
    }
    let settings_file = folder.join("suite.yaml");
    let mut settings_text = settings(batch, gated, &settings_file)?;
    let judge = &batch.project.judge;
    if let Some(source) = &batch.feature.suite {
        files.extend(world_files::files(&source.suite, folder)?);
        // The source's judge goes before one that is only a default.
        if batch.project.judge_is_named {
            settings_text = with_judge(settings_text, judge);
        }
        settings_text = world_files::with_settings(&source.suite, settings_text)?;
    }
    files.push((settings_file, with_judge(settings_text, judge)));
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

/// Prepares `suite.yaml`. Once written it is the user's: only a simulator is added here,
/// when the first case needs one.
fn settings(batch: Batch, gated: &Gated, file: &Path) -> Result<String> {
    let project = batch.project;
    let mut text = if file.exists() {
        read_text(file, &shown(file))?
    } else {
        yaml(&json!({"name": batch.feature.name}))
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

/// Adds a judge to the text of a `suite.yaml` that has none.
fn with_judge(text: String, judge: &SuiteModel) -> String {
    // What is wrong with any other text is reported when the suite is loaded.
    let Some(mut present) = yaml_value(&text).filter(|value| value.is_object()) else {
        return text;
    };
    let addition = json!({"scoring": {"judge": judge.written}});
    if !present["scoring"]["judge"].is_null() {
        return text;
    }
    if present.get("scoring").is_none() && !text.trim_start().starts_with('{') {
        return format!("{}\n{}", text.trim_end(), yaml(&addition));
    }
    // The key cannot be added at the end of this text, so the file is written anew.
    merge_patch(&mut present, &addition);
    yaml(&present)
}
