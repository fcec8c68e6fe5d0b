//! Automatic repeating: which trials to run next.
//!
//! Running a case again because it failed would raise its rate. So a variation's repeats depend on the
//! baseline, on a pilot whose weight is fixed, or on the verdict for a whole figure.

use super::figure::{ErrorsCountAs, FigureDefinition, FigureKind, Finding};
use super::gate::{Analysis, REPEAT_LEVELS};
use super::pairing::{CaseScope, Incomparable, baseline_indexes, comparable};
use super::reasons::explain;
use super::verdict::GateVerdict;
use crate::manifest::{AutoRepeats, Manifest};
use crate::rates::{CaseTrials, Measure};
use crate::stats::mean;
use crate::store::Run;
use crate::trial::Outcome;

/// The repeats of a variation whose outcomes vary, and the default budget for each variation.
const VARIED_REPEATS: u32 = 5;

/// The trials of each variation that show whether it varies, where there is no baseline to ask.
const PILOT: u32 = 2;

/// An overall drop above this share of its tolerance is too close to call on one trial a variation.
const CLOSE_CALL: f64 = 2.0 / 3.0;

/// Why a run with automatic repeats cannot be planned.
#[derive(Debug, thiserror::Error)]
pub enum PlanError {
    #[error(
        "a budget of {budget} trials is too small: --repeats auto needs at least {needed} for these cases"
    )]
    Budget { budget: u64, needed: u64 },
    #[error(transparent)]
    Incomparable(#[from] Incomparable),
}

/// Plans the first round in `manifest`. `budget` is the most trials for the whole run.
pub fn start(
    manifest: &mut Manifest,
    baseline: Option<(&Run, CaseScope)>,
    budget: Option<u64>,
) -> Result<(), PlanError> {
    let pilot = if baseline.is_some() { 0 } else { PILOT };
    for case in &mut manifest.cases {
        case.repeats.fill(pilot + 1);
    }
    let needed = manifest.planned();
    let budget = budget.unwrap_or(needed / u64::from(pilot + 1) * u64::from(VARIED_REPEATS));
    if budget < needed {
        return Err(PlanError::Budget { budget, needed });
    }
    manifest.auto = Some(AutoRepeats { budget, pilot });
    if let Some((baseline, scope)) = baseline {
        comparable(&baseline.manifest, manifest, scope)?;
        let indexes = baseline_indexes(&baseline.manifest, manifest);
        let earlier = baseline.by_case();
        let mut varied = Vec::new();
        for (case, index) in indexes.into_iter().enumerate() {
            if let Some(index) = index {
                varied.extend(varied_variations(case, &earlier[index], usize::MAX));
            }
        }
        repeat_varied(manifest, varied, budget);
    }
    Ok(())
}

/// The manifest with another round planned, once all that `run` plans has been tried. Returns
/// `None` when the run is done.
pub fn next_round(
    run: &Run,
    baseline: Option<(&Run, CaseScope)>,
) -> Result<Option<Manifest>, Incomparable> {
    let Some(auto) = run.manifest.auto else {
        return Ok(None);
    };
    let mut manifest = run.manifest.clone();
    if auto.pilot > 0 {
        let mut varied = Vec::new();
        for (case, trials) in run.by_case().iter().enumerate() {
            varied.extend(varied_variations(case, trials, auto.pilot as usize));
        }
        repeat_varied(&mut manifest, varied, auto.budget);
    } else if let Some((baseline, scope)) = baseline {
        let analysis = Analysis::new(baseline, run, scope)?;
        repeat_unsettled(&mut manifest, &analysis, auto.budget);
    }
    Ok((manifest.planned() > run.manifest.planned()).then_some(manifest))
}

/// A variation that has both passed and failed.
struct VariedVariation {
    case: usize,
    variation: usize,
    variance: f64,
}

/// The variations of a case whose first `most_trials` did not all end alike.
fn varied_variations(case: usize, trials: &CaseTrials, most_trials: usize) -> Vec<VariedVariation> {
    let mut varied = Vec::new();
    for (variation, trials) in trials.variations.iter().enumerate() {
        let variance = variance(&trials[..trials.len().min(most_trials)]);
        if variance > 0.0 {
            varied.push(VariedVariation {
                case,
                variation,
                variance,
            });
        }
    }
    varied
}

