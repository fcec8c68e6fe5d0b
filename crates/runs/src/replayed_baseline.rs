//! Keeps a baseline through edits of its suite.
//!
//! Its calls are made again in the world as it is now, and its traces are scored again, with no agent.
//! A case is compared only if every call gets the result that it got before, since the agent might
//! have acted otherwise on another. The result is a run of its own, and the baseline is not changed.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use callsheet_core::drift::is_drift;
use callsheet_core::suite::{Case, Suite};
use callsheet_core::trace::Trace;
use callsheet_files::digest::Digest;
use serde_json::json;

use crate::case_entry::CaseEntry;
use crate::error::{RunError, io_error_at};
use crate::manifest::{Manifest, Replay, SUITE_VERSIONS};
use crate::recording::{Recording, is_simulated};
use crate::store::{Run, read_manifest};
use crate::writer::RunWriter;

/// The plan for bringing a baseline up to date with the suite of a later run.
pub struct BaselineReplay {
    pub recording: Recording,
    /// That of the replayed baseline. It has all the baseline's cases, in the same order.
    pub manifest: Manifest,
    /// Whether the world has changed, so that scoring the stored traces again is not enough.
    pub makes_calls_again: bool,
    /// The ids of the cases that are scored again. The others keep their trials as they are.
    pub rescored: HashSet<String>,
}

impl BaselineReplay {
    /// Where a run keeps its replayed baseline.
    pub fn folder_in(run: &Path) -> PathBuf {
        run.join("baseline")
    }

    /// Whether `run` has another world, other expectations or another scoring than `baseline`.
    pub fn is_needed(baseline: &Manifest, run: &Manifest) -> bool {
        let mut in_both = cases_with_same_request(baseline, run).into_iter();
        !baseline.changed_parts_of_test(run).is_empty()
            || baseline.evaluator_digest != run.evaluator_digest
            || has_other_prices(baseline, run)
            || in_both.any(|(index, later)| baseline.cases[index].digest != later.digest)
    }

    /// The replay of `baseline` that `run` keeps, if it has a whole one.
    pub fn kept_by(run: &Run, baseline: &Run) -> Result<Option<Run>, RunError> {
        let folder = Self::folder_in(&run.dir);
        if !Run::exists(&folder) {
            return Ok(None);
        }
        let kept = Run::open(&folder)?;
        let replay = kept.manifest.replay.as_ref();
        let fits = replay.is_some_and(|replay| replay.digest == digest_of(baseline))
            && kept.outcomes.len() >= baseline.outcomes.len();
        Ok(fits.then_some(kept))
    }

    /// Finds out which cases meet the same world in `suite`, of which `run` is a manifest. It writes nothing.
    pub fn plan(baseline: &Run, suite: &Suite, run: &Manifest) -> Result<Self, RunError> {
        let earlier = &baseline.manifest;
        let mut replay = Replay {
            from: baseline.dir.display().to_string(),
            digest: digest_of(baseline),
            versions: earlier.versions_as_run(),
            other_world: BTreeSet::new(),
        };
        let in_both = cases_with_same_request(earlier, run);
        let parts = earlier.changed_parts_of_test(run);
        let makes_calls_again = parts
            .iter()
            .any(|part| part == "tools" || part == "fixtures")
            || earlier.replay.is_some()
            || in_both
                .iter()
                .any(|(index, later)| earlier.cases[*index].task_digest != later.task_digest);
        let simulator_differs = replay.versions.get("simulator") != run.versions.get("simulator");
        let suite_cases: HashMap<&String, &Case> =
            suite.cases.iter().map(|case| (&case.id, case)).collect();

        let recording = Recording::new(baseline.clone());
        let mut cases = earlier.cases.clone();
        // A case that is not scored again must never be taken for one that was.
        for case in &mut cases {
            case.digest.clear();
        }
        let mut rescored = HashSet::new();
        for (index, later) in in_both {
            let Some(case) = suite_cases.get(&later.id) else {
                continue;
            };
            if (simulator_differs && is_simulated(case))
                || (makes_calls_again && !meets_same_world(&recording, index, suite, case)?)
            {
                replay.other_world.insert(later.id.clone());
            } else {
                cases[index] = CaseEntry {
                    repeats: earlier.cases[index].repeats.clone(),
                    further: earlier.cases[index].further.clone(),
                    ..later.clone()
                };
                rescored.insert(later.id.clone());
            }
        }
        Ok(Self {
            recording,
            manifest: replayed_manifest(earlier, run, replay, cases),
            makes_calls_again,
            rescored,
        })
    }

