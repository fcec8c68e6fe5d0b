//! Further trials, which confirm or clear what looks wrong against a baseline. They count in no rate.

use super::broken::CaseTest;
use super::definition::FigureDefinition;
use super::errors::ErrorsCountAs;
use super::figure::{Figure, FigureKind, Finding};
use super::findings::Findings;
use super::gate::Analysis;
use super::levels::{FULL_REPEATS, REPEAT_LEVELS};
use super::reasons::explain;
use super::verdict::GateVerdict;
use crate::manifest::Manifest;
use crate::stats::mean;

/// An overall drop above this share of its tolerance is too close to call on one trial a variation.
const CLOSE_CALL: f64 = 2.0 / 3.0;

/// Plans the next trials of suspect cases. With automatic repeats, unsettled figures get some too.
pub(super) fn plan_further_trials(manifest: &mut Manifest, analysis: &Analysis) {
    let (_, errors_in_run) = analysis.errors();
    // No number of repeats clears up an error. Resuming does, and carries on from here.
    if errors_in_run > 0 || analysis.crashed_baseline().is_some() {
        return;
    }
    let findings = Findings::of(analysis);
    let (verdict, _) = explain(analysis, &findings);
    if verdict == GateVerdict::Regressed {
        return;
    }
    let budget = manifest.auto.map_or(u64::MAX, |auto| auto.budget);
    repeat_suspects(manifest, &findings.case_tests, budget);
    if manifest.auto.is_some() {
        repeat_unsettled(manifest, analysis, &findings.figures, budget);
    }
}

fn repeat_suspects(manifest: &mut Manifest, tests: &[CaseTest], budget: u64) {
    let mut budget_left = budget.saturating_sub(manifest.planned());
    for (tally, trials) in tests.iter().flat_map(CaseTest::wanted_trials) {
        let case = &mut manifest.cases[tally.case];
        let added = u64::from((trials as u32).saturating_sub(case.repeats[tally.variation]));
        if added <= budget_left {
            budget_left -= added;
            case.repeat_further(tally.variation, trials as u32);
        }
    }
}

/// Brings each figure that more trials could settle to its next level.
fn repeat_unsettled(manifest: &mut Manifest, analysis: &Analysis, figures: &[Figure], budget: u64) {
    let mut budget_left = budget.saturating_sub(manifest.planned());
    for (definition, figure) in analysis.definitions.iter().zip(figures) {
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
        let could_be_noise = repeats_now < FULL_REPEATS as usize
            && last >= FULL_REPEATS
            && analysis.could_be_noise(definition);
        if could_be_noise || could_pass(analysis, definition, last as usize) || could_regress() {
            budget_left -= cost(next);
            for case in cases {
                let case = &mut manifest.cases[case];
                for variation in 0..case.repeats.len() {
                    case.repeat_further(variation, next);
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
