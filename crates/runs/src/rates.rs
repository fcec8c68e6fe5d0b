//! Rates as means over cases, so that more repeats or wordings give a case no more weight.

use callsheet_core::dimension::Dimension;
use callsheet_core::verdict::Status;
use serde::Serialize;

use super::{Outcome, Run};
use crate::stats::mean;

/// Sums of thirds must not miss a floor, or exceed a tolerance, of exactly that size.
pub(crate) const ROUNDING: f64 = 1e-9;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Rates {
    pub cases: usize,
    /// With errors counted as not passed.
    pub pass_rate: f64,
    /// With errors counted as passed.
    pub pass_rate_max: f64,
    pub score: f64,
}

impl Rates {
    /// `passed` is what counts as a pass: the whole trial, or one dimension.
    pub fn of<'a>(
        cases: impl Iterator<Item = &'a CaseTrials<'a>> + Clone,
        passed: Measure,
    ) -> Self {
        let over_cases = |measure, unknown| {
            mean(cases.clone().map(|case| case.mean(measure, unknown))).unwrap_or(0.0)
        };
        Self {
            cases: cases.clone().count(),
            pass_rate: over_cases(passed, 0.0),
            pass_rate_max: over_cases(passed, 1.0),
            score: over_cases(Measure::Score, 0.0),
        }
    }
}

/// What a trial is worth, from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Passed,
    Score,
    PassedIn(Dimension),
}

impl Measure {
    /// `None` for a trial that ended in an error or has not run.
    pub fn of(self, trial: Option<&Outcome>) -> Option<f64> {
        let trial = trial.filter(|trial| trial.status != Status::Error)?;
        let status = match self {
            Self::Score => return Some(trial.score),
            Self::Passed => trial.status,
            Self::PassedIn(dimension) => trial.status_in(dimension),
        };
        (status != Status::Error).then_some(f64::from(status == Status::Passed))
    }
}

/// The planned trials of one case.
#[derive(Debug, Clone)]
pub struct CaseTrials<'a> {
    /// By wording, then repeat. `None` has not run.
    pub variations: Vec<Vec<Option<&'a Outcome>>>,
    pilot: usize,
}

impl<'a> CaseTrials<'a> {
    pub fn all(&self) -> impl Iterator<Item = Option<&'a Outcome>> {
        self.variations.iter().flatten().copied()
    }

    /// For each wording that has trials, how many passed and of how many. After a pilot only as many count
    /// as every wording gets, since the rest were given for how the pilot went.
    pub(super) fn pass_counts(&self) -> impl Iterator<Item = (u32, u32)> {
        self.variations
            .iter()
            .filter(|trials| !trials.is_empty())
            .map(|trials| {
                let counted = if self.pilot > 0 {
                    &trials[..trials.len().min(self.pilot + 1)]
                } else {
                    trials
                };
                let passed = counted
                    .iter()
                    .flatten()
                    .filter(|trial| trial.status == Status::Passed);
                (passed.count() as u32, counted.len() as u32)
            })
    }

    /// The mean over wordings of the mean over repeats, with `unknown` for each error.
    pub fn mean(&self, measure: Measure, unknown: f64) -> f64 {
        let plain = |trials: &[Option<&Outcome>]| {
            mean(trials.iter().map(|t| measure.of(*t).unwrap_or(unknown)))
        };
        let of_variation = |trials: &Vec<Option<&Outcome>>| {
            // The pilot decides how many trials follow it. Together they weigh as one trial, however
            // many they are, or a case would be tried again because it failed, and its rate would rise.
            let (pilot, rest) = trials.split_at(self.pilot.min(trials.len()));
            match (plain(pilot), plain(rest)) {
                (Some(first), Some(rest)) => {
                    Some((first * pilot.len() as f64 + rest) / (pilot.len() + 1) as f64)
                }
                (first, rest) => first.or(rest),
            }
        };
        mean(self.variations.iter().filter_map(of_variation)).unwrap_or(unknown)
    }
}

impl Run {
    /// In the order of the manifest's cases.
    pub fn by_case(&self) -> Vec<CaseTrials<'_>> {
        let pilot = self.manifest.auto.map_or(0, |auto| auto.pilot as usize);
        let empty = |repeats: &[u32]| {
            repeats
                .iter()
                .map(|count| vec![None; *count as usize])
                .collect()
        };
        let mut cases: Vec<CaseTrials> = self
            .manifest
            .cases
            .iter()
            .map(|case| CaseTrials {
                variations: empty(&case.repeats),
                pilot,
            })
            .collect();
        for outcome in &self.outcomes {
            let key = outcome.key;
            let variation = cases
                .get_mut(key.case)
                .and_then(|case| case.variations.get_mut(key.variation as usize));
            if let Some(slot) = variation.and_then(|trials| trials.get_mut(key.repeat as usize)) {
                *slot = Some(outcome);
            }
        }
        cases
    }
}
