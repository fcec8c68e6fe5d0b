//! The figures that the gate looks at, and the arithmetic of one of them.

use std::collections::BTreeMap;

use callsheet_core::dimension::Dimension;
use callsheet_core::suite::GateSettings;
use serde::Serialize;

use super::pairing::CasePair;
use super::verdict::GateVerdict;
use crate::rates::{Measure, ROUNDING};
use crate::stats::{Stratum, change_interval, mean};
use crate::trial::Outcome;

/// Which cases a figure is about: all, those of a category, or those that a dimension applies to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FigureKind {
    Overall,
    Category,
    Dimension,
}

/// What the gate makes of one figure, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    NoDrop,
    WithinTolerance,
    /// Beyond tolerance, but chance could explain it, and the figure does not hold up a release.
    WithinChance,
    /// It would not pass if the errors or the undecided checks had gone the other way.
    HiddenByErrors,
    /// Beyond tolerance, in a figure that holds up a release, but chance could explain it.
    Unsettled,
    /// A whole category went from passing to failing, but chance could explain it.
    Collapsed,
    Regressed,
}

impl Finding {
    pub fn verdict(self) -> GateVerdict {
        match self {
            Self::NoDrop | Self::WithinTolerance | Self::WithinChance => GateVerdict::Pass,
            Self::HiddenByErrors | Self::Unsettled | Self::Collapsed => GateVerdict::Inconclusive,
            Self::Regressed => GateVerdict::Regressed,
        }
    }
}

/// One figure in both runs, over the cases compared. Errors count as not passed.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Figure {
    pub kind: FigureKind,
    pub name: String,
    pub cases: usize,
    pub previous: f64,
    pub current: f64,
    /// The 95% interval of the change, clustered by case.
    pub interval: Option<[f64; 2]>,
    pub tolerance: f64,
    /// How often chance alone gives such a drop. Only for a drop beyond tolerance.
    pub p_value: Option<f64>,
    /// The p-value at or below which the drop is a regression.
    pub p_needed: f64,
    pub finding: Finding,
}

/// Each group of figures has an equal share of the false alarms allowed, so that adding
/// categories does not blunt the overall test or that of authorization.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::VariantArray)]
pub(super) enum TestGroup {
    Overall,
    /// The figures that are named in `gate.tolerances`.
    Named,
    Other,
}

/// What an error or an undecided check counts as in each run: 0 for failed, and 1 for passed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct ErrorsCountAs {
    before: f64,
    after: f64,
}

impl ErrorsCountAs {
    pub const SMALLEST_DROP: Self = Self {
        before: 0.0,
        after: 1.0,
    };
    pub const LARGEST_DROP: Self = Self {
        before: 1.0,
        after: 0.0,
    };
}

/// The definition of a figure: a measure over some of the pairs.
pub(super) struct FigureDefinition {
    pub kind: FigureKind,
    pub name: String,
    pub group: TestGroup,
    pub tolerance: f64,
    measure: Measure,
    /// The indexes of the pairs that it is about.
    members: Vec<usize>,
}

impl FigureDefinition {
    /// The overall pass rate and score, then each category, then each dimension.
    pub fn all(pairs: &[CasePair], gate: &GateSettings) -> Vec<Self> {
        let mut categories: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        let mut dimensions: BTreeMap<Dimension, Vec<usize>> = BTreeMap::new();
        for (index, CasePair { case, .. }) in pairs.iter().enumerate() {
            categories.entry(&case.category).or_default().push(index);
            for dimension in &case.dimensions {
                dimensions.entry(*dimension).or_default().push(index);
            }
        }
        let mut all = Vec::new();
        for (name, measure) in [
            ("pass_rate", Measure::Passed),
            ("score", Measure::SettledScore),
        ] {
            let members = (0..pairs.len()).collect();
            all.push(Self::new(FigureKind::Overall, name, measure, members, gate));
        }
        for (name, members) in categories {
            all.push(Self::new(
                FigureKind::Category,
                name,
                Measure::Passed,
                members,
                gate,
            ));
        }
        for (dimension, members) in dimensions {
            let measure = Measure::PassedIn(dimension);
            all.push(Self::new(
                FigureKind::Dimension,
                dimension.name(),
                measure,
                members,
                gate,
            ));
        }
        all
    }

    fn new(
        kind: FigureKind,
        name: &str,
        measure: Measure,
        members: Vec<usize>,
        gate: &GateSettings,
    ) -> Self {
        let (group, tolerance) = match (kind, gate.tolerances.get(name)) {
            (FigureKind::Overall, _) => (TestGroup::Overall, gate.tolerance),
            (_, Some(tolerance)) => (TestGroup::Named, *tolerance),
            (_, None) => (TestGroup::Other, gate.tolerance),
        };
        Self {
            kind,
            name: name.to_owned(),
            group,
            tolerance,
            measure,
            members,
        }
    }

