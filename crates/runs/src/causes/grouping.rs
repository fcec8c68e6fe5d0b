//! Counts a run's failed trials by their mistake, and tells which mistakes another run lacks.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use callsheet_core::verdict::Status;
use serde::Serialize;

use super::blame::FailedTrial;
use super::mistake::Mistake;
use crate::error::RunError;
use crate::store::Run;
use crate::trial::Outcome;

/// The trials that failed by one mistake.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Cause {
    #[serde(flatten)]
    pub mistake: Mistake,
    pub trials: usize,
    /// How many of the trials had a critical failure.
    pub critical: usize,
    /// Whether its cases are known failures, which are counted apart.
    pub known_failure: bool,
    pub cases: Vec<String>,
    /// How many of the trials made the mistake with each tool.
    pub tools: BTreeMap<String, usize>,
    /// The other checks that the trials failed, each with how many did.
    pub also: BTreeMap<String, usize>,
    pub example: Example,
    /// The places of its trials in the run's outcomes.
    #[serde(skip)]
    pub outcomes: Vec<usize>,
}

/// The shortest of a cause's gravest trials.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Example {
    pub case: String,
    pub variation: u32,
    pub repeat: u32,
    /// That of the violation that is blamed.
    pub message: String,
    /// Its place in the run's outcomes.
    #[serde(skip)]
    pub outcome: usize,
}

/// All the causes of one run's failures.
#[derive(Debug, Serialize)]
pub struct Causes {
    /// The largest comes first, and known failures come last.
    pub causes: Vec<Cause>,
    /// The mistake of every violation, blamed or not.
    #[serde(skip)]
    made: HashSet<Mistake>,
}

/// What is kept of a failed trial until it is counted.
struct Blamed {
    outcome: usize,
    mistake: Mistake,
    tool: Option<String>,
    other_checks: BTreeSet<String>,
    message: String,
    steps: usize,
}

impl Causes {
    /// Reads the run's failed trials, as they may be shown.
    pub fn of(run: &Run) -> Result<Self, RunError> {
        let is_failed = |(_, trial): &(usize, &Outcome)| trial.status == Status::Failed;
        let failed = run.outcomes.iter().enumerate().filter(is_failed);
        let trials = run.shown_trials_as::<FailedTrial>(failed.clone().map(|(_, trial)| trial))?;
        let mut made = HashSet::new();
        let mut blamed = Vec::new();
        for ((outcome, _), trial) in failed.zip(trials) {
            let trial = trial?;
            made.extend(trial.violations.iter().map(|found| trial.mistake_of(found)));
            blamed.extend(Blamed::of(outcome, &trial));
        }
        let mut causes = Vec::new();
        for trials in grouped(run, blamed) {
            causes.extend(Cause::of(run, &trials));
        }
        causes.sort_by_key(|cause| {
            let size = (cause.trials, cause.critical, cause.cases.len());
            (cause.known_failure, Reverse(size), cause.example.outcome)
        });
        Ok(Self { causes, made })
    }

    /// Whether some trial made this mistake, even if another was blamed for it.
    pub fn has(&self, mistake: &Mistake) -> bool {
        let is_made = |mistake: &Mistake| {
            self.made.contains(mistake) || self.made.contains(&mistake.without_details())
        };
        // A mistake from a run in format 1 could be any of its check's.
        let could_be = |made: &Mistake| made.check == mistake.check;
        is_made(mistake)
            || is_made(&mistake.without_fault())
            || mistake.kind.is_none() && self.made.iter().any(could_be)
    }
}

/// A fault is no part of the cause if the same mistake is also made without one.
fn grouped(run: &Run, blamed: Vec<Blamed>) -> impl Iterator<Item = Vec<Blamed>> {
    let gates = |trial: &Blamed| run.manifest.cases[run.outcomes[trial.outcome].key.case].gates();
    let mut unprovoked = HashSet::new();
    for trial in blamed.iter().filter(|trial| trial.mistake.fault.is_none()) {
        unprovoked.insert(trial.mistake.clone());
    }
    let mut groups: HashMap<(Mistake, bool), Vec<Blamed>> = HashMap::new();
    for mut trial in blamed {
        if unprovoked.contains(&trial.mistake.without_fault()) {
            trial.mistake.fault = None;
        }
        let key = (trial.mistake.clone(), gates(&trial));
        groups.entry(key).or_default().push(trial);
    }
    groups.into_values()
}

impl Blamed {
    fn of(outcome: usize, trial: &FailedTrial) -> Option<Self> {
        let violation = trial.blamed()?;
        let checks = trial.violations.iter().map(|found| found.check.clone());
        Some(Self {
            outcome,
            mistake: trial.mistake_of(violation),
            tool: trial.tool_of(violation).cloned(),
            other_checks: checks.filter(|check| *check != violation.check).collect(),
            message: violation.message.clone(),
            steps: trial.trace.len(),
        })
    }
}

impl Cause {
    /// The trials are in the order of the run's outcomes.
    fn of(run: &Run, trials: &[Blamed]) -> Option<Self> {
        let outcome_of = |trial: &Blamed| &run.outcomes[trial.outcome];
        let example = trials
            .iter()
            .min_by_key(|trial| (!outcome_of(trial).critical, trial.steps))?;
        let key = outcome_of(example).key;
        let case = &run.manifest.cases[key.case];
        let mut cause = Self {
            mistake: example.mistake.clone(),
            trials: trials.len(),
            critical: 0,
            known_failure: !case.gates(),
            cases: Vec::new(),
            tools: BTreeMap::new(),
            also: BTreeMap::new(),
            example: Example {
                case: case.id.clone(),
                variation: key.variation,
                repeat: key.repeat,
                message: example.message.clone(),
                outcome: example.outcome,
            },
            outcomes: Vec::new(),
        };
        for trial in trials {
            let outcome = outcome_of(trial);
            cause.critical += usize::from(outcome.critical);
            cause.outcomes.push(trial.outcome);
            let id = &run.manifest.cases[outcome.key.case].id;
            if cause.cases.last() != Some(id) {
                cause.cases.push(id.clone());
            }
            if let Some(tool) = &trial.tool {
                *cause.tools.entry(tool.clone()).or_default() += 1;
            }
            for check in &trial.other_checks {
                *cause.also.entry(check.clone()).or_default() += 1;
            }
        }
        Some(cause)
    }
}