fn variance(trials: &[Option<&Outcome>]) -> f64 {
    let passes = trials.iter().filter_map(|trial| Measure::Passed.of(*trial));
    mean(passes).map_or(0.0, |rate| rate * (1.0 - rate))
}

/// Plans more repeats as far as the budget goes, for the most variable first.
fn repeat_varied(manifest: &mut Manifest, mut varied: Vec<VariedVariation>, budget: u64) {
    varied.sort_by(|left, right| right.variance.total_cmp(&left.variance));
    let mut budget_left = budget.saturating_sub(manifest.planned());
    for VariedVariation {
        case, variation, ..
    } in varied
    {
        let Some(repeats) = manifest.cases[case].repeats.get_mut(variation) else {
            continue;
        };
        let added = VARIED_REPEATS.saturating_sub(*repeats);
        if u64::from(added) > budget_left {
            break;
        }
        *repeats += added;
        budget_left -= u64::from(added);
    }
}

/// Brings each figure that more trials could settle to its next level.
fn repeat_unsettled(manifest: &mut Manifest, analysis: &Analysis, budget: u64) {
    let figures = analysis.figures();
    let (_, errors_in_run) = analysis.errors();
    let (verdict, _) = explain(analysis, &figures);
    // No number of repeats clears up an error. Resuming does, and carries on from here.
    if errors_in_run > 0 || verdict == GateVerdict::Regressed {
        return;
    }
    let mut budget_left = budget.saturating_sub(manifest.planned());
    for (definition, figure) in analysis.definitions.iter().zip(&figures) {
        let (_, repeats_now) = definition.fewest_repeats(&analysis.pairs);
        // Only a drop that is there however the undecided checks go is worth more trials.
        let sure_drop = definition.drop(&analysis.pairs, ErrorsCountAs::SMALLEST_DROP);
        let is_close_call = figure.kind == FigureKind::Overall
            && repeats_now == 1
            && definition.exceeds_tolerance(sure_drop / CLOSE_CALL);
        if !is_close_call && figure.finding < Finding::Unsettled {
            continue;
        }
        let cases: Vec<usize> = definition
            .pairs(&analysis.pairs)
            .map(|pair| pair.index)
            .collect();
        let cost = |level: u32| trials_to_reach(level, manifest, &cases);
        let mut affordable = REPEAT_LEVELS.to_vec();
        affordable.retain(|level| *level as usize > repeats_now && cost(*level) <= budget_left);
        let (Some(&next), Some(&last)) = (affordable.first(), affordable.last()) else {
            continue;
        };
        let could_regress =
            || analysis.projected_p(definition, None, last as usize) <= figure.p_needed;
        if could_pass(analysis, definition, last as usize) || could_regress() {
            budget_left -= cost(next);
            for case in cases {
                for repeats in &mut manifest.cases[case].repeats {
                    *repeats = next.max(*repeats);
                }
            }
        }
    }
}

/// How many more trials would bring every variation of these cases to `level` repeats.
fn trials_to_reach(level: u32, manifest: &Manifest, cases: &[usize]) -> u64 {
    let repeats = cases.iter().flat_map(|case| &manifest.cases[*case].repeats);
    repeats
        .map(|repeats| u64::from(level.saturating_sub(*repeats)))
        .sum()
}

/// Whether the drop would be within tolerance if each further trial went as well as its
/// variation ever has. An agent that repeats itself exactly gives no such hope.
fn could_pass(analysis: &Analysis, definition: &FigureDefinition, repeats: usize) -> bool {
    let mut drop = 0.0;
    let mut may_vary = false;
    for stratum in definition.strata(&analysis.pairs, ErrorsCountAs::SMALLEST_DROP) {
        let (before, after) = (&stratum.before, &stratum.after);
        let best = before.iter().chain(after).copied().reduce(f64::max);
        let further = std::iter::repeat_n(best.unwrap_or(0.0), repeats.saturating_sub(after.len()));
        if let Some(mean_before) = mean(before.iter().copied())
            && let Some(mean_after) = mean(after.iter().copied().chain(further))
        {
            drop += stratum.weight * (mean_before - mean_after);
        }
        may_vary |= after.len() == 1 || after.iter().any(|value| *value != after[0]);
    }
    may_vary && !definition.exceeds_tolerance(drop)
}
