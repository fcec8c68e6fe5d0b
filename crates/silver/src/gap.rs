//! Compares the pass rates of two sets of cases. Each set is given as one rate a case, from 0 to 1.

use callsheet_runs::stats::{mean, mean_interval, wilson_interval};
use serde::{Deserialize, Serialize};

/// A gap or a fall smaller than this is taken to be none.
const MARGIN: f64 = 0.2;

/// A measured value with its uncertainty.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub value: f64,
    /// The 95% confidence interval.
    pub interval: [f64; 2],
}

/// What the difference between gold's and silver's pass rates shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    Agrees,
    SilverHarder,
    SilverEasier,
    GoldTooSmall,
    SilverTooSmall,
}

/// How a set moves from the baseline to the agent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Movement {
    Falls,
    /// The pass rate stays the same, or rises.
    Holds,
    TooSmall,
}

pub(crate) fn pass_rate(cases: &[f64]) -> Estimate {
    Estimate {
        value: mean(cases.iter().copied()).unwrap_or(0.0),
        interval: wilson_interval(cases),
    }
}

/// Estimates silver's pass rate minus gold's, with Newcombe's interval.
pub fn gap(gold: &[f64], silver: &[f64]) -> (Estimate, Gap) {
    let (of_gold, of_silver) = (pass_rate(gold), pass_rate(silver));
    let room_below = |rate: Estimate| rate.value - rate.interval[0];
    let room_above = |rate: Estimate| rate.interval[1] - rate.value;
    let value = of_silver.value - of_gold.value;
    let low = value - room_below(of_silver).hypot(room_above(of_gold));
    let high = value + room_above(of_silver).hypot(room_below(of_gold));
    let verdict = if -MARGIN < low && high < MARGIN {
        Gap::Agrees
    } else if high < 0.0 {
        Gap::SilverHarder
    } else if low > 0.0 {
        Gap::SilverEasier
    } else if gold.len() <= silver.len() {
        Gap::GoldTooSmall
    } else {
        Gap::SilverTooSmall
    };
    (
        Estimate {
            value,
            interval: [low, high],
        },
        verdict,
    )
}

/// Finds the fewest gold cases with which a batch of this size can be found to agree, if the agent passes
/// half of each set. The interval is widest there.
pub(crate) fn gold_needed(silver_cases: usize) -> Option<usize> {
    const MOST_TRIED: usize = 500;
    let half_passed =
        |cases: usize| -> Vec<f64> { (0..cases).map(|case| (case % 2) as f64).collect() };
    let silver = half_passed(silver_cases.next_multiple_of(2));
    let mut sizes = (2..=MOST_TRIED).step_by(2);
    sizes.find(|&size| !silver.is_empty() && gap(&half_passed(size), &silver).1 == Gap::Agrees)
}

/// Estimates the change from `before` to `after`, paired by case.
pub fn movement(before: &[f64], after: &[f64]) -> (Estimate, Movement) {
    let mut changes: Vec<f64> = before
        .iter()
        .zip(after)
        .map(|(before, after)| after - before)
        .collect();
    let value = mean(changes.iter().copied()).unwrap_or(0.0);
    // One rise and one fall are added. Without them, five cases that stayed the same would give an
    // interval of no width.
    changes.extend([-1.0, 1.0]);
    let [low, high] = mean_interval(&changes).unwrap_or([-1.0, 1.0]);
    let interval = [low.min(value).max(-1.0), high.max(value).min(1.0)];
    let verdict = match interval {
        [_, high] if high < 0.0 => Movement::Falls,
        // A set that fell by less than can be proved has not held.
        [low, _] if low > -MARGIN && value > -MARGIN / 4.0 => Movement::Holds,
        _ => Movement::TooSmall,
    };
    (Estimate { value, interval }, verdict)
}

impl std::fmt::Display for Estimate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [value, low, high] = [self.value, self.interval[0], self.interval[1]]
            .map(|share| (share * 100.0).round() as i32);
        write!(f, "{value:+} points (95% interval {low:+} to {high:+})")
    }
}
