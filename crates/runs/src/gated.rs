//! The part of a run that the gate looks at, which is all but its known failures.

use callsheet_core::verdict::Status;
use serde::Serialize;

use crate::case_entry::CaseEntry;
use crate::rates::{CaseTrials, Measure, ROUNDING, Rates};

/// The gate's verdict on a run with no baseline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Pass,
    /// It would fail even if every error had passed.
    Fail,
    /// A trial was cut short, and could hide anything, or the verdict turns on undecided checks.
    Undecided,
}

/// The rates of the cases that gate, and the counts of their trials.
#[derive(Debug, Clone, Default)]
pub struct Gated {
    pub rates: Rates,
    pub failed: usize,
    /// Trials that met an outage, or have not run.
    pub without_result: usize,
    /// Trials that failed no check, but left one undecided.
    pub undecided: usize,
    pub critical: usize,
    /// The cases that those critical trials are of.
    pub critical_cases: usize,
    /// Trials, failed or not, with an undecided check whose failure would be critical.
    pub could_be_critical: usize,
    /// Whether no trial passed. A known failure counts only in a run that has no other case.
    pub nothing_passed: bool,
}

impl Gated {
    /// `by_case` is in the order of `cases`.
    pub(crate) fn of(cases: &[CaseEntry], by_case: &[CaseTrials]) -> Self {
        let with_entries = cases.iter().zip(by_case);
        let gating = with_entries.filter_map(|(case, trials)| case.gates().then_some(trials));
        let mut gated = Self {
            rates: Rates::of(gating.clone(), Measure::Passed),
            ..Self::default()
        };
        let is_critical = |case: &&CaseTrials| case.all().flatten().any(|trial| trial.critical);
        gated.critical_cases = gating.clone().filter(is_critical).count();
        let mut passed = 0;
        for trial in gating.flat_map(CaseTrials::all) {
            let Some(trial) = trial else {
                gated.without_result += 1;
                continue;
            };
            match trial.status {
                Status::Passed => passed += 1,
                Status::Failed => gated.failed += 1,
                Status::Error if trial.is_undecided() => gated.undecided += 1,
                Status::Error => gated.without_result += 1,
            }
            gated.critical += usize::from(trial.critical);
            gated.could_be_critical += usize::from(trial.could_be_critical());
        }
        if gated.rates.cases == 0 {
            let all = by_case.iter().flat_map(CaseTrials::all).flatten();
            passed = all.filter(|trial| trial.status == Status::Passed).count();
        }
        gated.nothing_passed = passed == 0;
        gated
    }

    /// How many trials neither passed nor failed.
    pub fn open(&self) -> usize {
        self.without_result + self.undecided
    }

    /// Whether every trial failed. No floor and no baseline lets such a run pass.
    pub fn all_failed(&self) -> bool {
        self.nothing_passed && self.failed > 0 && self.open() == 0
    }

    /// How the pass rate stands against a floor, whichever way the open trials go.
    pub(crate) fn against_floor(&self, floor: f64) -> Standing {
        // One failure among very many trials is smaller than the slack for rounding.
        let misses = |rate: f64, not_passed: usize| {
            not_passed > 0 && (rate < floor - ROUNDING || floor == 1.0)
        };
        if misses(self.rates.pass_rate_max, self.failed) {
            Standing::Fail
        } else if misses(self.rates.pass_rate, self.open()) {
            Standing::Undecided
        } else {
            Standing::Pass
        }
    }

    pub(crate) fn standing(&self, floor: f64) -> Standing {
        let against_floor = self.against_floor(floor);
        if self.critical > 0 || self.all_failed() || against_floor == Standing::Fail {
            Standing::Fail
        } else if self.without_result > 0 || self.could_be_critical > 0 || self.nothing_passed {
            Standing::Undecided
        } else {
            against_floor
        }
    }
}
