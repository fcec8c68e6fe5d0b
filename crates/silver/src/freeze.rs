//! Adds a batch that has been through every step to its feature's suite, as a new version.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use callsheet_authoring::freeze::{FreezeError, FreezeGuard, Frozen, Release, freeze_suite};
use callsheet_core::checks::expected_answer::ExpectedAnswer;
use callsheet_core::suite::Suite;
use callsheet_files::output::replace_file;
use callsheet_files::prose::listed;

use crate::batch::Batch;
use crate::corpus::Corpus;
use crate::records::gated::Gated;
use crate::records::release::FrozenBatch;
use crate::review::{Review, ReviewVerdict};
use crate::store::problem;
use crate::{Result, suite, tasks};

/// Freezes a batch. `waiver` is the reason for doing so with no calibration, or in spite of it. A
/// refusal leaves the suite as it was.
pub fn freeze(batch: Batch, release: &Release, waiver: Option<&str>) -> Result<Frozen> {
    let gated = batch.unless_frozen()?.passed_gate()?;
    let evidence = evidence(batch, &gated, waiver)?;
    let folder = batch.project.suite_folder(batch.feature);
    let corpus = batch.feature.corpus()?;
    if release.message.trim().is_empty() {
        return Err(problem(&folder, FreezeError::NoMessage).into());
    }
    std::fs::create_dir_all(&folder).map_err(|error| problem(&folder, error))?;
    let guard = FreezeGuard::wait_for(&folder);
    // The freeze that was waited for may have been of this very batch.
    batch.unless_frozen()?;
    check_earlier_cases(batch, &corpus)?;
    tasks::check_frozen(batch)?;

    let message = format!("{}\n\n{evidence}", release.message.trim());
    let release = Release {
        message: &message,
        ..*release
    };
    let files = suite::files(batch, &gated, &corpus, &folder)?;
    let backup = Backup::of(&files);
    let frozen =
        write_and_freeze(&guard, &files, &folder, &release).inspect_err(|_| backup.restore())?;
    batch.store(&FrozenBatch {
        version: frozen.version.clone(),
        calibration_waived: waiver.map(str::to_owned),
    })?;
    Ok(frozen)
}

fn write_and_freeze(
    guard: &FreezeGuard,
    files: &[(PathBuf, String)],
    folder: &Path,
    release: &Release,
) -> Result<Frozen> {
    suite::write(files)?;
    let suite = Suite::load(folder)?;
    freeze_suite(guard, &suite, release).map_err(|error| problem(folder, error).into())
}

/// What some files held before they were written, with `None` for one that did not exist.
struct Backup<'a>(Vec<(&'a PathBuf, Option<Vec<u8>>)>);

impl<'a> Backup<'a> {
    fn of(files: &'a [(PathBuf, String)]) -> Self {
        let paths = files.iter().map(|(path, _)| path);
        Self(paths.map(|path| (path, std::fs::read(path).ok())).collect())
    }

    /// Puts back what it can. Its own errors are let go, since the one that led here is to be reported.
    fn restore(&self) {
        for (path, content) in &self.0 {
            let _ = match content {
                Some(content) => replace_file(path, |file| file.write_all(content)),
                None => std::fs::remove_file(path),
            };
        }
    }
}

/// Writes for the changelog what each step has shown, or refuses if a step is missing.
fn evidence(batch: Batch, gated: &Gated, waiver: Option<&str>) -> Result<String> {
    let review = Review::of(batch, gated)?.outcome();
    match review.verdict {
        ReviewVerdict::Accepted => {}
        ReviewVerdict::Unfinished => {
            return Err(batch.refusal("its review is not finished", "review"));
        }
        ReviewVerdict::Killed => return Err(batch.refusal("its review killed it", "generate")),
    }
    let calibration = batch.calibration(gated)?;
    let waiver = waiver.map(str::trim).filter(|reason| !reason.is_empty());
    let lacking = match &calibration {
        None => Some("it is not calibrated"),
        Some(calibration) => calibration
            .diverges()
            .then_some("one set held while the other fell"),
    };
    if let Some(why) = lacking
        && waiver.is_none()
    {
        return Err(batch.refusal(
            &format!("{why}, and no `--waive-calibration REASON` was given"),
            "calibrate",
        ));
    }
    let models: BTreeSet<&str> = gated
        .cases()
        .map(|case| case.origin.model.as_str())
        .collect();
    let funnel = gated.funnel();
    let mut lines = vec![
        format!(
            "Silver batch {}, written by {}. The gate kept {} of {}.",
            batch.number,
            listed(models, ", "),
            funnel.kept,
            funnel.generated
        ),
        format!("Review: {}", review.describe()),
    ];
    if let Some(calibration) = calibration {
        lines.push(format!("Calibration: {}", calibration.describe()));
    }
    if let Some(reason) = waiver {
        lines.push(format!("Calibration waived: {reason}"));
    }
    Ok(lines.join("\n"))
}

/// Refuses if a changed document has lost a key fact of a frozen case. That case may now be wrong,
/// and a new version would vouch for it.
fn check_earlier_cases(batch: Batch, corpus: &Corpus) -> Result<()> {
    let mut outdated = Vec::new();
    for case in suite::frozen_cases(batch)? {
        let documents: Vec<_> = case
            .grounded_in
            .iter()
            .filter_map(|path| corpus.document(path))
            .collect();
        // Cases that the user has added need not quote their documents.
        let is_generated = case.metadata.get("prompt_version").is_some();
        if !is_generated || documents.is_empty() {
            continue;
        }
        let answers = case
            .checks
            .iter()
            .filter_map(|check| check.rule_as::<ExpectedAnswer>());
        let mut facts = answers.flat_map(|answer| &answer.key_facts);
        let is_lost = |fact: &&String| !documents.iter().any(|document| document.mentions(fact));
        if let Some(fact) = facts.find(is_lost) {
            outdated.push(format!("{} (\"{fact}\")", case.id));
        }
    }
    if outdated.is_empty() {
        return Ok(());
    }
    let message = format!(
        "the documents no longer hold the facts of these cases: {}",
        listed(outdated, ", ")
    );
    let help = "take them out of the suite, or correct them and pass --allow-changes";
    Err(problem(&batch.project.suite_folder(batch.feature), message)
        .help(help)
        .into())
}
