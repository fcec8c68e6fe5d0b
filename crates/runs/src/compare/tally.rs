//! The counts of passes that the test of single cases works with.

use super::errors::ErrorsCountAs;
use super::levels::SUSPECT_LEVELS;
use super::pairing::{CasePair, VariationPair};
use crate::rates::Measure;
use crate::stats::BrokenPattern;
use crate::trial::Outcome;

/// How seldom a variation passes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Passes {
    Never,
    /// In less than a fifth of its trials.
    Rarely,
    /// In less than half of them.
    Seldom,
}

impl Passes {
    /// The most passes that this allows in some trials.
    pub fn most_in(self, trials: usize) -> usize {
        match self {
            Self::Never => 0,
            Self::Rarely => trials.saturating_sub(1) / 5,
            Self::Seldom => trials.saturating_sub(1) / 2,
        }
    }
}

/// How many of some trials passed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub struct Count {
    pub passed: usize,
    pub trials: usize,
}

impl Count {
    fn of(trials: &[Option<&Outcome>], measure: Measure, unknown: f64) -> Self {
        let passed = trials
            .iter()
            .filter(|trial| measure.with_unknown(**trial, unknown) == 1.0);
        Self {
            passed: passed.count(),
            trials: trials.len(),
        }
    }

    pub(super) fn all_passed(self) -> bool {
        self.passed == self.trials
    }
}

/// A way in which a variation can have got worse.
#[derive(Debug, Clone, Copy)]
pub(super) struct Fall {
    /// The baseline had at most one failure in this many trials.
    trials_a_failure: usize,
    pub now: Passes,
}

impl Fall {
    pub const TO_NEVER: Self = Self::from_steady(Passes::Never);
    pub const TO_RARELY: Self = Self::from_steady(Passes::Rarely);
    pub const TO_SELDOM: Self = Self::from_steady(Passes::Seldom);
    /// At five repeats, one unlucky trial in the baseline must not cost a case all its protection.
    pub const FROM_MOSTLY_TO_NEVER: Self = Self {
        trials_a_failure: 5,
        now: Passes::Never,
    };

    const fn from_steady(now: Passes) -> Self {
        Self {
            trials_a_failure: 10,
            now,
        }
    }

    pub fn most_failures_before(self, trials: usize) -> usize {
        trials / self.trials_a_failure
    }

    pub fn is_from(self, before: Count, now: Count) -> bool {
        before.trials - before.passed <= self.most_failures_before(before.trials)
            && now.passed <= self.now.most_in(now.trials)
    }
}

/// One variation that did not pass every trial of both runs.
pub(super) struct Tally {
    /// Its case's place in the later run's manifest.
    pub case: usize,
    pub variation: usize,
    pub before: Count,
    /// Of all the later run's trials.
    pub now: Count,
    /// Of the later run's trials before any further ones.
    pub first_round: Count,
    /// Of as many as each of the [`SUSPECT_LEVELS`], if it has had them.
    pub at_levels: [Option<Count>; SUSPECT_LEVELS.len()],
    /// The trials that it would have had in the baseline, had it been steady there.
    pub trials_if_steady: usize,
    /// Whether its trials before any further ones were not all alike, so that it could have looked broken.
    pub is_candidate: bool,
    pub varies_in_baseline: bool,
}

/// The trials that every variation has in each run, where automatic repeats gave some more for how
/// their other trials went.
#[derive(Clone, Copy)]
pub(super) struct CommonRepeats {
    pub before: Option<usize>,
    pub after: Option<usize>,
}

impl Tally {
    /// `variation` has all the later run's trials. Returns `None` if every trial is known to have passed.
    pub fn of(
        pair: &CasePair,
        variation: &VariationPair,
        measure: Measure,
        errors: ErrorsCountAs,
        common: CommonRepeats,
    ) -> Option<Self> {
        let VariationPair { before, after, .. } = *variation;
        let mut all = before.iter().chain(after);
        if all.all(|trial| measure.of(*trial) == Some(1.0)) {
            return None;
        }
        let first_round = pair.after.first(variation.index, 0);
        let count_first =
            |trials: usize| Some(Count::of(after.get(..trials)?, measure, errors.after));
        let trials_if_steady = common.before.unwrap_or(before.len());

        let count_before = Count::of(before, measure, errors.before);
        let count_first_round = Count::of(first_round, measure, errors.after);

        // More candidates make chance a likelier cause. So an open trial makes one when a regression
        // is to be shown, and when one is to be ruled out only if it makes a fall too.
        let open_trials_count =
            errors == ErrorsCountAs::SMALLEST_DROP || is_any_fall(count_before, count_first_round);
        let could_be = |value: f64| {
            let mut trials = before.iter().chain(first_round);
            trials.any(|trial| {
                measure
                    .of(*trial)
                    .map_or(open_trials_count, |known| known == value)
            })
        };
        let is_candidate = could_be(0.0)
            && (could_be(1.0) || BrokenPattern::counts_those_that_never_pass(trials_if_steady));
        Some(Self {
            case: pair.index,
            variation: variation.index,
            before: count_before,
            now: Count::of(after, measure, errors.after),
            first_round: count_first(common.after.unwrap_or(first_round.len()))?,
            at_levels: SUSPECT_LEVELS.map(count_first),
            trials_if_steady,
            is_candidate,
            varies_in_baseline: measure.varies_in(before),
        })
    }

    pub fn has(&self, fall: Fall) -> bool {
        fall.is_from(self.before, self.now)
    }

    pub fn has_fallen(&self) -> bool {
        is_any_fall(self.before, self.now)
    }
}

/// Whether the counts show any of the kinds of fall. These two kinds take in the others.
fn is_any_fall(before: Count, now: Count) -> bool {
    Fall::TO_SELDOM.is_from(before, now) || Fall::FROM_MOSTLY_TO_NEVER.is_from(before, now)
}
