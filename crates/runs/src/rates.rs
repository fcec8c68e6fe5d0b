//! Rates as means over cases, so that more repeats or variations give a case no more weight.

use callsheet_core::dimension::Dimension;
use callsheet_core::verdict::Status;
use serde::Serialize;

use crate::stats::mean;
use crate::store::Run;
use crate::trial::Outcome;

/// The slack in comparing rates. A sum of thirds must not miss a floor, or exceed a tolerance,
/// of exactly that size.
pub(crate) const ROUNDING: f64 = 1e-9;

/// The pass rate and the score of some cases.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Rates {
    pub cases: usize,
    /// The pass rate with errors counted as not passed.
    pub pass_rate: f64,
    /// The pass rate with errors counted as passed.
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
    /// The score as it is stored and shown.
    Score,
    /// The score, which is not known while a check is undecided, but only bounded.
    SettledScore,
    PassedIn(Dimension),
}

impl Measure {
    /// `None` for a trial that has not run, or whose errors or undecided checks leave it open.
    pub fn of(self, trial: Option<&Outcome>) -> Option<f64> {
        let [least, most] = self.range(trial);
        (least == most).then_some(least)
    }

    /// The least that a trial could be worth if `unknown` is 0, and the most if it is 1.
    pub(crate) fn with_unknown(self, trial: Option<&Outcome>, unknown: f64) -> f64 {
        let [least, most] = self.range(trial);
        if unknown == 0.0 { least } else { most }
    }

    /// Whether two of these trials are known to be worth different amounts.
    pub(crate) fn varies_in(self, trials: &[Option<&Outcome>]) -> bool {
        let mut known = trials.iter().filter_map(|trial| self.of(*trial));
        let first = known.next();
        known.any(|value| Some(value) != first)
    }

    fn range(self, trial: Option<&Outcome>) -> [f64; 2] {
        const OPEN: [f64; 2] = [0.0, 1.0];
        let Some(trial) = trial else { return OPEN };
        if self == Self::SettledScore
            && let Some(checks) = trial.doubt.open_checks()
        {
            return checks.score_range;
        }
        let status = match self {
            Self::PassedIn(dimension) => trial.status_in(dimension),
            Self::Passed | Self::Score | Self::SettledScore => trial.status,
        };
        match (status, self) {
            (Status::Error, _) => OPEN,
            (_, Self::Score | Self::SettledScore) => [trial.score; 2],
            (Status::Passed, _) => [1.0; 2],
            (Status::Failed, _) => [0.0; 2],
        }
    }
}

/// The planned trials of one case.
#[derive(Debug, Clone)]
pub struct CaseTrials<'a> {
    /// The trials by variation, then repeat. `None` is one that has not run.
    pub variations: Vec<Vec<Option<&'a Outcome>>>,
    /// How many of each variation's first trials decided how many followed.
    pilot: usize,
    /// How many of each variation's last trials were added for how the run went.
    further: &'a [u32],
}

impl<'a> CaseTrials<'a> {
    /// The trials of all its variations.
    pub fn all(&self) -> impl Iterator<Item = Option<&'a Outcome>> {
        self.variations.iter().flatten().copied()
    }

    /// A variation's trials without the further ones. If those are fewer than `level`, further ones
    /// make up the number.
    pub(crate) fn first(&self, variation: usize, level: usize) -> &[Option<&'a Outcome>] {
        let trials = &self.variations[variation];
        let further = self.further.get(variation).copied().unwrap_or(0);
        let count = trials.len().saturating_sub(further as usize);
        &trials[..count.max(level).min(trials.len())]
    }

    /// For each variation that has trials, how many passed and of how many. After a pilot only as
    /// many count as every variation gets, since the rest were given for how the pilot went.
    pub(crate) fn pass_counts(&self) -> Vec<(u32, u32)> {
        let most_counted = if self.pilot > 0 {
            self.pilot + 1
        } else {
            usize::MAX
        };
        let mut counts = Vec::new();
        for variation in 0..self.variations.len() {
            let trials = self.first(variation, 0);
            if trials.is_empty() {
                continue;
            }
            let counted = &trials[..trials.len().min(most_counted)];
            counts.push((
                count_with(Status::Passed, counted) as u32,
                counted.len() as u32,
            ));
        }
        counts
    }

    /// The mean over variations of the mean over repeats, with `unknown` for each error. Further
    /// trials are left out: a case gets them because it failed, so they would raise its rate.
    pub fn mean(&self, measure: Measure, unknown: f64) -> f64 {
        self.mean_at_level(measure, unknown, 0)
    }

    /// Like [`Self::mean`], but with further trials up to `level` of each variation.
    pub(crate) fn mean_at_level(&self, measure: Measure, unknown: f64, level: usize) -> f64 {
        let variations = (0..self.variations.len()).map(|variation| self.first(variation, level));
        mean(variations.filter_map(|trials| self.variation_mean(trials, measure, unknown)))
            .unwrap_or(unknown)
    }

    /// The pilot decides how many trials follow it. Together those weigh as one trial, however many
    /// they are, or a case would be tried again because it failed, and its rate would rise.
    fn variation_mean(
        &self,
        trials: &[Option<&Outcome>],
        measure: Measure,
        unknown: f64,
    ) -> Option<f64> {
        let value = |trial: &Option<&Outcome>| measure.with_unknown(*trial, unknown);
        let (pilot, rest) = trials.split_at(self.pilot.min(trials.len()));
        match (mean(pilot.iter().map(value)), mean(rest.iter().map(value))) {
            (Some(of_pilot), Some(of_rest)) => {
                Some((of_pilot * pilot.len() as f64 + of_rest) / (pilot.len() + 1) as f64)
            }
            (of_pilot, of_rest) => of_pilot.or(of_rest),
        }
    }
}

impl Run {
    /// The planned trials of each case, in the order of the manifest's cases.
    pub fn by_case(&self) -> Vec<CaseTrials<'_>> {
        let pilot = self.manifest.auto.map_or(0, |auto| auto.pilot as usize);
        let mut cases = Vec::with_capacity(self.manifest.cases.len());
        for case in &self.manifest.cases {
            let not_run = case.repeats.iter().map(|count| vec![None; *count as usize]);
            cases.push(CaseTrials {
                variations: not_run.collect(),
                pilot,
                further: &case.further,
            });
        }
        for outcome in &self.outcomes {
            let key = outcome.key;
            if let Some(case) = cases.get_mut(key.case)
                && let Some(trials) = case.variations.get_mut(key.variation as usize)
                && let Some(slot) = trials.get_mut(key.repeat as usize)
            {
                *slot = Some(outcome);
            }
        }
        cases
    }
}

/// How many of these trials have ended with this status.
pub(crate) fn count_with(status: Status, trials: &[Option<&Outcome>]) -> usize {
    let ended = trials.iter().flatten();
    ended.filter(|trial| trial.status == status).count()
}