    /// Starts or resumes the replayed baseline in `folder`, with the trials that stay as they are.
    pub fn start(&self, folder: &Path) -> Result<RunWriter, RunError> {
        if Run::exists(folder) {
            let there = read_manifest(folder)?;
            let digest = |manifest: &Manifest| Some(manifest.replay.as_ref()?.digest.clone());
            if there.replay.is_none() {
                return Err(RunError::Exists(folder.to_owned()));
            }
            // A replay of another baseline can be made again from that one.
            if digest(&there) != digest(&self.manifest) {
                fs::remove_dir_all(folder).map_err(io_error_at(folder))?;
            }
        }
        let mut writer = RunWriter::resume(folder, self.manifest.clone())?;
        let baseline = &self.recording.run;
        let so_far = writer.run();
        let mut kept = Vec::new();
        for outcome in &baseline.outcomes {
            let id = &baseline.manifest.cases[outcome.key.case].id;
            if !self.rescored.contains(id) && so_far.outcome(outcome.key).is_none() {
                kept.push(outcome);
            }
        }
        for (outcome, line) in kept.iter().zip(baseline.lines(kept.iter().copied())?) {
            writer.append_line((*outcome).clone(), line?)?;
        }
        Ok(writer)
    }
}

/// Whether `max_cost` may have to be decided again in the baseline, at the run's prices.
fn has_other_prices(baseline: &Manifest, run: &Manifest) -> bool {
    run.checks_cost
        && !run.prices.is_empty()
        && run.prices.for_baseline(&baseline.prices) != baseline.prices
}

/// The baseline's agent and plan, with the test of the later run.
fn replayed_manifest(
    baseline: &Manifest,
    run: &Manifest,
    replay: Replay,
    cases: Vec<CaseEntry>,
) -> Manifest {
    let mut versions = baseline.versions.clone();
    for name in SUITE_VERSIONS {
        match run.versions.get(name) {
            Some(version) => versions.insert(name.to_owned(), version.clone()),
            None => versions.remove(name),
        };
    }
    Manifest {
        format: run.format,
        versions,
        digests: run.digests.clone(),
        evaluator_digest: run.evaluator_digest.clone(),
        tool_behaviour_digest: run.tool_behaviour_digest.clone(),
        check_data: run.check_data.clone(),
        suite_arguments: run.suite_arguments.clone(),
        prices: run.prices.for_baseline(&baseline.prices),
        checks_cost: run.checks_cost,
        replay: Some(replay),
        cases,
        ..baseline.clone()
    }
}

/// The cases of `run` in which the baseline's user asked for the same, each with its index in the baseline.
fn cases_with_same_request<'a>(
    baseline: &Manifest,
    run: &'a Manifest,
) -> Vec<(usize, &'a CaseEntry)> {
    let indexes = baseline.case_indexes();
    let mut cases = Vec::new();
    for case in &run.cases {
        if let Some(&index) = indexes.get(&case.id)
            && baseline.cases[index].has_request_of(case)
        {
            cases.push((index, case));
        }
    }
    cases
}

/// Whether every call in the recorded case at `index` gets the same result from `suite`.
fn meets_same_world(
    recording: &Recording,
    index: usize,
    suite: &Suite,
    case: &Case,
) -> Result<bool, RunError> {
    for trial in recording.run.trials(recording.run.outcomes_of(index))? {
        let trial = trial?;
        let replayed = recording.replay(suite, case, trial.variation, trial.trace.clone());
        if !has_same_results(&trial.trace, &replayed) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn has_same_results(recorded: &Trace, replayed: &Trace) -> bool {
    recorded.interruption.is_some() == replayed.interruption.is_some()
        && recorded.calls().count() == replayed.calls().count()
        && recorded.calls().zip(replayed.calls()).all(|(then, now)| {
            then.fault == now.fault
                && then.ran == now.ran
                && (then.response == now.response
                    || !is_drift(&now.response, &then.response.text()))
        })
}

/// Tells one run from another, and from itself before a resume.
fn digest_of(run: &Run) -> String {
    let mut digest = Digest::default();
    digest.value(&json!(run.manifest));
    for outcome in &run.outcomes {
        digest.value(&json!([outcome.status, outcome.score, outcome.seconds]));
    }
    digest.finish()
}