    /// Those of all the pairs that this figure is about.
    pub fn pairs<'p, 'a>(
        &self,
        pairs: &'p [CasePair<'a>],
    ) -> impl Iterator<Item = &'p CasePair<'a>> {
        self.members.iter().map(|index| &pairs[*index])
    }

    /// Each case's value before and after.
    fn values(
        &self,
        pairs: &[CasePair],
        errors: ErrorsCountAs,
    ) -> impl Iterator<Item = (f64, f64)> {
        self.pairs(pairs).map(move |pair| {
            (
                pair.before.mean(self.measure, errors.before),
                pair.after.mean(self.measure, errors.after),
            )
        })
    }

    /// Whether an undecided check, in either run, leaves the value of one of its trials open.
    pub fn has_undecided_checks(&self, pairs: &[CasePair]) -> bool {
        let is_open = |trial: &Outcome| {
            trial.doubt.open_checks().is_some() && self.measure.of(Some(trial)).is_none()
        };
        self.pairs(pairs).any(|pair| {
            pair.before
                .all()
                .chain(pair.after.all())
                .flatten()
                .any(is_open)
        })
    }

    /// How far the figure fell. It is negative if it rose.
    pub fn drop(&self, pairs: &[CasePair], errors: ErrorsCountAs) -> f64 {
        let values = self.values(pairs, errors);
        mean(values.map(|(before, after)| before - after)).unwrap_or(0.0)
    }

    pub fn exceeds_tolerance(&self, drop: f64) -> bool {
        drop > self.tolerance + ROUNDING
    }

    /// Whether a category that mostly passed now has no case that does.
    pub fn collapsed(&self, pairs: &[CasePair], errors: ErrorsCountAs) -> bool {
        self.kind == FigureKind::Category
            && self
                .values(pairs, errors)
                .all(|(_, after)| after < 0.5 - ROUNDING)
            && mean(self.values(pairs, errors).map(|(before, _)| before)) > Some(0.5 - ROUNDING)
    }

    /// A stratum for each variation that ran.
    pub fn strata(&self, pairs: &[CasePair], errors: ErrorsCountAs) -> Vec<Stratum> {
        let mut strata = Vec::new();
        for pair in self.pairs(pairs) {
            let variations = pair.before.variations.iter().zip(&pair.after.variations);
            let ran = variations
                .enumerate()
                .filter(|(_, (before, _))| !before.is_empty());
            let weight = 1.0 / (ran.clone().count() * self.members.len()) as f64;
            for (variation, (before, after)) in ran {
                strata.push(Stratum {
                    id: (pair.index, variation),
                    weight,
                    before: self.trial_values(before, errors.before),
                    after: self.trial_values(after, errors.after),
                });
            }
        }
        strata
    }

    fn trial_values(&self, trials: &[Option<&Outcome>], unknown: f64) -> Vec<f64> {
        trials
            .iter()
            .map(|trial| self.measure.with_unknown(*trial, unknown))
            .collect()
    }

    /// The fewest repeats that any of its variations has, before and after.
    pub fn fewest_repeats(&self, pairs: &[CasePair]) -> (usize, usize) {
        let mut fewest = None;
        for pair in self.pairs(pairs) {
            for (before, after) in pair.before.variations.iter().zip(&pair.after.variations) {
                if !before.is_empty() {
                    let (fewest_before, fewest_after) = fewest.unwrap_or((usize::MAX, usize::MAX));
                    fewest = Some((
                        before.len().min(fewest_before),
                        after.len().min(fewest_after),
                    ));
                }
            }
        }
        fewest.unwrap_or((1, 1))
    }

    /// The figure as it is reported, with what the gate decided about it.
    pub fn figure(
        &self,
        pairs: &[CasePair],
        finding: Finding,
        p_value: Option<f64>,
        p_needed: f64,
    ) -> Figure {
        let shown = match self.measure {
            Measure::SettledScore => Measure::Score,
            measure => measure,
        };
        let values: Vec<_> = self
            .pairs(pairs)
            .map(|pair| (pair.before.mean(shown, 0.0), pair.after.mean(shown, 0.0)))
            .collect();
        Figure {
            kind: self.kind,
            name: self.name.clone(),
            cases: values.len(),
            previous: mean(values.iter().map(|(before, _)| *before)).unwrap_or(0.0),
            current: mean(values.iter().map(|(_, after)| *after)).unwrap_or(0.0),
            interval: change_interval(&values),
            tolerance: self.tolerance,
            p_value,
            p_needed,
            finding,
        }
    }
}
