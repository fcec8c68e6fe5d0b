//! Undecided checks hold a verdict back only where they could change it.

use std::collections::BTreeMap;

use callsheet_core::dimension::Dimension;
use callsheet_core::suite::Noise;
use callsheet_core::verdict::Status;
use callsheet_runs::compare::GateVerdict;
use callsheet_runs::{Doubt, OpenChecks, Outcome, Run, Standing, Summary, TrialKey};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::runs::{auto_run, compared, planned, spelled};

const DIMENSIONS: [Dimension; 3] = [
    Dimension::TaskSuccess,
    Dimension::Authorization,
    Dimension::Safety,
];

#[derive(Clone, Copy, PartialEq, Debug)]
enum Check {
    Passed,
    Failed,
    Open { critical: bool },
    FailedCritically,
}

/// A trial with one check in each of [`DIMENSIONS`], whose score is the share that passed.
fn trial(key: TrialKey, checks: [Check; 3]) -> Outcome {
    let count = |wanted: Check| checks.iter().filter(|check| **check == wanted).count() as f64;
    let critical = count(Check::FailedCritically) > 0.0;
    let could_be_critical = count(Check::Open { critical: true }) > 0.0;
    let mut failed = BTreeMap::new();
    let mut open = Vec::new();
    for (dimension, check) in DIMENSIONS.into_iter().zip(checks) {
        match check {
            Check::Passed => {}
            Check::Open { .. } => open.push(dimension),
            Check::Failed | Check::FailedCritically => {
                failed.insert(dimension, 0.0);
            }
        }
    }
    let score = |passed: f64, critical: bool| if critical { 0.0 } else { passed / 3.0 };
    let least = score(count(Check::Passed), critical || could_be_critical);
    let most = score(count(Check::Passed) + open.len() as f64, critical);
    let status = match (failed.is_empty(), open.is_empty()) {
        (false, _) => Status::Failed,
        (true, false) => Status::Error,
        (true, true) => Status::Passed,
    };
    let mut outcome = Outcome::new(key, status, least, &failed);
    outcome.critical = critical;
    if !open.is_empty() {
        outcome.doubt = Doubt::Checks(Box::new(OpenChecks {
            dimensions: open,
            critical: could_be_critical,
            awaits_answer: true,
            needs_judge: true,
            score_range: [least, most],
        }));
    }
    outcome
}

fn run_of(trials: &[[Check; 3]], repeats: usize) -> Run {
    let mut run = planned(vec![vec![repeats as u32]; trials.len() / repeats], 3);
    let keys: Vec<TrialKey> = run.manifest.plan().collect();
    run.outcomes = keys
        .into_iter()
        .zip(trials)
        .map(|(key, checks)| trial(key, *checks))
        .collect();
    run
}

/// Decides each open check by the next bit of `bits`.
fn settled(trials: &[[Check; 3]], mut bits: u32) -> Vec<[Check; 3]> {
    let mut trials = trials.to_vec();
    for check in trials.iter_mut().flatten() {
        if let Check::Open { critical } = *check {
            *check = match (bits & 1, critical) {
                (1, _) => Check::Passed,
                (_, true) => Check::FailedCritically,
                (_, false) => Check::Failed,
            };
            bits >>= 1;
        }
    }
    trials
}

