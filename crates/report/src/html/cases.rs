//! What the list of cases shows and searches, without their traces.

use std::collections::{HashMap, HashSet};

use callsheet_core::verdict::{Status, Violation};
use callsheet_files::json::shortened;
use callsheet_runs::{CaseTrials, Outcome, Run, RunError, Summary};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Against;

const MOST_CHARS: usize = 300;

/// The little that the list needs of a trial, which is far quicker to read than the whole.
#[derive(Deserialize)]
struct Gist {
    violations: Vec<Violation>,
    error: Option<String>,
    trace: Vec<StepGist>,
}

#[derive(Deserialize)]
struct StepGist {
    r#type: String,
    #[serde(default)]
    text: String,
}

/// One case's trials in one run.
#[derive(Serialize)]
struct Trials {
    /// For each wording, a letter for each repeat: passed, failed, critical, error or not run.
    marks: Vec<String>,
    /// How many of the run's outcomes come before these.
    first: usize,
}

impl Trials {
    fn new(run: &Run, case: usize, trials: &CaseTrials) -> Self {
        let mark =
            |trial: &Option<&Outcome>| match trial.map(|trial| (trial.critical, trial.status)) {
                Some((true, _)) => 'c',
                Some((_, Status::Passed)) => 'p',
                Some((_, Status::Failed)) => 'f',
                Some((_, Status::Error)) => 'e',
                None => 'n',
            };
        Self {
            marks: trials
                .variations
                .iter()
                .map(|repeats| repeats.iter().map(mark).collect())
                .collect(),
            first: run
                .outcomes
                .partition_point(|outcome| outcome.key.case < case),
        }
    }
}

pub fn rows(run: &Run, summary: &Summary, against: Option<Against>) -> Result<Value, RunError> {
    let mut before = HashMap::new();
    let mut changes: HashMap<&String, &str> = HashMap::new();
    if let Some(Against {
        baseline,
        comparison,
    }) = against
    {
        for (index, (case, trials)) in baseline
            .manifest
            .cases
            .iter()
            .zip(baseline.by_case())
            .enumerate()
        {
            before.insert(
                (&case.id, &case.digest),
                Trials::new(baseline, index, &trials),
            );
        }
        changes.extend(
            comparison
                .newly_failing
                .iter()
                .map(|id| (id, "newly_failing")),
        );
        changes.extend(
            comparison
                .newly_passing
                .iter()
                .map(|id| (id, "newly_passing")),
        );
    }
    let unstable: HashSet<_> = summary
        .stability
        .unstable
        .iter()
        .map(|case| &case.id)
        .collect();
    let by_wording: HashSet<_> = summary
        .stability
        .wording_sensitive
        .iter()
        .map(|case| &case.id)
        .collect();
    let mut gists = gists(run)?;
    let row = |(index, trials): (usize, &CaseTrials)| {
        let case = &run.manifest.cases[index];
        let failed_in = case.dimensions.iter().filter(|dimension| {
            trials
                .all()
                .flatten()
                .any(|trial| trial.status_in(**dimension) == Status::Failed)
        });
        let (said, why) = gists.remove(&index).unwrap_or_default();
        json!({
            "id": case.id,
            "parent": case.parent,
            "category": case.category,
            "feature": case.feature,
            "tags": case.tags,
            "said": said,
            "why": why,
            "failed_in": failed_in.collect::<Vec<_>>(),
            "unstable": unstable.contains(&case.id),
            "by_wording": by_wording.contains(&case.id),
            "change": changes.get(&case.id),
            "run": Trials::new(run, index, trials),
            "baseline": before.get(&(&case.id, &case.digest)),
        })
    };
    let (by_case, places) = (run.by_case(), run.manifest.places());
    let mut cases: Vec<_> = by_case.iter().enumerate().collect();
    cases.sort_by_key(|(index, _)| places[*index]);
    Ok(cases.into_iter().map(row).collect())
}

/// By case: what the user said first, and why its worst trial did not pass.
fn gists(run: &Run) -> Result<HashMap<usize, (String, Vec<String>)>, RunError> {
    let firsts = run
        .outcomes
        .chunk_by(|left, right| left.key.case == right.key.case)
        .map(|case| &case[0]);
    let chosen: HashMap<usize, &Outcome> = firsts
        .chain(run.worst_outcomes())
        .map(|outcome| (outcome.key.case, outcome))
        .collect();
    let describe = |(case, gist): (&usize, Result<Gist, RunError>)| {
        let Gist {
            violations,
            error,
            trace,
        } = gist?;
        let said = trace
            .iter()
            .find(|step| step.r#type == "user")
            .map_or("", |step| &step.text);
        let why = violations
            .into_iter()
            .map(|violation| violation.message)
            .chain(error);
        Ok((
            *case,
            (
                shortened(said, MOST_CHARS),
                why.map(|why| shortened(&why, MOST_CHARS)).collect(),
            ),
        ))
    };
    chosen
        .keys()
        .zip(run.trials_as(chosen.values().copied())?)
        .map(describe)
        .collect()
}
