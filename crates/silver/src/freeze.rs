//! Adds a batch that has been through every step to its feature's suite, as a new version.

use callsheet_core::checks::expected_answer::ExpectedAnswer;
use std::io::Write;
use std::path::PathBuf;

use callsheet_authoring::freeze::{self as suite_freeze, Frozen};
use callsheet_core::suite::Suite;
use callsheet_files::output::replace_file;
use callsheet_files::prose::listed;
use serde::{Deserialize, Serialize};

use crate::batch::{Batch, Record};
use crate::corpus::Corpus;
use crate::gate::Gated;
use crate::review::{Review, Verdict};
use crate::store::problem;
use crate::{Result, suite};

#[derive(Debug, Serialize, Deserialize)]
pub struct Release {
    pub version: String,
    /// Why the batch was frozen with no calibration, or against it.
    pub calibration_waived: Option<String>,
}

impl Record for Release {
    const FILE: &'static str = "frozen.json";
}

/// A refusal leaves the suite as it was.
pub fn freeze(
    batch: Batch,
    release: &suite_freeze::Release,
    waiver: Option<&str>,
) -> Result<Frozen> {
    let gated = batch.unless_frozen()?.passed_gate()?;
    let message = format!(
        "{}\n\n{}",
        release.message.trim(),
        evidence(batch, &gated, waiver)?
    );
    let (folder, corpus) = (
        batch.project.suite_folder(batch.feature),
        Corpus::load(&batch.feature.docs)?,
    );
    if release.message.trim().is_empty() {
        return Err(problem(&folder, suite_freeze::FreezeError::NoMessage).into());
    }
    check_earlier_cases(batch, &corpus)?;
    let files = suite::files(batch, &gated, &corpus, &folder)?;
    let before: Vec<(&PathBuf, Option<Vec<u8>>)> = files
        .iter()
        .map(|(path, _)| (path, std::fs::read(path).ok()))
        .collect();
    let frozen = suite::write(&files).and_then(|()| {
        let release = suite_freeze::Release {
            message: &message,
            ..*release
        };
        Ok(suite_freeze::freeze(&Suite::load(&folder)?, &release)
            .map_err(|error| problem(&folder, error))?)
    });
    if frozen.is_err() {
        // The first error is the one to report.
        for (path, content) in before {
            let _ = content.map_or_else(
                || std::fs::remove_file(path),
                |content| replace_file(path, |file| file.write_all(&content)),
            );
        }
    }
    let frozen = frozen?;
    batch.store(&Release {
        version: frozen.version.clone(),
        calibration_waived: waiver.map(str::to_owned),
    })?;
    Ok(frozen)
}

/// For the changelog: what each step has shown. A step that is missing is a refusal.
fn evidence(batch: Batch, gated: &Gated, waiver: Option<&str>) -> Result<String> {
    let review = Review::of(batch, gated)?.outcome();
    match review.verdict {
        Verdict::Accepted => {}
        Verdict::Unfinished => return Err(batch.refusal("its review is not finished", "review")),
        Verdict::Killed => return Err(batch.refusal("its review killed it", "generate")),
    }
    let calibration = batch.calibration(gated)?;
    let waiver = waiver.map(str::trim).filter(|reason| !reason.is_empty());
    let lacking = match &calibration {
        None => Some("it is not calibrated"),
        Some(calibration) => calibration
            .diverges()
            .then_some("one set held while the other fell"),
    };
    if let Some(why) = lacking.filter(|_| waiver.is_none()) {
        return Err(batch.refusal(
            &format!("{why}, and no `--waive-calibration REASON` was given"),
            "calibrate",
        ));
    }
    let models: std::collections::BTreeSet<&str> = gated
        .cases()
        .map(|case| case.origin.model.as_str())
        .collect();
    let funnel = gated.funnel();
    let lines = [
        Some(format!(
            "Silver batch {}, written by {}. The gate kept {} of {}.",
            batch.number,
            listed(models, ", "),
            funnel.kept,
            funnel.generated
        )),
        Some(format!("Review: {}", review.describe())),
        calibration.map(|calibration| format!("Calibration: {}", calibration.describe())),
        waiver.map(|reason| format!("Calibration waived: {reason}")),
    ];
    Ok(lines.into_iter().flatten().collect::<Vec<_>>().join("\n"))
}

/// A document that has changed may have made a frozen answer wrong, and a new version would bless it.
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
        let mut facts = case.checks.iter().flat_map(|check| match check.rule_as() {
            Some(ExpectedAnswer { key_facts, .. }) if is_generated && !documents.is_empty() => {
                key_facts.as_slice()
            }
            _ => &[],
        });
        let lost = facts.find(|fact| !documents.iter().any(|document| document.mentions(fact)));
        outdated.extend(lost.map(|fact| format!("{} (\"{fact}\")", case.id)));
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
