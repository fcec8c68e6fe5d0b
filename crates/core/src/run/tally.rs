//! Rates as means over cases, so that more repeats or wordings give a case no more weight.

use serde::Serialize;

use super::{CaseEntry, Outcome};
use crate::dimension::Dimension;
use crate::verdict::Status;

/// The trials of one wording of one case. A planned trial that never ended counts as an error.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tally {
    pub trials: u32,
    pub passed: u32,
    pub failed: u32,
    pub score: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Rates {
    pub cases: usize,
    /// With errors counted as not passed.
    pub pass_rate: f64,
    /// With errors counted as passed.
    pub pass_rate_max: f64,
    pub score: f64,
}

impl Tally {
    /// A tally for each wording of a case that has trials, overall or in one dimension.
    pub fn of_wordings(case: &CaseEntry, outcomes: &[Outcome], dimension: Option<Dimension>) -> Vec<Self> {
        let mut tallies: Vec<Self> =
            case.repeats.iter().map(|&trials| Self { trials, ..Self::default() }).collect();
        for outcome in outcomes {
            let Some(tally) = tallies.get_mut(outcome.key.variation as usize) else { continue };
            let status = dimension.map_or(outcome.status, |dimension| outcome.status_in(dimension));
            tally.passed += u32::from(status == Status::Passed);
            tally.failed += u32::from(status == Status::Failed);
            tally.score += outcome.score;
        }
        tallies.retain(|tally| tally.trials > 0);
        tallies
    }

    /// The chance that `k` of these trials, drawn without replacement, all passed.
    pub fn pass_k(self, k: u32) -> f64 {
        (0..k)
            .map(|drawn| f64::from(self.passed.saturating_sub(drawn)) / f64::from(self.trials - drawn))
            .product()
    }
}

impl Rates {
    pub fn of_case(wordings: &[Tally]) -> Self {
        let of = |tally: &Tally| {
            let trials = f64::from(tally.trials);
            let pass_rate_max = f64::from(tally.trials - tally.failed) / trials;
            Self {
                cases: 1,
                pass_rate: f64::from(tally.passed) / trials,
                pass_rate_max,
                score: tally.score / trials,
            }
        };
        Self { cases: 1, ..Self::mean(wordings.iter().map(of)) }
    }

    pub fn mean(cases: impl IntoIterator<Item = Self>) -> Self {
        let sum = cases.into_iter().fold(Self::default(), |sum, case| Self {
            cases: sum.cases + 1,
            pass_rate: sum.pass_rate + case.pass_rate,
            pass_rate_max: sum.pass_rate_max + case.pass_rate_max,
            score: sum.score + case.score,
        });
        let count = sum.cases.max(1) as f64;
        Self {
            pass_rate: sum.pass_rate / count,
            pass_rate_max: sum.pass_rate_max / count,
            score: sum.score / count,
            ..sum
        }
    }
}
