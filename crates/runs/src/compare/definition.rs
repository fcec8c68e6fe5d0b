//! The figures that the gate looks at, and the arithmetic of one of them.

use std::collections::BTreeMap;

use callsheet_core::dimension::Dimension;

use super::errors::ErrorsCountAs;
use super::false_alarms;
use super::figure::{Figure, FigureKind, Finding};
use super::levels::REPEAT_LEVELS;
use super::pairing::{CasePair, fewest_repeats};
use crate::manifest::Manifest;
use crate::rates::{Measure, ROUNDING};
use crate::stats::{Stratum, change_interval, mean};
use crate::trial::Outcome;

/// Each group of figures has its own share of the false alarms allowed, so that adding
/// categories does not blunt the overall test or that of authorization.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::VariantArray)]
pub(super) enum TestGroup {
    Overall,
    /// The figures that are named in `gate.tolerances`.
    Named,
    Other,
}

impl TestGroup {
    /// How often the group's figures together may raise a false alarm.
    pub fn false_alarms(self) -> f64 {
        match self {
            Self::Overall => false_alarms::OVERALL,
            Self::Named => false_alarms::NAMED,
            Self::Other => false_alarms::OTHER,
        }
    }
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
    /// The trials of each variation that automatic repeating has brought all its cases to, or 0.
    level: usize,
}

impl FigureDefinition {
    /// The overall pass rate and score, then each category, then each dimension.
    pub fn all(pairs: &[CasePair], run: &Manifest) -> Vec<Self> {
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
            all.push(Self::new(FigureKind::Overall, name, measure, members, run));
        }
        for (name, members) in categories {
            all.push(Self::new(
                FigureKind::Category,
                name,
                Measure::Passed,
                members,
                run,
            ));
        }
        for (dimension, members) in dimensions {
            let measure = Measure::PassedIn(dimension);
            all.push(Self::new(
                FigureKind::Dimension,
                dimension.name(),
                measure,
                members,
                run,
            ));
        }
        if run.auto.is_some() {
            for definition in &mut all {
                let (_, fewest) = fewest_repeats(definition.pairs(pairs), usize::MAX);
                let mut levels = REPEAT_LEVELS.into_iter().map(|level| level as usize);
                definition.level = levels.rfind(|level| *level <= fewest).unwrap_or(0);
            }
        }
        all
    }

    fn new(
        kind: FigureKind,
        name: &str,
        measure: Measure,
        members: Vec<usize>,
        run: &Manifest,
    ) -> Self {
        let gate = &run.gate;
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
            level: 0,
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
                pair.after
                    .mean_at_level(self.measure, errors.after, self.level),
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
            let weight = 1.0 / (pair.variations(0).count() * self.members.len()) as f64;
            for variation in pair.variations(self.level) {
                strata.push(Stratum {
                    id: (pair.index, variation.index),
                    weight,
                    before: self.trial_values(variation.before, errors.before),
                    after: self.trial_values(variation.after, errors.after),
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
        fewest_repeats(self.pairs(pairs), self.level)
    }

    /// Whether the baseline shows chance at work: some variation's trials did not all end alike.
    pub fn varies_in_baseline(&self, pairs: &[CasePair]) -> bool {
        let mut variations = self.pairs(pairs).flat_map(|pair| pair.variations(0));
        variations.any(|variation| self.measure.varies_in(variation.before))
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
        let current = mean(values.iter().map(|(_, after)| *after)).unwrap_or(0.0);
        let mut with_further_trials = None;
        if self.level > 1 {
            let cases = self.pairs(pairs);
            with_further_trials =
                mean(cases.map(|pair| pair.after.mean_at_level(shown, 0.0, self.level)));
        }
        Figure {
            kind: self.kind,
            name: self.name.clone(),
            cases: values.len(),
            previous: mean(values.iter().map(|(before, _)| *before)).unwrap_or(0.0),
            current,
            with_further_trials: with_further_trials.filter(|rate| *rate != current),
            interval: change_interval(&values),
            tolerance: self.tolerance,
            p_value,
            p_needed,
            finding,
        }
    }
}
