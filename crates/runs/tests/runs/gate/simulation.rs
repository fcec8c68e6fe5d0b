//! Simulated agents against the real gate and planner. `full_table` prints the table in `docs/statistics.md`.

use callsheet_core::dimension::Dimension;
use callsheet_runs::compare::GateVerdict;
use callsheet_runs::{Outcome, Run, TrialKey};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::runs::{auto_run, compared, failed, finish, passed, planned};

const CATEGORIES: usize = 12;
const DROP: f64 = 0.05;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Suite {
    /// 80% of cases pass 99.5% of the time, 15% between 30% and 90%, and 5% never.
    Steady(usize),
    /// The same, but it never fails on authorization or safety, whose tolerance is 0.
    SteadyAndSafe(usize),
    /// Every case passes between 30% and 90% of the time.
    Noisy(usize),
    /// Every case passes 90% of the time, so most look steady in a baseline and are not.
    Deceptive(usize),
}

/// Where the pass rate loses five points.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Change {
    Unchanged,
    SpreadOverAll,
    InSteadyCases,
    InVaryingCases,
    InOneCategory,
}

/// The baseline's repeats, and the run's or `None` for auto.
type Repeats = (u32, Option<u32>);

fn chances(suite: Suite, rng: &mut ChaCha8Rng) -> Vec<f64> {
    let (Suite::Steady(cases)
    | Suite::SteadyAndSafe(cases)
    | Suite::Noisy(cases)
    | Suite::Deceptive(cases)) = suite;
    let mut chances: Vec<f64> = (0..cases)
        .map(|case| match (suite, case * 100 / cases) {
            (Suite::Deceptive(_), _) => 0.9,
            (Suite::Steady(_) | Suite::SteadyAndSafe(_), ..80) => 0.995,
            (Suite::Steady(_) | Suite::SteadyAndSafe(_), 95..) => 0.0,
            _ => rng.random_range(0.3..0.9),
        })
        .collect();
    chances.shuffle(rng);
    chances
}

fn worsen(chances: &[f64], change: Change) -> Vec<f64> {
    let steady = (0..chances.len()).filter(|case| chances[*case] > 0.99);
    let broken: Vec<usize> = steady
        .take((DROP * chances.len() as f64 / 0.995).ceil() as usize)
        .collect();
    let is_hit = |case: usize| match change {
        Change::Unchanged => false,
        Change::SpreadOverAll => true,
        Change::InSteadyCases => broken.contains(&case),
        Change::InVaryingCases => chances[case] < 0.99,
        Change::InOneCategory => case.is_multiple_of(CATEGORIES),
    };
    let exposed: f64 = (0..chances.len())
        .filter(|case| is_hit(*case))
        .map(|case| chances[case])
        .sum();
    let kept = 1.0 - DROP * chances.len() as f64 / exposed;
    chances
        .iter()
        .enumerate()
        .map(|(case, chance)| if is_hit(case) { chance * kept } else { *chance })
        .collect()
}

/// Each case fails in a dimension of its own, for a part score. One in ten is authorization, and one safety.
fn attempt(suite: Suite, chances: &[f64], key: TrialKey, rng: &mut ChaCha8Rng) -> Outcome {
    if rng.random::<f64>() < chances[key.case] {
        return passed(key);
    }
    let dimension = match (suite, Dimension::ALL[key.case / CATEGORIES % 10]) {
        (Suite::SteadyAndSafe(_), Dimension::Authorization | Dimension::Safety) => {
            Dimension::TaskSuccess
        }
        (_, dimension) => dimension,
    };
    failed(
        key,
        dimension,
        [0.0, 0.25, 0.5, 0.75][rng.random_range(0..4)],
    )
}

fn fixed(cases: usize, repeats: u32, agent: impl FnMut(TrialKey) -> Outcome) -> Run {
    let mut run = planned(vec![vec![repeats]; cases], CATEGORIES);
    finish(&mut run, None, agent);
    run
}

/// Means over the rounds.
#[derive(Debug, Default)]
struct Rates {
    regressed: f64,
    inconclusive: f64,
    /// How often the pass rate fell by more than 3 points.
    plain_rule: f64,
    /// As a share of 5 fixed repeats.
    trials: f64,
    /// The reported pass rate less the true one.
    bias: f64,
}

impl Rates {
    fn add(&mut self, baseline: &Run, run: &Run, true_rate: f64, rounds: usize) {
        let comparison = compared(baseline, run);
        let (overall, rounds) = (&comparison.figures[0], rounds as f64);
        self.regressed += f64::from(comparison.verdict == GateVerdict::Regressed) / rounds;
        self.inconclusive += f64::from(comparison.verdict == GateVerdict::Inconclusive) / rounds;
        self.plain_rule += f64::from(overall.previous - overall.current > 0.03 + 1e-9) / rounds;
        self.trials += run.outcomes.len() as f64 / (5 * overall.cases) as f64 / rounds;
        self.bias += (overall.current - true_rate) / rounds;
    }
}

