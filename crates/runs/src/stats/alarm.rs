//! An alarm on a stream of passes and failures, which may be looked at after every one.
//!
//! A test repeated at 5% a look goes off sooner or later on any stream. This one spends its 5% once, over a
//! stream of any length, on the three risks below.
//!
//! The floor starts at the runs' lowest one-sided Clopper-Pearson bound. It rises with what the stream itself
//! has shown, but never above the lower run's pass rate. The evidence of a fall is a likelihood ratio against
//! the floor, averaged over every start and five sizes of fall. By Ville's inequality, it ever reaches 50 with
//! a chance of at most 2% on a stream at or above its floor. The alert clears when it falls below 1/50.

use serde::{Deserialize, Serialize};

use super::rate_bounds::least_rate;

/// The chance that a run was so lucky that its lower bound is above its true rate.
const RUN_RISK: f64 = 0.02;
/// The same for all the bounds ever taken from the stream's own past.
const PAST_RISK: f64 = 0.01;
/// The chance that a stream at or above its floor ever gathers enough evidence of a fall.
const STREAM_RISK: f64 = 0.02;
/// The falls that are bet on, as shares of the floor.
const FALLS: [f64; 5] = [0.03, 0.06, 0.12, 0.25, 0.5];
/// Half of the stake is on a fall that starts within this many outcomes.
const HORIZON: f64 = 2000.0;
/// The stream's own rate is bounded after this many outcomes, and after each doubling.
const FIRST_BOUND: u64 = 100;

/// The rate that the stream is held to: the lowest of some runs.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Benchmark {
    pub pass_rate: f64,
    /// What the true rate is at least, given how few cases a run has.
    pub at_least: f64,
}

impl Benchmark {
    /// Takes each run's pass rate and number of cases. Returns `None` for no runs.
    pub fn lowest(runs: impl IntoIterator<Item = (f64, usize)>) -> Option<Self> {
        let mut lowest: Option<Self> = None;
        for (pass_rate, cases) in runs {
            let at_least = least_rate(pass_rate * cases as f64, cases as f64, RUN_RISK);
            let so_far = lowest.get_or_insert(Self {
                pass_rate,
                at_least,
            });
            so_far.pass_rate = so_far.pass_rate.min(pass_rate);
            so_far.at_least = so_far.at_least.min(at_least);
        }
        lowest
    }
}

/// The evidence so far that a stream has fallen below its floor. It can be stored, and carried
/// on with later.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Alarm {
    pub outcomes: u64,
    pub passes: u64,
    pub is_raised: bool,
    /// A rate that the stream has been shown to reach.
    reached: f64,
    /// What the bets on each size of fall have won.
    winnings: [f64; FALLS.len()],
}

impl Alarm {
    /// The rate below which the stream alerts. A small run says little, but a stream that has itself reached the
    /// run's rate has shown that the run was not merely lucky.
    pub fn floor(&self, benchmark: Benchmark) -> f64 {
        benchmark
            .at_least
            .max(self.reached.min(benchmark.pass_rate))
    }

    /// Takes the stream's next outcome. Without a benchmark it is only counted.
    pub fn add(&mut self, passed: bool, benchmark: Option<Benchmark>) {
        if let Some(benchmark) = benchmark {
            self.bet(passed, self.floor(benchmark));
        }
        self.outcomes += 1;
        self.passes += u64::from(passed);
        let multiple = self.outcomes / FIRST_BOUND;
        if self.outcomes.is_multiple_of(FIRST_BOUND) && multiple.is_power_of_two() {
            let number = f64::from(multiple.ilog2() + 1);
            let risk = PAST_RISK / (number * (number + 1.0));
            let bound = least_rate(self.passes as f64, self.outcomes as f64, risk);
            self.reached = self.reached.max(bound);
        }
    }

    /// Each outcome adds a stake on a fall that starts with it. All stakes ever add up to 1, and no bet is
    /// favourable at or above the floor, so by Ville's inequality they reach 1 / risk with at most that risk.
    fn bet(&mut self, passed: bool, floor: f64) {
        let time = self.outcomes as f64 + HORIZON;
        let enough = 1.0 / STREAM_RISK;
        let stake = HORIZON / (time * (time + 1.0)) / FALLS.len() as f64;
        for (won, fall) in self.winnings.iter_mut().zip(FALLS) {
            let odds = if passed {
                1.0 - fall
            } else {
                (1.0 - floor * (1.0 - fall)) / (1.0 - floor)
            };
            // The cap lets a long fall be forgotten as soon as a short one.
            *won = ((*won + stake) * odds).min(enough);
        }
        let total: f64 = self.winnings.iter().sum();
        // A raised alarm stays so until its evidence is all but gone, so that it does not flap.
        let threshold = if self.is_raised { STREAM_RISK } else { enough };
        self.is_raised = total >= threshold;
    }
}
