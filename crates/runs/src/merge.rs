//! Joins the parts of a run, after checking that they are all the parts of one run.

use std::collections::HashMap;
use std::path::Path;

use callsheet_files::digest_changes::DigestChanges;
use callsheet_files::prose::listed;

use crate::cost::DECIDING_PRICES;
use crate::error::RunError;
use crate::labelling::Labels;
use crate::manifest::{FORMAT, Manifest};
use crate::partition::{Part, Partition};
use crate::store::Run;
use crate::writer::RunWriter;

/// Writes the one run that `parts` make. `accept` may refuse it before anything is written.
pub fn merge<E: From<RunError>>(
    parts: &[Run],
    out: &Path,
    accept: impl FnOnce(&Manifest) -> Result<(), E>,
) -> Result<Run, E> {
    let manifest = merged_manifest(parts).map_err(RunError::Unmergeable)?;
    accept(&manifest)?;
    let case_indexes = manifest.case_indexes();
    let labels = Labels::of_runs(parts)?;
    let mut writer = RunWriter::create(out, manifest)?;
    labels.write(out)?;
    for part in parts {
        for (outcome, line) in part.outcomes.iter().zip(part.lines(&part.outcomes)?) {
            let mut outcome = outcome.clone();
            outcome.key.case = case_indexes[&part.manifest.cases[outcome.key.case].id];
            writer.append_line(outcome, line?)?;
        }
    }
    Ok(writer.finish()?)
}

fn merged_manifest(parts: &[Run]) -> Result<Manifest, String> {
    let (first, others) = parts.split_first().ok_or("no part was given")?;
    // A part in format 1 fits any evaluator's digest, so the parts are checked against one that has it.
    let standard = parts
        .iter()
        .find(|part| part.manifest.evaluator_digest.is_some())
        .unwrap_or(first);
    check_are_one_whole_run(standard, parts)?;
    let mut merged = first.manifest.clone();
    merged.format = FORMAT;
    merged
        .evaluator_digest
        .clone_from(&standard.manifest.evaluator_digest);
    merged.partition = None;
    for Run { manifest, .. } in others {
        merged.digests.extend(manifest.digests.clone());
        merged.prices.fill_from(&manifest.prices);
        merged.cases.extend_from_slice(&manifest.cases);
        if manifest.started < merged.started {
            merged.started.clone_from(&manifest.started);
        }
        if let (Some(total), Some(share)) = (&mut merged.auto, manifest.auto) {
            total.budget = total.budget.saturating_add(share.budget);
        }
    }
    if merged.checks_cost
        && let Some(part) = parts
            .iter()
            .find(|part| part.is_repriced_by(&merged.prices))
    {
        let name = part.dir.display();
        return Err(format!(
            "{name} differs from another part in {DECIDING_PRICES}"
        ));
    }
    merged.cases.sort_by(|left, right| left.id.cmp(&right.id));
    Ok(merged)
}

/// Fails unless every part fits the first, and each is there once.
fn check_are_one_whole_run(first: &Run, parts: &[Run]) -> Result<(), String> {
    let count = partition_of(first)?.part.count;
    let mut runs_by_number = HashMap::new();
    for run in parts {
        check_fits(first, run)?;
        let part = partition_of(run)?.part;
        if let Some(other) = runs_by_number.insert(part.number, run) {
            return Err(format!(
                "{} and {} are both part {part}",
                other.dir.display(),
                run.dir.display()
            ));
        }
    }
    let mut missing = Vec::new();
    for number in 1..=count {
        if !runs_by_number.contains_key(&number) {
            missing.push(Part { number, count }.to_string());
        }
    }
    if !missing.is_empty() {
        return Err(format!("missing parts: {}", listed(missing, ", ")));
    }
    Ok(())
}

fn partition_of(run: &Run) -> Result<&Partition, String> {
    run.manifest
        .partition
        .as_ref()
        .ok_or_else(|| format!("{} was not run with --partition", run.dir.display()))
}

/// Fails unless `run` is finished, and was started as `first` was.
fn check_fits(first: &Run, run: &Run) -> Result<(), String> {
    let ours = partition_of(first)?;
    let theirs = partition_of(run)?;
    let mut differences = first.manifest.differences(&run.manifest);
    if ours.part.count != theirs.part.count {
        differences.push("the number of parts".to_owned());
    }
    if ours.whole != theirs.whole {
        differences.push("the suite's cases, their selection or --repeats".to_owned());
    }
    if first.manifest.gate != run.manifest.gate {
        differences.push("the suite's gate".to_owned());
    }
    // A file that only one part has may be the output of the other, so only edits count.
    let files = DigestChanges::between(&first.manifest.agent_files, &run.manifest.agent_files);
    if !files.changed.is_empty() {
        differences.push(format!("the agent's {}", listed(&files.changed, ", ")));
    }
    for file in first.manifest.changed_check_data(&run.manifest.check_data) {
        differences.push(format!("the checks' file {file}"));
    }
    let name = run.dir.display();
    if !differences.is_empty() {
        return Err(format!(
            "{name} differs from {} in {}",
            first.dir.display(),
            differences.join("; ")
        ));
    }
    let left = run.manifest.planned() - run.outcomes.len() as u64;
    if left > 0 {
        return Err(format!(
            "{name} is unfinished, with {left} of its trials missing: run it again with --resume"
        ));
    }
    Ok(())
}
