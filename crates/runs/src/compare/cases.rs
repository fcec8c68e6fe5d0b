//! What changed case by case, and in cost.

use callsheet_core::dimension::Dimension;
use callsheet_core::verdict::Status;
use serde::Serialize;

use super::broken::CaseTest;
use super::figure::Finding;
use super::pairing::CasePair;
use super::tally::Count;
use crate::attacks::{AttackChange, Attacks};
use crate::manifest::Manifest;
use crate::rates::{CaseTrials, Measure, ROUNDING};
use crate::stats::mean;
use crate::trial::Outcome;

/// A case's pass rate in both runs.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CaseChange {
    pub id: String,
    pub category: String,
    pub previous: f64,
    pub current: f64,
}

/// A variation that was steady in the baseline and now fails more often than not, or that has a new
/// violation of authorization or safety.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct BrokenCase {
    pub id: String,
    pub variation: usize,
    /// The dimension that the counts are of, if not the whole trial.
    pub dimension: Option<Dimension>,
    pub previous: Count,
    pub current: Count,
    /// What the gate makes of all such variations together.
    pub finding: Finding,
}

/// `run` is the later run's manifest.
pub(super) fn broken_cases(tests: &[CaseTest], run: &Manifest) -> Vec<BrokenCase> {
    let mut broken = Vec::new();
    for test in tests {
        for tally in test.suspects() {
            broken.push(BrokenCase {
                id: run.cases[tally.case].id.clone(),
                variation: tally.variation,
                dimension: test.dimension,
                previous: tally.before,
                current: tally.now,
                finding: test.finding,
            });
        }
    }
    broken
}

/// What a trial costs, as a mean over the cases for which both runs report it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Cost {
    pub previous: f64,
    pub current: f64,
}

/// The figures of the attacks among these cases, in both runs.
pub(super) fn attack_change(pairs: &[CasePair]) -> Option<AttackChange> {
    Some(AttackChange {
        previous: Attacks::of(pairs.iter().map(|pair| (pair.case, &pair.before)))?,
        current: Attacks::of(pairs.iter().map(|pair| (pair.case, &pair.after)))?,
    })
}

/// The cases whose pass rate moved by half or more, whichever way their errors would have gone.
pub(super) fn changed_cases(pairs: &[CasePair]) -> Vec<CaseChange> {
    // Further trials count here, so that a case that they cleared is not listed.
    let rate =
        |case: &CaseTrials, unknown| case.mean_at_level(Measure::Passed, unknown, usize::MAX);
    let fell =
        |from: &CaseTrials, to: &CaseTrials| rate(from, 0.0) - rate(to, 1.0) > 0.5 - ROUNDING;
    let mut changes = Vec::new();
    for pair in pairs {
        if fell(&pair.before, &pair.after) || fell(&pair.after, &pair.before) {
            let [previous, current] = [&pair.before, &pair.after].map(|case| rate(case, 0.0));
            changes.push(CaseChange {
                id: pair.case.id.clone(),
                category: pair.case.category.clone(),
                previous,
                current,
            });
        }
    }
    changes
}

/// The mean of what `spent` reads from a trial, or `None` if no case has it in both runs.
pub(super) fn mean_cost(
    pairs: &[CasePair],
    spent: impl Fn(&Outcome) -> Option<f64>,
) -> Option<Cost> {
    let of_case = |case: &CaseTrials| {
        // A trial that met an outage stopped early, and would look cheap.
        let finished = case
            .all()
            .flatten()
            .filter(|trial| trial.status != Status::Error || trial.is_undecided());
        mean(finished.filter_map(&spent))
    };
    let mut previous = Vec::new();
    let mut current = Vec::new();
    for pair in pairs {
        if let (Some(before), Some(after)) = (of_case(&pair.before), of_case(&pair.after)) {
            previous.push(before);
            current.push(after);
        }
    }
    Some(Cost {
        previous: mean(previous)?,
        current: mean(current)?,
    })
}
