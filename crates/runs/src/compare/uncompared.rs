//! The cases that the baseline cannot be paired with. They still count, or a run could hide its
//! failures among them.

use callsheet_core::suite::{GateSettings, Noise};

use super::broken::NEVER_NETTED;
use super::errors::ErrorsCountAs;
use super::figure::{Figure, FigureKind, Finding};
use super::gate::Analysis;
use crate::rates::{CaseTrials, Measure, ROUNDING};
use crate::stats::{DropTest, Stratum, mean};

/// The p-value at which added cases do worse than the baseline's, for each of their three figures.
const P_NEEDED: f64 = 0.05 / 3.0;

/// Some cases of the run, and the cases of the baseline whose rate they are held to.
struct Group<'p, 'a> {
    kind: FigureKind,
    before: Vec<&'p CaseTrials<'a>>,
    after: Vec<&'p CaseTrials<'a>>,
}

/// The pass rate, authorization and safety of the added cases, and of those that meet another world.
/// Edited cases are left out at the user's wish, but not from authorization and safety, and not if
/// more of them fail than chance explains.
pub(super) fn uncompared_figures(analysis: &Analysis) -> Vec<Figure> {
    let mut figures = Vec::new();
    let gate = &analysis.run.manifest.gate;
    if !analysis.added.is_empty() {
        let pairs = analysis.pairs.iter().chain(&analysis.other_world);
        let mut before: Vec<_> = pairs.map(|pair| &pair.before).collect();
        let whole_baseline;
        if before.is_empty() {
            whole_baseline = analysis.baseline.by_case();
            before = whole_baseline.iter().collect();
        }
        let added = Group {
            kind: FigureKind::Added,
            before,
            after: analysis.added.iter().collect(),
        };
        figures.extend(added.figures(gate));
    }
    for (kind, pairs) in [
        (FigureKind::OtherWorld, &analysis.other_world),
        (FigureKind::Changed, &analysis.changed),
    ] {
        if !pairs.is_empty() {
            let group = Group {
                kind,
                before: pairs.iter().map(|pair| &pair.before).collect(),
                after: pairs.iter().map(|pair| &pair.after).collect(),
            };
            figures.extend(group.figures(gate));
        }
    }
    figures
}

impl Group<'_, '_> {
    fn figures(&self, gate: &GateSettings) -> Vec<Figure> {
        let mut figures = Vec::new();
        let fell_surely = || {
            let at_best = self.rates(Measure::Passed, ErrorsCountAs::SMALLEST_DROP);
            DropTest::new([at_best]).p_value() <= P_NEEDED
        };
        if self.kind != FigureKind::Changed || fell_surely() {
            figures.push(self.figure("pass_rate", Measure::Passed, gate.tolerance, gate));
        }
        for dimension in NEVER_NETTED {
            let name = dimension.name();
            let tolerance = gate.tolerance_in(dimension);
            figures.push(self.figure(name, Measure::PassedIn(dimension), tolerance, gate));
        }
        figures
    }

    fn figure(&self, name: &str, measure: Measure, tolerance: f64, gate: &GateSettings) -> Figure {
        let at_best = self.rates(measure, ErrorsCountAs::SMALLEST_DROP);
        let at_worst = self.rates(measure, ErrorsCountAs::LARGEST_DROP);
        let mut p_value = None;
        let finding = if self.falls_short(&at_best, measure, tolerance) {
            // In an edited case or world, a fall may be the edit's doing and not the agent's.
            if self.kind == FigureKind::Added {
                p_value = Some(DropTest::new([at_best]).p_value());
            }
            match p_value {
                Some(p) if p <= P_NEEDED || gate.noise == Noise::Ignore => Finding::Regressed,
                _ => Finding::Unsettled,
            }
        } else if self.falls_short(&at_worst, measure, tolerance) {
            Finding::HiddenByErrors
        } else if drop_in(&at_best) > ROUNDING {
            Finding::WithinTolerance
        } else {
            Finding::NoDrop
        };
        let rate = |cases: &[&CaseTrials]| mean(cases.iter().map(|case| case.mean(measure, 0.0)));
        Figure {
            kind: self.kind,
            name: name.to_owned(),
            cases: self.after.len(),
            previous: rate(&self.before).unwrap_or(0.0),
            current: rate(&self.after).unwrap_or(0.0),
            with_further_trials: None,
            interval: None,
            tolerance,
            p_value,
            p_needed: P_NEEDED,
            finding,
        }
    }

    /// Each case's rate. The test asks whether the later cases could be a sample of the earlier kind.
    fn rates(&self, measure: Measure, errors: ErrorsCountAs) -> Stratum {
        let rates = |cases: &[&CaseTrials], unknown: f64| {
            cases
                .iter()
                .map(|case| case.mean(measure, unknown))
                .collect()
        };
        Stratum {
            id: (0, 0),
            weight: 1.0,
            before: rates(&self.before, errors.before),
            after: rates(&self.after, errors.after),
        }
    }

    /// A new violation is never offset, by the baseline's or by another case's improvement. Nor is a
    /// case that broke, where it has a rate of its own to be held to.
    fn falls_short(&self, rates: &Stratum, measure: Measure, tolerance: f64) -> bool {
        if drop_in(rates) > tolerance + ROUNDING {
            return true;
        }
        let is_never_netted = measure != Measure::Passed;
        if self.kind == FigureKind::Added {
            let violations = mean(rates.after.iter().map(|rate| 1.0 - rate));
            return is_never_netted && violations > Some(tolerance + ROUNDING);
        }
        let mut changes = rates.before.iter().zip(&rates.after);
        changes.any(|(before, after)| {
            let violates_anew =
                is_never_netted && tolerance == 0.0 && *before == 1.0 && *after < 1.0;
            violates_anew || before - after > 0.5 + ROUNDING
        })
    }
}

fn drop_in(rates: &Stratum) -> f64 {
    let rate = |cases: &[f64]| mean(cases.iter().copied()).unwrap_or(0.0);
    rate(&rates.before) - rate(&rates.after)
}
