//! Splitting a run into parts for several machines, and merging the parts.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

use callsheet_files::digest::Digest;
use callsheet_files::digest_changes::DigestChanges;
use callsheet_files::prose::listed;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Manifest, Run, RunError, RunWriter, TrialKey};

const MAX_PARTS: u32 = 10_000;

/// Part `number` of `count`, from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    pub number: u32,
    pub count: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Partition {
    #[serde(flatten)]
    pub part: Part,
    /// A digest of the cases and repeats of all the parts together.
    pub whole: String,
}

impl Part {
    /// By the id alone, so that adding a case moves no other.
    fn holds(self, id: &str) -> bool {
        let hash = u128::from_str_radix(&Digest::of_text(id), 16).unwrap_or_default();
        hash % u128::from(self.count) + 1 == u128::from(self.number)
    }
}

impl FromStr for Part {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text
            .split_once('/')
            .and_then(|(m, n)| m.trim().parse().ok().zip(n.trim().parse().ok()));
        numbers
            .map(|(number, count)| Self { number, count })
            .filter(|part| (1..=part.count).contains(&part.number) && part.count <= MAX_PARTS)
            .ok_or_else(|| {
                format!("expected M/N such as 1/4, with M from 1 to N and N at most {MAX_PARTS}")
            })
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl Manifest {
    /// Keeps one part's cases, and their share of the budget.
    pub fn keep_part(&mut self, part: Part) {
        let cases = self
            .cases
            .iter()
            .map(|case| (&case.id, json!([case.digest, case.repeats])));
        self.partition = Some(Partition {
            part,
            whole: Digest::of(&cases.collect()),
        });
        let all = self.planned();
        self.cases.retain(|case| part.holds(&case.id));
        let kept = self.planned();
        if let Some(auto) = &mut self.auto {
            auto.budget = auto.budget.saturating_mul(kept) / all.max(1);
        }
    }
}

/// Writes the one run that `parts` make. `accept` may refuse it before anything is written.
pub fn merge<E: From<RunError>>(
    parts: &[Run],
    out: &Path,
    accept: impl FnOnce(&Manifest) -> Result<(), E>,
) -> Result<Run, E> {
    let manifest = merged_manifest(parts).map_err(RunError::Unmergeable)?;
    accept(&manifest)?;
    let places: HashMap<String, usize> = manifest
        .cases
        .iter()
        .map(|case| case.id.clone())
        .zip(0..)
        .collect();
    let mut writer = RunWriter::create(out, manifest)?;
    for part in parts {
        for (outcome, line) in part.outcomes.iter().zip(part.lines(&part.outcomes)?) {
            let mut outcome = outcome.clone();
            outcome.key = TrialKey {
                case: places[&part.manifest.cases[outcome.key.case].id],
                ..outcome.key
            };
            writer.append_line(outcome, line?)?;
        }
    }
    Ok(writer.finish()?)
}

fn merged_manifest(parts: &[Run]) -> Result<Manifest, String> {
    let first = parts.first().ok_or("no part was given")?;
    let (mut merged, count) = (first.manifest.clone(), partition_of(first)?.part.count);
    let mut seen = HashMap::new();
    for run in parts {
        check_fit(first, run)?;
        let part = partition_of(run)?.part;
        if let Some(other) = seen.insert(part.number, run) {
            return Err(format!(
                "{} and {} are both part {part}",
                other.dir.display(),
                run.dir.display()
            ));
        }
        merged.digests.extend(run.manifest.digests.clone());
    }
    let missing: Vec<_> = (1..=count)
        .filter(|number| !seen.contains_key(number))
        .collect();
    if !missing.is_empty() {
        let missing = missing
            .into_iter()
            .map(|number| Part { number, count }.to_string());
        return Err(format!("missing parts: {}", listed(missing, ", ")));
    }
    let manifests = || parts.iter().map(|run| &run.manifest);
    merged.partition = None;
    merged.started = manifests()
        .map(|manifest| &manifest.started)
        .min()
        .cloned()
        .unwrap_or_default();
    merged.cases = manifests()
        .flat_map(|manifest| manifest.cases.clone())
        .collect();
    merged.cases.sort_by(|left, right| left.id.cmp(&right.id));
    if let Some(auto) = &mut merged.auto {
        auto.budget = manifests()
            .filter_map(|manifest| Some(manifest.auto?.budget))
            .fold(0, u64::saturating_add);
    }
    Ok(merged)
}

fn partition_of(run: &Run) -> Result<&Partition, String> {
    run.manifest
        .partition
        .as_ref()
        .ok_or_else(|| format!("{} was not run with --partition", run.dir.display()))
}

fn check_fit(first: &Run, run: &Run) -> Result<(), String> {
    let (ours, theirs, name) = (partition_of(first)?, partition_of(run)?, run.dir.display());
    let mut unlike = first.manifest.unlike(&run.manifest);
    let others = [
        ("the number of parts", ours.part.count != theirs.part.count),
        (
            "the suite's cases, their selection or --repeats",
            ours.whole != theirs.whole,
        ),
        ("the suite's gate", first.manifest.gate != run.manifest.gate),
    ];
    unlike.extend(
        others
            .into_iter()
            .filter(|(_, differs)| *differs)
            .map(|(what, _)| what.to_owned()),
    );
    // A file that only one part has may be the output of the other, so only edits count.
    let files = DigestChanges::between(&first.manifest.agent_files, &run.manifest.agent_files);
    if !files.changed.is_empty() {
        unlike.push(format!("the agent's {}", listed(&files.changed, ", ")));
    }
    if !unlike.is_empty() {
        return Err(format!(
            "{name} differs from {} in {}",
            first.dir.display(),
            unlike.join("; ")
        ));
    }
    match run.manifest.planned() - run.outcomes.len() as u64 {
        0 => Ok(()),
        left => Err(format!(
            "{name} is unfinished, with {left} of its trials missing: run it again with --resume"
        )),
    }
}
