//! What two sets' pass rates say about each other. Every figure has one value a case, from 0 to 1.

use callsheet_runs::stats::{mean, mean_interval, wilson_interval};
use serde::{Deserialize, Serialize};

/// A gap or a fall smaller than this is taken to be none.
pub const MARGIN: f64 = 0.2;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub value: f64,
    /// At 95% confidence.
    pub interval: [f64; 2],
}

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
    /// Or rises.
    Holds,
    TooSmall,
}

pub fn pass_rate(cases: &[f64]) -> Estimate {
    Estimate {
        value: mean(cases.iter().copied()).unwrap_or(0.0),
        interval: wilson_interval(cases),
    }
}

/// Silver's pass rate less gold's, with Newcombe's interval.
pub fn gap(gold: &[f64], silver: &[f64]) -> (Estimate, Gap) {
    let (of_gold, of_silver) = (pass_rate(gold), pass_rate(silver));
    let reach = |rate: Estimate, end: usize| rate.interval[end] - rate.value;
    let value = of_silver.value - of_gold.value;
    let low = value - reach(of_silver, 0).hypot(reach(of_gold, 1));
    let high = value + reach(of_silver, 1).hypot(reach(of_gold, 0));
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

/// The change from `before` to `after`, paired by case.
pub fn movement(before: &[f64], after: &[f64]) -> (Estimate, Movement) {
    let mut changes: Vec<f64> = before
        .iter()
        .zip(after)
        .map(|(before, after)| after - before)
        .collect();
    let value = mean(changes.iter().copied()).unwrap_or(0.0);
    // One imagined change each way, or five cases that stayed the same would prove that nothing can move.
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
