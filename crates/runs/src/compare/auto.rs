//! Automatic repeating: which trials to run first, and which next.
//!
//! Running a case again because it failed would raise its rate. So the trials that count in a rate
//! depend only on the suite, on the baseline, or on a pilot whose weight is fixed.

use super::further::plan_further_trials;
use super::gate::Analysis;
use super::levels::FULL_REPEATS;
use super::pairing::{CaseScope, Incomparable};
use crate::manifest::{AutoRepeats, Manifest};
use crate::rates::{CaseTrials, Measure};
use crate::stats::mean;
use crate::store::Run;
use crate::trial::Outcome;

/// The trials of each variation that show whether it varies, where there is no baseline to ask.
const PILOT: u32 = 2;

/// Against a baseline, the default budget has a trial for each variation beyond its full repeats, and
/// this many more. Those are for suspects, and are enough for two in even the smallest suite.
const SPARE_TRIALS: u64 = 40;

/// The budget of a run with automatic repeats does not cover its first round.
#[derive(Debug, thiserror::Error)]
#[error(
    "a budget of {budget} trials is too small: --repeats auto needs at least {needed} for these cases"
)]
pub struct BudgetTooSmall {
    budget: u64,
    needed: u64,
}

/// Plans the first round in `manifest`, whose repeats are so far the fewest that each case should have.
/// `budget` is the most trials for the whole run.
pub fn start(
    manifest: &mut Manifest,
    baseline: Option<&Run>,
    budget: Option<u64>,
) -> Result<(), BudgetTooSmall> {
    let pilot = if baseline.is_some() { 0 } else { PILOT };
    let mut wishes = Vec::new();
    let mut default_budget = 0;
    for (case, entry) in manifest.cases.iter_mut().enumerate() {
        for (variation, repeats) in entry.repeats.iter_mut().enumerate() {
            default_budget += u64::from(FULL_REPEATS.max(*repeats));
            if *repeats > 1 {
                wishes.push(Wish::for_guard(case, variation, *repeats));
            }
            *repeats = pilot + 1;
        }
    }
    let needed = manifest.planned();
    if let Some(baseline) = baseline {
        default_budget += needed + SPARE_TRIALS;
        wishes.extend(wishes_from_baseline(baseline, manifest));
    }
    let budget = budget.unwrap_or(default_budget);
    if budget < needed {
        return Err(BudgetTooSmall { budget, needed });
    }
    manifest.auto = Some(AutoRepeats { budget, pilot });
    grant(wishes, manifest, budget);
    Ok(())
}

/// The manifest with another round planned, once all that `run` plans has been tried. Returns
/// `None` when the run is done. Against a baseline, a run with fixed repeats may get one too.
pub fn next_round(
    run: &Run,
    baseline: Option<(&Run, CaseScope)>,
) -> Result<Option<Manifest>, Incomparable> {
    let mut manifest;
    if let Some(auto) = run.manifest.auto.filter(|auto| auto.pilot > 0) {
        manifest = run.manifest.clone();
        let mut wishes = Vec::new();
        for (case, trials) in run.by_case().iter().enumerate() {
            wishes.extend(wishes_for_varied(case, trials, auto.pilot as usize));
        }
        grant(wishes, &mut manifest, auto.budget);
    } else if let Some((baseline, scope)) = baseline {
        manifest = run.manifest.clone();
        plan_further_trials(&mut manifest, &Analysis::new(baseline, run, scope)?);
    } else {
        return Ok(None);
    }
    Ok((manifest.planned() > run.manifest.planned()).then_some(manifest))
}

/// More repeats for one variation, if the budget allows.
struct Wish {
    case: usize,
    variation: usize,
    repeats: u32,
    /// The highest is granted first. For a variation that varies, it is the variance.
    priority: f64,
}

impl Wish {
    fn for_guard(case: usize, variation: usize, repeats: u32) -> Self {
        Self {
            case,
            variation,
            repeats,
            priority: f64::INFINITY,
        }
    }
}

/// Full repeats for what varied in the baseline, or failed critically there.
fn wishes_from_baseline(baseline: &Run, manifest: &Manifest) -> Vec<Wish> {
    let indexes = manifest.case_indexes();
    let mut wishes = Vec::new();
    for (earlier, trials) in baseline.manifest.cases.iter().zip(baseline.by_case()) {
        let Some(&case) = indexes.get(&earlier.id) else {
            continue;
        };
        wishes.extend(wishes_for_varied(case, &trials, usize::MAX));
        if trials.all().flatten().any(|trial| trial.critical) {
            for variation in 0..trials.variations.len() {
                wishes.push(Wish::for_guard(case, variation, FULL_REPEATS));
            }
        }
    }
    wishes
}

/// Full repeats for the variations of a case whose first `most_trials` did not all end alike.
fn wishes_for_varied(case: usize, trials: &CaseTrials, most_trials: usize) -> Vec<Wish> {
    let mut wishes = Vec::new();
    for (variation, trials) in trials.variations.iter().enumerate() {
        let variance = variance(&trials[..trials.len().min(most_trials)]);
        if variance > 0.0 {
            wishes.push(Wish {
                case,
                variation,
                repeats: FULL_REPEATS,
                priority: variance,
            });
        }
    }
    wishes
}

fn variance(trials: &[Option<&Outcome>]) -> f64 {
    let passes = trials.iter().filter_map(|trial| Measure::Passed.of(*trial));
    mean(passes).map_or(0.0, |rate| rate * (1.0 - rate))
}

/// Plans the wishes' repeats as far as the budget goes.
fn grant(mut wishes: Vec<Wish>, manifest: &mut Manifest, budget: u64) {
    wishes.sort_by(|left, right| right.priority.total_cmp(&left.priority));
    let mut budget_left = budget.saturating_sub(manifest.planned());
    for wish in wishes {
        let Some(repeats) = manifest.cases[wish.case].repeats.get_mut(wish.variation) else {
            continue;
        };
        let added = wish.repeats.saturating_sub(*repeats);
        if u64::from(added) > budget_left {
            break;
        }
        *repeats += added;
        budget_left -= u64::from(added);
    }
}
