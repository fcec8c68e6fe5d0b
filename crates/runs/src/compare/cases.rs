//! What changed case by case, and in cost.

use callsheet_core::verdict::Status;
use serde::Serialize;

use super::pairing::Pair;
use crate::stats::mean;
use crate::{CaseTrials, Measure, Outcome, ROUNDING};

/// A case's pass rate in both runs.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CaseChange {
    pub id: String,
    pub category: String,
    pub previous: f64,
    pub current: f64,
}

/// What a trial costs, as a mean over the cases for which both runs report it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Cost {
    pub previous: f64,
    pub current: f64,
}

/// The cases whose pass rate moved by half or more, whichever way their errors would have gone.
pub(super) fn changed(pairs: &[Pair]) -> Vec<CaseChange> {
    let fell = |from: &CaseTrials, to: &CaseTrials| {
        from.mean(Measure::Passed, 0.0) - to.mean(Measure::Passed, 1.0) > 0.5 - ROUNDING
    };
    let moved = pairs
        .iter()
        .filter(|pair| fell(&pair.before, &pair.after) || fell(&pair.after, &pair.before));
    let change = |pair: &Pair| CaseChange {
        id: pair.case.id.clone(),
        category: pair.case.category.clone(),
        previous: pair.before.mean(Measure::Passed, 0.0),
        current: pair.after.mean(Measure::Passed, 0.0),
    };
    moved.map(change).collect()
}

pub(super) fn cost(pairs: &[Pair], spent: impl Fn(&Outcome) -> Option<f64>) -> Option<Cost> {
    // A trial that ended in an error stopped early, and would look cheap.
    let of_case = |case: &CaseTrials| {
        mean(
            case.all()
                .flatten()
                .filter(|t| t.status != Status::Error)
                .filter_map(&spent),
        )
    };
    let both: Vec<_> = pairs
        .iter()
        .filter_map(|pair| of_case(&pair.before).zip(of_case(&pair.after)))
        .collect();
    Some(Cost {
        previous: mean(both.iter().map(|case| case.0))?,
        current: mean(both.iter().map(|case| case.1))?,
    })
}
