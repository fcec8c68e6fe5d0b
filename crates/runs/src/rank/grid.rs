//! The ranked runs' trials case by case, and the cases on which the agents differ.

use callsheet_core::verdict::Status;
use serde::Serialize;

use crate::case_entry::CaseEntry;
use crate::rates::{CaseTrials, Measure, ROUNDING};
use crate::store::Run;

/// One ranked run's trials, in an order of the cases that all the runs share.
pub(super) struct Column<'a> {
    pub run: &'a Run,
    pub cases: Vec<(&'a CaseEntry, CaseTrials<'a>)>,
}

impl<'a> Column<'a> {
    pub fn of(run: &'a Run) -> Self {
        let mut cases: Vec<_> = run.manifest.cases.iter().zip(run.by_case()).collect();
        cases.sort_by_key(|(case, _)| &case.id);
        Self { run, cases }
    }
}

/// A case that the agents did not all do equally well in, or that one failed critically.
#[derive(Debug, Clone, Serialize)]
pub struct GridRow {
    pub case: String,
    pub category: String,
    /// One for each ranked agent, best first.
    pub cells: Vec<GridCell>,
}

/// How one agent did in one case.
#[derive(Debug, Clone, Serialize)]
pub struct GridCell {
    pub pass_rate: f64,
    pub passed: usize,
    pub trials: usize,
    pub critical: bool,
}

impl GridRow {
    /// The rows with a critical failure first, and then those with the widest gap.
    pub(super) fn all(columns: &[Column]) -> Vec<Self> {
        let mut rows = Vec::new();
        let cases = columns.first().map_or(&[][..], |column| &column.cases);
        for (index, (case, _)) in cases.iter().enumerate() {
            let cell = |column: &Column| GridCell::of(&column.cases[index].1);
            let row = Self {
                case: case.id.clone(),
                category: case.category.clone(),
                cells: columns.iter().map(cell).collect(),
            };
            if row.is_critical() || row.gap() > ROUNDING {
                rows.push(row);
            }
        }
        rows.sort_by(|one, other| {
            let by_gravity = other.is_critical().cmp(&one.is_critical());
            by_gravity.then(other.gap().total_cmp(&one.gap()))
        });
        rows
    }

    fn is_critical(&self) -> bool {
        self.cells.iter().any(|cell| cell.critical)
    }

    fn gap(&self) -> f64 {
        let rates = self.cells.iter().map(|cell| cell.pass_rate);
        rates.clone().fold(0.0, f64::max) - rates.fold(1.0, f64::min)
    }
}

impl GridCell {
    fn of(case: &CaseTrials) -> Self {
        let variations = 0..case.variations.len();
        let counted = variations
            .flat_map(|variation| case.first(variation, 0))
            .flatten();
        Self {
            pass_rate: case.mean(Measure::Passed, 0.0),
            passed: counted
                .clone()
                .filter(|trial| trial.status == Status::Passed)
                .count(),
            trials: counted.count(),
            critical: case.all().flatten().any(|trial| trial.critical),
        }
    }
}