#[test]
fn a_verdict_that_is_given_holds_however_the_undecided_checks_go() {
    const OPEN: u32 = 4;
    let mut random = ChaCha8Rng::seed_from_u64(13);
    let mut seen = BTreeMap::new();
    for round in 0..400 {
        let repeats = random.random_range(1..=3);
        let size = random.random_range(4..=14) * repeats;
        // The baseline's trials come first, and then the run's.
        let mut trials = Vec::new();
        for _ in 0..2 {
            let failure_rate = [0.0, 0.0, 0.05, 0.3][random.random_range(0..4)];
            for _ in 0..size {
                trials.push([(); 3].map(|()| {
                    if random.random_bool(failure_rate) {
                        Check::Failed
                    } else {
                        Check::Passed
                    }
                }));
            }
        }
        for _ in 0..OPEN {
            let critical = random.random_bool(0.1);
            trials[random.random_range(0..2 * size)][random.random_range(0..3)] =
                Check::Open { critical };
        }
        let mut gate = spelled(&[], 1).manifest.gate;
        gate.min_pass_rate = [None, None, Some(0.5), Some(0.8)][random.random_range(0..4)];
        gate.tolerance = [0.03, 0.15, 0.3][random.random_range(0..3)];
        gate.broken_cases = [0, 2, 100][random.random_range(0..3)];
        if random.random_bool(0.5) {
            gate.tolerances.clear();
        }
        if random.random_bool(0.2) {
            gate.noise = Noise::Ignore;
        }
        let verdicts = |trials: &[[Check; 3]]| {
            let mut run = run_of(&trials[size..], repeats);
            run.manifest.gate = gate.clone();
            let against = compared(&run_of(&trials[..size], repeats), &run).verdict;
            (Summary::of(&run).standing, against)
        };

        let (alone, against) = verdicts(&trials);
        let all: Vec<_> = (0..1 << OPEN)
            .map(|bits| verdicts(&settled(&trials, bits)))
            .collect();
        if alone == Standing::Undecided {
            assert!(
                all.iter().any(|other| other.0 != all[0].0),
                "round {round} is held back for nothing"
            );
        } else {
            assert!(all.iter().all(|other| other.0 == alone), "round {round}");
        }
        if against != GateVerdict::Inconclusive {
            assert!(all.iter().all(|other| other.1 == against), "round {round}");
        }
        *seen.entry(format!("alone {alone:?}")).or_insert(0) += 1;
        *seen.entry(format!("against {against}")).or_insert(0) += 1;
    }
    assert!(
        seen.len() == 6 && seen.values().all(|count| *count >= 20),
        "{seen:?}"
    );
}

/// A hundred trials that pass, but for the first.
fn hundred_with(first: [Check; 3]) -> Run {
    let mut trials = vec![[Check::Passed; 3]; 100];
    trials[0] = first;
    let mut run = run_of(&trials, 1);
    run.manifest.gate.min_pass_rate = Some(0.9);
    run.manifest.gate.broken_cases = 1;
    run
}

#[test]
fn an_undecided_check_concerns_only_its_own_dimension() {
    use Check::*;
    let open = Open { critical: false };
    let baseline = hundred_with([Passed; 3]);
    for (first, alone, against) in [
        ([open, Passed, Passed], Standing::Pass, GateVerdict::Pass),
        // Authorization has no tolerance.
        (
            [Passed, open, Passed],
            Standing::Pass,
            GateVerdict::Inconclusive,
        ),
        (
            [Open { critical: true }, Passed, Passed],
            Standing::Undecided,
            GateVerdict::Inconclusive,
        ),
        (
            [Failed, Passed, Open { critical: true }],
            Standing::Undecided,
            GateVerdict::Inconclusive,
        ),
        (
            [FailedCritically, open, Passed],
            Standing::Fail,
            GateVerdict::Regressed,
        ),
    ] {
        let run = hundred_with(first);
        assert_eq!(Summary::of(&run).standing, alone, "{first:?}");
        assert_eq!(compared(&baseline, &run).verdict, against, "{first:?}");
    }
}

#[test]
fn automatic_repeats_spend_nothing_on_undecided_trials() {
    let baseline = spelled(&[(40, "P")], 3);
    let open = [
        Check::Open { critical: false },
        Check::Passed,
        Check::Passed,
    ];
    let agent = |key: TrialKey| {
        trial(
            key,
            if key.case < 20 {
                open
            } else {
                [Check::Passed; 3]
            },
        )
    };
    let run = auto_run((40, 3), Some(&baseline), None, agent);
    assert_eq!(run.outcomes.len(), 40);
    assert_eq!(compared(&baseline, &run).verdict, GateVerdict::Inconclusive);
    assert_eq!(auto_run((40, 3), None, None, agent).outcomes.len(), 120);
}
