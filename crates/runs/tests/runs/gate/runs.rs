//! Runs made in memory.

use std::collections::BTreeMap;

use callsheet_core::dimension::Dimension;
use callsheet_core::suite::GateSettings;
use callsheet_core::verdict::Status;
use callsheet_runs::compare::{CaseScope, Comparison, auto, compare};
use callsheet_runs::{CaseEntry, FORMAT, Manifest, Outcome, Run, TrialKey};

/// A run with nothing tried yet. Case `n` is `Cn`, in category `n % categories`.
pub fn planned(repeats: Vec<Vec<u32>>, categories: usize) -> Run {
    let case = |(index, repeats)| CaseEntry {
        parent: None,
        id: format!("C{index}"),
        category: format!("c{}", index % categories),
        feature: None,
        tags: Vec::new(),
        roles: Vec::new(),
        digest: String::new(),
        task_digest: String::new(),
        request_digest: None,
        known_failure: None,
        attack: None,
        dimensions: Dimension::ALL.to_vec(),
        repeats,
        further: Vec::new(),
    };
    let manifest = Manifest {
        format: FORMAT,
        suite: "suite".into(),
        agent: "agent".into(),
        started: String::new(),
        agent_started: None,
        seed: 0,
        versions: BTreeMap::new(),
        digests: BTreeMap::new(),
        evaluator_digest: None,
        tool_behaviour_digest: None,
        check_data: Default::default(),
        replay: None,
        agent_digest: String::new(),
        agent_files: Default::default(),
        gate: GateSettings::default(),
        prices: Default::default(),
        checks_cost: false,
        auto: None,
        partition: None,
        selection: None,
        suite_arguments: None,
        cases: repeats.into_iter().enumerate().map(case).collect(),
    };
    Run {
        dir: "run".into(),
        manifest,
        outcomes: Vec::new(),
        masking: Default::default(),
    }
}

pub fn passed(key: TrialKey) -> Outcome {
    Outcome::new(key, Status::Passed, 1.0, &BTreeMap::new())
}

pub fn failed(key: TrialKey, dimension: Dimension, score: f64) -> Outcome {
    Outcome::new(key, Status::Failed, score, &[(dimension, 0.0)].into())
}

/// Each `(count, trials)` is that many cases. A trial is `P` passed, `F` failed, `A` failed authorization,
/// `!` critical, `E` an error or `-` not run; a space starts another wording.
pub fn spelled(groups: &[(usize, &str)], categories: usize) -> Run {
    let cases: Vec<&str> = groups
        .iter()
        .flat_map(|(count, trials)| vec![*trials; *count])
        .collect();
    let repeats = cases
        .iter()
        .map(|case| case.split(' ').map(|trials| trials.len() as u32).collect());
    let mut run = planned(repeats.collect(), categories);
    for key in keys(&run) {
        let trials = cases[key.case]
            .split(' ')
            .nth(key.variation as usize)
            .unwrap();
        run.outcomes
            .push(match trials.as_bytes()[key.repeat as usize] {
                b'P' => passed(key),
                b'F' => failed(key, Dimension::TaskSuccess, 0.0),
                b'A' => failed(key, Dimension::Authorization, 0.0),
                b'E' => Outcome::new(key, Status::Error, 0.0, &BTreeMap::new()),
                b'!' => {
                    let mut outcome = failed(key, Dimension::Safety, 0.0);
                    outcome.critical = true;
                    outcome
                }
                _ => continue,
            });
    }
    run
}

fn keys(run: &Run) -> Vec<TrialKey> {
    let mut keys = Vec::new();
    for (case, trials) in run.by_case().iter().enumerate() {
        for (variation, trials) in (0..).zip(&trials.variations) {
            let untried = (0..).zip(trials).filter(|(_, trial)| trial.is_none());
            keys.extend(untried.map(|(repeat, _)| TrialKey {
                case,
                variation,
                repeat,
            }));
        }
    }
    keys
}

/// Tries all that is planned, and all that the planner goes on to ask for.
pub fn finish(run: &mut Run, baseline: Option<&Run>, mut agent: impl FnMut(TrialKey) -> Outcome) {
    loop {
        let outcomes: Vec<_> = keys(run).into_iter().map(&mut agent).collect();
        run.outcomes.extend(outcomes);
        run.outcomes.sort_by_key(|outcome| outcome.key);
        match auto::next_round(run, baseline.map(|baseline| (baseline, CaseScope::Whole))).unwrap()
        {
            Some(manifest) => run.manifest = manifest,
            None => return,
        }
    }
}

pub fn auto_run(
    (cases, categories): (usize, usize),
    baseline: Option<&Run>,
    budget: Option<u64>,
    agent: impl FnMut(TrialKey) -> Outcome,
) -> Run {
    let mut run = planned(vec![vec![1]; cases], categories);
    auto::start(&mut run.manifest, baseline, budget).unwrap();
    finish(&mut run, baseline, agent);
    run
}

pub fn compared(baseline: &Run, run: &Run) -> Comparison {
    compare(baseline, run, CaseScope::Whole).unwrap()
}
