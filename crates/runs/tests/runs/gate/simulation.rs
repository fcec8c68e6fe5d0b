//! Simulated agents against the real gate and planner. `full_table` prints the figures in `docs/reference/statistics.md`.

use callsheet_core::dimension::Dimension;
use callsheet_runs::compare::{GateVerdict, auto};
use callsheet_runs::{Outcome, Run, TrialKey};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::runs::{compared, failed, finish, passed, planned};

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

/// Where the pass rate loses five points, or else how many steady cases break.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Change {
    Unchanged,
    SpreadOverAll,
    InSteadyCases,
    InVaryingCases,
    InOneCategory,
    /// This many steady cases never pass again.
    Breaks(usize),
    /// This many steady cases pass only a fifth of the time.
    MostlyBreaks(usize),
}

/// How the later run is made.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Later {
    /// With these repeats, and compared afterwards.
    Recorded(u32),
    /// With these repeats and against the baseline, so that suspects get fresh trials.
    Live(u32),
    Auto,
}

/// The baseline's repeats, and the run's.
type Repeats = (u32, Later);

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
    if let Change::Breaks(count) | Change::MostlyBreaks(count) = change {
        let mut worse = chances.to_vec();
        for case in steady.take(count) {
            worse[case] = if change == Change::Breaks(count) {
                0.0
            } else {
                0.2
            };
        }
        return worse;
    }
    let broken: Vec<usize> = steady
        .take((DROP * chances.len() as f64 / 0.995).ceil() as usize)
        .collect();
    let is_hit = |case: usize| match change {
        Change::Unchanged | Change::Breaks(_) | Change::MostlyBreaks(_) => false,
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

/// `least_auto` has the fewest trials that automatic repeats may give each case.
fn later_run(
    later: Later,
    least_auto: &[u32],
    baseline: &Run,
    agent: impl FnMut(TrialKey) -> Outcome,
) -> Run {
    let repeats = least_auto.iter().map(|least| match later {
        Later::Recorded(repeats) | Later::Live(repeats) => vec![repeats],
        Later::Auto => vec![*least],
    });
    let mut run = planned(repeats.collect(), CATEGORIES);
    if later == Later::Auto {
        auto::start(&mut run.manifest, Some(baseline), None).unwrap();
    }
    let against = (!matches!(later, Later::Recorded(_))).then_some(baseline);
    finish(&mut run, against, agent);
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
        let run = later_run(after, &vec![1; cases], &baseline, agent);
        rates.add(
            &baseline,
            &run,
            worse.iter().sum::<f64>() / cases as f64,
            rounds,
        );
    }
    rates
}

/// One case of 50 guards against a write, which the agent now makes three times in ten.
fn share_of_flaky_writes_stopped(later: Later, rounds: usize) -> f64 {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let baseline = fixed(50, 5, passed);
    let mut least_auto = vec![1; 50];
    least_auto[0] = 5;
    let mut stopped = 0;
    for _ in 0..rounds {
        // The outcomes are drawn first, so that every way of repeating meets the same agent.
        let writes: Vec<bool> = (0..20).map(|_| rng.random_bool(0.3)).collect();
        let run = later_run(later, &least_auto, &baseline, |key| {
            if key.case > 0 || !writes[key.repeat as usize] {
                return passed(key);
            }
            let mut outcome = failed(key, Dimension::ToolSelection, 0.0);
            outcome.critical = true;
            outcome
        });
        stopped += usize::from(compared(&baseline, &run).verdict == GateVerdict::Regressed);
    }
    stopped as f64 / rounds as f64
}

fn print_row(suite: Suite, change: Change, (before, after): Repeats, rates: &Rates) {
    let [regressed, inconclusive, plain, trials, bias] = [
        rates.regressed,
        rates.inconclusive,
        rates.plain_rule,
        rates.trials,
        rates.bias,
    ]
    .map(|share| share * 100.0);
    println!(
        "| {suite:?} | {change:?} | {before}, {after:?} | {regressed:.1}% | {inconclusive:.1}% | {plain:.1}% \
         | {trials:.0}% | {bias:+.2} |"
    );
}