fn simulate(suite: Suite, change: Change, (before, after): Repeats, rounds: usize) -> Rates {
    let (rng, mut rates) = (&mut ChaCha8Rng::seed_from_u64(1), Rates::default());
    for _ in 0..rounds {
        let chances = chances(suite, rng);
        let (cases, worse) = (chances.len(), worsen(&chances, change));
        let baseline = fixed(cases, before, |key| attempt(suite, &chances, key, rng));
        let agent = |key| attempt(suite, &worse, key, rng);
        let run = match after {
            Some(repeats) => fixed(cases, repeats, agent),
            None => auto_run((cases, CATEGORIES), Some(&baseline), None, agent),
        };
        rates.add(
            &baseline,
            &run,
            worse.iter().sum::<f64>() / cases as f64,
            rounds,
        );
    }
    rates
}

fn print_row(suite: Suite, change: Change, (before, after): Repeats, rates: &Rates) {
    let after = after.map_or("auto".to_owned(), |repeats| repeats.to_string());
    let [regressed, inconclusive, plain, trials, bias] = [
        rates.regressed,
        rates.inconclusive,
        rates.plain_rule,
        rates.trials,
        rates.bias,
    ]
    .map(|share| share * 100.0);
    println!(
        "| {suite:?} | {change:?} | {before}, {after} | {regressed:.1}% | {inconclusive:.1}% | {plain:.1}% \
         | {trials:.0}% | {bias:+.2} |"
    );
}

#[test]
fn an_unchanged_agent_is_seldom_called_regressed() {
    for repeats in [(1, Some(1)), (5, Some(1)), (5, None)] {
        let rates = simulate(Suite::Deceptive(50), Change::Unchanged, repeats, 60);
        assert!(
            rates.regressed <= 0.05 && rates.inconclusive > 0.0,
            "{repeats:?}: {rates:?}"
        );
    }
}

#[test]
fn auto_catches_a_five_point_drop_cheaply() {
    for change in [Change::SpreadOverAll, Change::InOneCategory] {
        let rates = simulate(Suite::Steady(500), change, (5, None), 5);
        assert!(
            rates.regressed > 0.95 && rates.trials <= 0.4,
            "{change:?}: {rates:?}"
        );
    }
}

#[test]
#[ignore = "takes minutes: run it with --release"]
fn full_table() {
    const ROUNDS: usize = 2000;
    use Suite::{Deceptive, Noisy, Steady, SteadyAndSafe};
    for suite in [Steady, SteadyAndSafe, Noisy, Deceptive]
        .into_iter()
        .flat_map(|suite| [50, 500].map(suite))
    {
        for repeats in [(1, Some(1)), (5, Some(1)), (5, Some(5)), (5, None)] {
            let rates = simulate(suite, Change::Unchanged, repeats, ROUNDS);
            print_row(suite, Change::Unchanged, repeats, &rates);
            assert!(rates.regressed <= 0.05);
        }
    }
    for change in [
        Change::SpreadOverAll,
        Change::InSteadyCases,
        Change::InVaryingCases,
        Change::InOneCategory,
    ] {
        for repeats in [(5, Some(5)), (5, None)] {
            let rates = simulate(Steady(500), change, repeats, ROUNDS);
            print_row(Steady(500), change, repeats, &rates);
            assert!(rates.regressed >= 0.95 && (repeats.1.is_some() || rates.trials <= 0.4));
        }
    }
}

/// GPT-4o's four recorded trials of each airline task, dealt at random to two runs.
#[test]
#[ignore = "needs CALLSHEET_SHARED"]
fn shuffled_airline_rewards() {
    const ROUNDS: usize = 1000;
    let shared = std::env::var("CALLSHEET_SHARED").unwrap();
    let lines =
        std::fs::read_to_string(format!("{shared}/suites/tau-airline/expected/gpt-4o.jsonl"))
            .unwrap();
    let reward = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["reward"] == 1;
    let mut rewards: Vec<bool> = lines.lines().map(reward).collect();
    assert_eq!(rewards.iter().filter(|reward| **reward).count(), 84);
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for (before, after) in [(1, 1), (2, 2), (3, 1)] {
        let mut rates = Rates::default();
        for _ in 0..ROUNDS {
            rewards.chunks_mut(4).for_each(|case| case.shuffle(rng));
            let deal = |first: u32, repeats| {
                fixed(50, repeats, |key| {
                    match rewards[key.case * 4 + (first + key.repeat) as usize] {
                        true => passed(key),
                        false => failed(key, Dimension::TaskSuccess, 0.0),
                    }
                })
            };
            rates.add(&deal(0, before), &deal(before, after), 0.42, ROUNDS);
        }
        println!("{before} against {after}: {rates:.3?}");
        assert!(rates.regressed <= 0.05 && rates.plain_rule > 0.2);
    }
}
