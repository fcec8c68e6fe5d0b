//! `--repeats auto`: which trials to run next.
//!
//! Running a case again because it failed would raise its rate. So a wording's repeats depend on the
//! baseline, on a pilot whose weight is fixed, or on the verdict for a whole figure.

use super::figure::{Errors, Figure, Finding, Kind, Subject};
use super::gate::Analysis;
use super::pairing::{CaseScope, Incomparable, comparable, places};
use super::{GateVerdict, reasons};
use crate::stats::mean;
use crate::{AutoRepeats, Manifest, Measure, Outcome, Run};

/// The repeats that all of a figure's wordings are brought to, in turn. The gate allows for a look at each.
pub(super) const LEVELS: [u32; 4] = [1, 2, 5, 10];

/// The repeats of a wording whose outcomes vary, and the default budget for each wording.
const VARIED: u32 = 5;

/// The trials of each wording that show whether it varies, where there is no baseline to ask.
const PILOT: u32 = 2;

/// An overall drop above this share of its tolerance is too close to call on one trial a wording.
const CLOSE_CALL: f64 = 2.0 / 3.0;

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
    manifest
        .cases
        .iter_mut()
        .for_each(|case| case.repeats.fill(pilot + 1));
    let needed = manifest.planned();
    let budget = budget.unwrap_or(needed / u64::from(pilot + 1) * u64::from(VARIED));
    if budget < needed {
        return Err(PlanError::Budget { budget, needed });
    }
    manifest.auto = Some(AutoRepeats { budget, pilot });
    if let Some((baseline, scope)) = baseline {
        comparable(&baseline.manifest, manifest, scope)?;
        let places = places(&baseline.manifest, manifest);
        let earlier = baseline.by_case();
        let known = places
            .iter()
            .enumerate()
            .filter_map(|(case, place)| Some((case, &earlier[(*place)?])));
        let variations = known.flat_map(|(case, trials)| {
            trials
                .variations
                .iter()
                .enumerate()
                .map(move |(variation, trials)| (case, variation, variance(trials)))
        });
        repeat_varied(manifest, variations.collect(), budget);
    }
    Ok(())
}

/// The manifest with another round planned, once all that `run` plans has been tried. `None` when it is done.
pub fn next_round(
    run: &Run,
    baseline: Option<(&Run, CaseScope)>,
) -> Result<Option<Manifest>, Incomparable> {
    let Some(auto) = run.manifest.auto else {
        return Ok(None);
    };
    let mut manifest = run.manifest.clone();
    if auto.pilot > 0 {
        let cases = run.by_case();
        let variations = cases.iter().enumerate().flat_map(|(case, trials)| {
            let pilots = trials
                .variations
                .iter()
                .map(|trials| &trials[..trials.len().min(auto.pilot as usize)]);
            pilots
                .enumerate()
                .map(move |(variation, pilot)| (case, variation, variance(pilot)))
        });
        repeat_varied(&mut manifest, variations.collect(), auto.budget);
    } else if let Some((baseline, scope)) = baseline {
        repeat_unsettled(
            &mut manifest,
            &Analysis::new(baseline, run, scope)?,
            auto.budget,
        );
    }
    Ok((manifest.planned() > run.manifest.planned()).then_some(manifest))
}

fn variance(trials: &[Option<&Outcome>]) -> f64 {
    mean(trials.iter().filter_map(|trial| Measure::Passed.of(*trial)))
        .map_or(0.0, |rate| rate * (1.0 - rate))
}

/// Takes each wording's case, place in it and variance. The most variable get their repeats first.
fn repeat_varied(manifest: &mut Manifest, mut variations: Vec<(usize, usize, f64)>, budget: u64) {
    variations.retain(|(_, _, variance)| *variance > 0.0);
    variations.sort_by(|a, b| b.2.total_cmp(&a.2));
    let mut left = budget.saturating_sub(manifest.planned());
    for (case, variation, _) in variations {
        let Some(repeats) = manifest.cases[case].repeats.get_mut(variation) else {
            continue;
        };
        let Some(rest) = left.checked_sub(VARIED.saturating_sub(*repeats).into()) else {
            break;
        };
        (*repeats, left) = (VARIED.max(*repeats), rest);
    }
}

/// Brings each figure that more trials could settle to its next level.
fn repeat_unsettled(manifest: &mut Manifest, analysis: &Analysis, budget: u64) {
    let figures = analysis.figures();
    // No number of repeats clears up an error: `--resume` does, and carries on from here.
    if analysis.errors().1 > 0 || reasons::explain(analysis, &figures).0 == GateVerdict::Regressed {
        return;
    }
    let mut left = budget.saturating_sub(manifest.planned());
    for (subject, figure) in analysis.subjects.iter().zip(&figures) {
        let now = subject.fewest_repeats(&analysis.pairs).1 as u32;
        let close_call = figure.kind == Kind::Overall
            && now == 1
            && subject.exceeds_tolerance((figure.previous - figure.current) / CLOSE_CALL);
        if !close_call && figure.finding < Finding::Unsettled {
            continue;
        }
        let cases: Vec<usize> = subject
            .pairs(&analysis.pairs)
            .map(|pair| pair.index)
            .collect();
        let cost = |level: u32| -> u64 {
            let repeats = cases.iter().flat_map(|case| &manifest.cases[*case].repeats);
            repeats
                .map(|repeats| u64::from(level.saturating_sub(*repeats)))
                .sum()
        };
        let affordable: Vec<u32> = LEVELS
            .into_iter()
            .filter(|level| *level > now && cost(*level) <= left)
            .collect();
        let (Some(&next), Some(&last)) = (affordable.first(), affordable.last()) else {
            continue;
        };
        if could_clear(analysis, subject, last as usize)
            || could_convict(analysis, subject, figure, last as usize)
        {
            left -= cost(next);
            for case in cases {
                manifest.cases[case]
                    .repeats
                    .iter_mut()
                    .for_each(|repeats| *repeats = next.max(*repeats));
            }
        }
    }
}

fn could_convict(analysis: &Analysis, subject: &Subject, figure: &Figure, repeats: usize) -> bool {
    analysis.projected_p(subject, None, repeats) <= figure.p_needed
}

/// Whether the drop would be within tolerance if each further trial went as well as its wording ever
/// has. An agent that repeats itself exactly gives no such hope.
fn could_clear(analysis: &Analysis, subject: &Subject, repeats: usize) -> bool {
    let (mut drop, mut may_vary) = (0.0, false);
    for stratum in subject.strata(&analysis.pairs, Errors::SMALLEST_DROP) {
        let (before, after) = (&stratum.before, &stratum.after);
        let best = before.iter().chain(after).copied().fold(0.0, f64::max);
        let further = std::iter::repeat_n(best, repeats.saturating_sub(after.len()));
        let means = mean(before.iter().copied()).zip(mean(after.iter().copied().chain(further)));
        drop += means.map_or(0.0, |(before, after)| stratum.weight * (before - after));
        may_vary |= after.len() == 1 || after.iter().any(|value| *value != after[0]);
    }
    may_vary && !subject.exceeds_tolerance(drop)
}