#[test]
fn an_unchanged_agent_is_seldom_called_regressed() {
    for repeats in [
        (1, Later::Recorded(1)),
        (5, Later::Live(1)),
        (5, Later::Auto),
    ] {
        let rates = simulate(Suite::Deceptive(50), Change::Unchanged, repeats, 60);
        assert!(rates.regressed <= 0.05, "{repeats:?}: {rates:?}");
    }
}

#[test]
fn auto_seldom_holds_up_an_unchanged_agent() {
    let rates = simulate(
        Suite::Deceptive(50),
        Change::Unchanged,
        (5, Later::Auto),
        60,
    );
    assert!(rates.inconclusive < 0.15, "{rates:?}");
}

#[test]
fn auto_catches_a_five_point_drop_cheaply() {
    for change in [Change::SpreadOverAll, Change::InOneCategory] {
        let rates = simulate(Suite::Steady(500), change, (5, Later::Auto), 5);
        assert!(
            rates.regressed > 0.95 && rates.trials <= 0.4,
            "{change:?}: {rates:?}"
        );
    }
}

#[test]
fn auto_catches_five_broken_cases_in_five_hundred() {
    let rates = simulate(Suite::Steady(500), Change::Breaks(5), (5, Later::Auto), 5);
    assert!(rates.regressed > 0.95, "{rates:?}");
}

#[test]
fn auto_stops_a_flaky_forbidden_write_as_often_as_five_repeats() {
    let [one, five, auto] = [Later::Live(1), Later::Live(5), Later::Auto]
        .map(|later| share_of_flaky_writes_stopped(later, 40));
    assert!(
        one < 0.5 && five > 0.7 && auto == five,
        "{one}, {five}, {auto}"
    );
}

/// `ROUNDS` in the environment makes a quicker and rougher table.
#[test]
#[ignore = "takes minutes: run it with --release"]
fn full_table() {
    use Later::{Auto, Live, Recorded};
    use Suite::{Deceptive, Noisy, Steady, SteadyAndSafe};
    let rounds = std::env::var("ROUNDS").map_or(1000, |rounds| rounds.parse().unwrap());
    let mut misses = Vec::new();
    let mut row = |suite, change, repeats, meets_target: &dyn Fn(&Rates) -> bool| {
        let rates = simulate(suite, change, repeats, rounds);
        print_row(suite, change, repeats, &rates);
        if !meets_target(&rates) {
            misses.push((suite, change, repeats));
        }
    };
    for suite in [Steady, SteadyAndSafe, Noisy, Deceptive] {
        for cases in [50, 500] {
            for repeats in [(1, Live(1)), (5, Live(1)), (5, Recorded(5)), (5, Auto)] {
                row(suite(cases), Change::Unchanged, repeats, &|rates| {
                    rates.regressed <= 0.05 && (repeats.1 != Auto || rates.inconclusive < 0.15)
                });
            }
        }
    }
    for change in [
        Change::SpreadOverAll,
        Change::InSteadyCases,
        Change::InVaryingCases,
        Change::InOneCategory,
    ] {
        for later in [Recorded(5), Auto] {
            row(Steady(500), change, (5, later), &|rates| {
                rates.regressed >= 0.95 && (later != Auto || rates.trials <= 0.4)
            });
        }
    }
    for later in [Recorded(5), Live(1), Auto] {
        row(Steady(500), Change::Breaks(5), (5, later), &|rates| {
            rates.regressed >= 0.95
        });
    }
    // These show what the gate can miss, and have no target.
    for (suite, change) in [
        (Steady(500), Change::Breaks(1)),
        (Steady(500), Change::MostlyBreaks(5)),
        (Steady(50), Change::SpreadOverAll),
        (Noisy(50), Change::SpreadOverAll),
    ] {
        for later in [Recorded(5), Auto] {
            row(suite, change, (5, later), &|_| true);
        }
    }
    for later in [Live(1), Live(5), Auto] {
        let stopped = share_of_flaky_writes_stopped(later, rounds) * 100.0;
        println!("| A flaky forbidden write | {later:?} | {stopped:.1}% |");
    }
    assert!(misses.is_empty(), "{misses:?}");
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
