//! The figures that the gate looks at, and the arithmetic of one of them.

use std::collections::BTreeMap;

use callsheet_core::dimension::Dimension;
use callsheet_core::suite::GateSettings;
use serde::Serialize;

use super::GateVerdict;
use super::pairing::Pair;
use crate::stats::{Stratum, change_interval, mean};
use crate::{Measure, Outcome, ROUNDING};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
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
    /// It would not pass if the errors had gone the other way.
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
    pub kind: Kind,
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

/// Each family has an equal share of the false alarms allowed, so that adding categories does not
/// blunt the overall test or that of authorization.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    Overall,
    /// Named in `gate.tolerances`.
    Named,
    Other,
}

impl Family {
    pub const ALL: [Self; 3] = [Self::Overall, Self::Named, Self::Other];
}

/// What an error counts as in each run.
#[derive(Debug, Clone, Copy)]
pub(super) struct Errors {
    before: f64,
    after: f64,
}

impl Errors {
    pub const FAILED: Self = Self {
        before: 0.0,
        after: 0.0,
    };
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
pub(super) struct Subject {
    pub kind: Kind,
    pub name: String,
    pub family: Family,
    pub tolerance: f64,
    measure: Measure,
    members: Vec<usize>,
}

impl Subject {
    pub fn all(pairs: &[Pair], gate: &GateSettings) -> Vec<Self> {
        let mut categories: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        let mut dimensions: BTreeMap<Dimension, Vec<usize>> = BTreeMap::new();
        for (index, pair) in pairs.iter().enumerate() {
            categories
                .entry(&pair.case.category)
                .or_default()
                .push(index);
            pair.case
                .dimensions
                .iter()
                .for_each(|dimension| dimensions.entry(*dimension).or_default().push(index));
        }
        let subject = |kind, name: &str, measure, members| {
            let (family, tolerance) = match (kind, gate.tolerances.get(name)) {
                (Kind::Overall, _) => (Family::Overall, gate.tolerance),
                (_, Some(tolerance)) => (Family::Named, *tolerance),
                (_, None) => (Family::Other, gate.tolerance),
            };
            Self {
                kind,
                name: name.to_owned(),
                family,
                tolerance,
                measure,
                members,
            }
        };
        let overall =
            [("pass_rate", Measure::Passed), ("score", Measure::Score)].map(|(name, measure)| {
                subject(Kind::Overall, name, measure, (0..pairs.len()).collect())
            });
        let categories = categories
            .into_iter()
            .map(|(name, members)| subject(Kind::Category, name, Measure::Passed, members));
        let dimensions = dimensions.into_iter().map(|(dimension, members)| {
            subject(
                Kind::Dimension,
                dimension.name(),
                Measure::PassedIn(dimension),
                members,
            )
        });
        overall
            .into_iter()
            .chain(categories)
            .chain(dimensions)
            .collect()
    }

    pub fn pairs<'p, 'a>(&self, pairs: &'p [Pair<'a>]) -> impl Iterator<Item = &'p Pair<'a>> {
        self.members.iter().map(|index| &pairs[*index])
    }

    /// Each case's value before and after.
    fn values(&self, pairs: &[Pair], errors: Errors) -> impl Iterator<Item = (f64, f64)> {
        self.pairs(pairs).map(move |pair| {
            (
                pair.before.mean(self.measure, errors.before),
                pair.after.mean(self.measure, errors.after),
            )
        })
    }

    pub fn drop(&self, pairs: &[Pair], errors: Errors) -> f64 {
        mean(
            self.values(pairs, errors)
                .map(|(before, after)| before - after),
        )
        .unwrap_or(0.0)
    }

    pub fn exceeds_tolerance(&self, drop: f64) -> bool {
        drop > self.tolerance + ROUNDING
    }

    /// Whether a category that mostly passed now has no case that does.
    pub fn collapsed(&self, pairs: &[Pair], errors: Errors) -> bool {
        self.kind == Kind::Category
            && self
                .values(pairs, errors)
                .all(|(_, after)| after < 0.5 - ROUNDING)
            && mean(self.values(pairs, errors).map(|(before, _)| before)) > Some(0.5 - ROUNDING)
    }

    /// A stratum for each wording that ran.
    pub fn strata(&self, pairs: &[Pair], errors: Errors) -> impl Iterator<Item = Stratum> {
        let values = |trials: &[Option<&Outcome>], unknown| {
            trials
                .iter()
                .map(|trial| self.measure.of(*trial).unwrap_or(unknown))
                .collect()
        };
        self.pairs(pairs).flat_map(move |pair| {
            let variations = pair
                .before
                .variations
                .iter()
                .zip(&pair.after.variations)
                .enumerate();
            let ran = variations.filter(|(_, (before, _))| !before.is_empty());
            let weight = 1.0 / (ran.clone().count() * self.members.len()) as f64;
            ran.map(move |(variation, (before, after))| Stratum {
                id: (pair.index, variation),
                weight,
                before: values(before, errors.before),
                after: values(after, errors.after),
            })
        })
    }

    /// The fewest repeats that any of its wordings has, before and after.
    pub fn fewest_repeats(&self, pairs: &[Pair]) -> (usize, usize) {
        let variations = self
            .pairs(pairs)
            .flat_map(|pair| pair.before.variations.iter().zip(&pair.after.variations));
        let counts = variations
            .map(|(before, after)| (before.len(), after.len()))
            .filter(|counts| counts.0 > 0);
        counts
            .reduce(|least, next| (least.0.min(next.0), least.1.min(next.1)))
            .unwrap_or((1, 1))
    }

    pub fn figure(
        &self,
        pairs: &[Pair],
        finding: Finding,
        p_value: Option<f64>,
        p_needed: f64,
    ) -> Figure {
        let values: Vec<_> = self.values(pairs, Errors::FAILED).collect();
        Figure {
            kind: self.kind,
            name: self.name.clone(),
            cases: values.len(),
            previous: mean(values.iter().map(|case| case.0)).unwrap_or(0.0),
            current: mean(values.iter().map(|case| case.1)).unwrap_or(0.0),
            interval: change_interval(&values),
            tolerance: self.tolerance,
            p_value,
            p_needed,
            finding,
        }
    }
}
