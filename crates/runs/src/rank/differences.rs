//! Which differences in pass rate are more than chance, by the gate's paired test.

use serde::Serialize;

use super::figures::AgentFigures;
use super::grid::Column;
use crate::rates::{CaseTrials, Measure, ROUNDING};
use crate::stats::{DropTest, Stratum, change_interval, tarone_level};

/// How often any difference at all may be called real among agents that are alike.
const FALSE_ALARMS: f64 = 0.05;

/// The difference in pass rate between two ranked agents.
#[derive(Debug, Clone, Serialize)]
pub struct Difference {
    /// The agent with the higher pass rate, or the higher rank if they are equal.
    pub higher: String,
    pub lower: String,
    pub difference: f64,
    /// Its 95% interval, clustered by case. It does not allow for the number of pairs.
    pub interval: Option<[f64; 2]>,
    /// How often chance alone gives such a difference, in either direction.
    pub p_value: f64,
    /// The p-value at or below which it is more than chance, given the number of pairs.
    pub p_needed: f64,
    pub significant: bool,
}

impl Difference {
    /// One for each pair of agents. `columns` are in the order of `agents`.
    pub(super) fn all(agents: &[&AgentFigures], columns: &[Column]) -> Vec<Self> {
        let mut differences = Vec::new();
        let mut smallest_p_values = Vec::new();
        for first in 0..agents.len() {
            for second in first + 1..agents.len() {
                let (mut higher, mut lower) = (first, second);
                if agents[second].pass_rate > agents[first].pass_rate + ROUNDING {
                    (higher, lower) = (second, first);
                }
                let (ahead, behind) = (&columns[higher], &columns[lower]);
                let test = drop_test(ahead, behind);
                let smallest = test.smallest_p().min(drop_test(behind, ahead).smallest_p());
                smallest_p_values.push(2.0 * smallest);
                differences.push(Self {
                    higher: agents[higher].agent.clone(),
                    lower: agents[lower].agent.clone(),
                    difference: (agents[higher].pass_rate - agents[lower].pass_rate).max(0.0),
                    interval: change_interval(&case_rates(behind, ahead)),
                    p_value: (2.0 * test.p_value()).min(1.0),
                    p_needed: FALSE_ALARMS,
                    significant: false,
                });
            }
        }
        let p_needed = tarone_level(FALSE_ALARMS, &smallest_p_values);
        for pair in &mut differences {
            pair.p_needed = p_needed;
            pair.significant = pair.p_value <= p_needed && pair.difference > ROUNDING;
        }
        differences
    }
}

fn case_rates(one: &Column, other: &Column) -> Vec<(f64, f64)> {
    let rate = |case: &CaseTrials| case.mean(Measure::Passed, 0.0);
    let pairs = one.cases.iter().zip(&other.cases);
    pairs
        .map(|((_, one), (_, other))| (rate(one), rate(other)))
        .collect()
}

/// The test of whether `behind` passes less often than `ahead`.
fn drop_test(ahead: &Column, behind: &Column) -> DropTest {
    let (most_ahead, most_behind) = (most_tested(ahead), most_tested(behind));
    let mut strata = Vec::new();
    for (index, ((_, one), (_, other))) in ahead.cases.iter().zip(&behind.cases).enumerate() {
        let covered = one.variations.iter().filter(|trials| !trials.is_empty());
        let weight = 1.0 / covered.count() as f64;
        for variation in 0..one.variations.len().min(other.variations.len()) {
            strata.push(Stratum {
                id: (index, variation),
                weight,
                before: outcomes(one, variation, most_ahead),
                after: outcomes(other, variation, most_behind),
            });
        }
    }
    DropTest::new(strata)
}

/// Automatic repeats give a variation more trials for how its others went, so the test takes only as
/// many as every variation has.
fn most_tested(column: &Column) -> usize {
    let entries = column
        .cases
        .iter()
        .flat_map(|(case, _)| case.first_repeats());
    let fewest = entries.filter(|repeats| *repeats > 0).min();
    let limit = fewest.filter(|_| column.run.manifest.auto.is_some());
    limit.map_or(usize::MAX, |repeats| repeats as usize)
}

fn outcomes(case: &CaseTrials, variation: usize, most: usize) -> Vec<f64> {
    let trials = case.first(variation, 0).iter().take(most);
    trials
        .filter_map(|trial| Measure::Passed.of(*trial))
        .collect()
}
