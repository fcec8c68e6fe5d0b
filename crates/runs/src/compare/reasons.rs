//! The verdict, with why it is so and what would settle it, in words.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use callsheet_core::suite::Noise;
use callsheet_core::verdict::Status;
use callsheet_files::prose::{listed, percent};
use serde::Serialize;

use super::GateVerdict;
use super::figure::{Family, Figure, Finding, Kind};
use super::gate::Analysis;
use crate::{Measure, ROUNDING, Rates, Run};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Remedy {
    /// The repeats with which a drop that is real would show as a regression.
    pub repeats: Option<usize>,
    /// Whether the baseline needs them too.
    pub baseline_too: bool,
    pub message: String,
}

pub(super) fn explain(analysis: &Analysis, figures: &[Figure]) -> (GateVerdict, Vec<String>) {
    let mut reasons = Vec::from_iter(critical(analysis.run));
    let mut dropped: Vec<_> = analysis
        .subjects
        .iter()
        .zip(figures)
        .filter(|(_, figure)| figure.finding >= Finding::Unsettled)
        .collect();
    dropped.sort_by_key(|(subject, _)| subject.family != Family::Named);
    let noise = analysis.run.manifest.gate.noise;
    reasons.extend(
        dropped
            .iter()
            .map(|(_, figure)| (figure.finding.verdict(), drop(figure, noise))),
    );
    reasons.extend(floor(analysis.run));
    reasons.extend(hidden(analysis, figures).or_else(|| errors(analysis.run)));
    reasons.sort_by_key(|(verdict, _)| Reverse(*verdict));
    let verdict = reasons
        .first()
        .map_or(GateVerdict::Pass, |(verdict, _)| *verdict);
    (
        verdict,
        reasons.into_iter().map(|(_, reason)| reason).collect(),
    )
}

/// Over all the run's cases, compared or not.
fn critical(run: &Run) -> Option<(GateVerdict, String)> {
    let trials = run.outcomes.iter().filter(|trial| trial.critical);
    let cases: BTreeSet<&str> = trials
        .map(|trial| run.manifest.cases[trial.key.case].id.as_str())
        .collect();
    let cases = Vec::from_iter(cases);
    (!cases.is_empty()).then(|| {
        (
            GateVerdict::Regressed,
            format!("critical failure in {}", listed(&cases, ", ")),
        )
    })
}

fn errors(run: &Run) -> Option<(GateVerdict, String)> {
    let decided = run
        .outcomes
        .iter()
        .filter(|trial| trial.status != Status::Error)
        .count();
    let errors = run.manifest.planned() - decided as u64;
    let reason = format!(
        "trials with an error or no result ({errors} in the run) could hide a critical failure"
    );
    (errors > 0).then_some((GateVerdict::Inconclusive, reason))
}

fn floor(run: &Run) -> Option<(GateVerdict, String)> {
    let floor = run.manifest.gate.min_pass_rate?;
    let Rates {
        pass_rate,
        pass_rate_max,
        ..
    } = Rates::of(run.by_case().iter(), Measure::Passed);
    let reason = format!(
        "the pass rate of {} is below gate.min_pass_rate, {}",
        percent(pass_rate),
        percent(floor)
    );
    if pass_rate_max < floor - ROUNDING {
        Some((GateVerdict::Regressed, reason))
    } else {
        (pass_rate < floor - ROUNDING).then(|| {
            (
                GateVerdict::Inconclusive,
                format!("{reason}, unless the errors would have passed"),
            )
        })
    }
}

fn drop(figure: &Figure, noise: Noise) -> String {
    let fell = format!(
        "{} fell from {} to {}",
        label(figure),
        percent(figure.previous),
        percent(figure.current)
    );
    let beyond = format!(
        "beyond its tolerance of {} points",
        (figure.tolerance * 1e4).round() / 100.0
    );
    let p = match figure.p_value.unwrap_or(1.0) {
        p if p < 0.0001 => "p < 0.0001".to_owned(),
        p => format!("p = {p:.4}"),
    };
    let chance = format!(
        "but chance could explain it ({p}, and a regression needs {:.4})",
        figure.p_needed
    );
    match (figure.finding, noise) {
        (Finding::Regressed, Noise::Ignore) => format!("{fell}, {beyond}"),
        (Finding::Regressed, Noise::Test) => {
            format!("{fell}, {beyond} and more than chance explains ({p})")
        }
        (Finding::Collapsed, _) => format!("{fell}, from passing to failing as a whole, {chance}"),
        _ => format!("{fell}, {beyond}, {chance}"),
    }
}

fn hidden(analysis: &Analysis, figures: &[Figure]) -> Option<(GateVerdict, String)> {
    let hidden: Vec<_> = figures
        .iter()
        .filter(|figure| figure.finding == Finding::HiddenByErrors)
        .map(label)
        .collect();
    if hidden.is_empty() {
        return None;
    }
    let errors = match analysis.errors() {
        (0, after) => format!("{after} in the run"),
        (before, 0) => format!("{before} in the baseline"),
        (before, after) => format!("{after} in the run, {before} in the baseline"),
    };
    let reason = format!(
        "trials with an error or no result ({errors}) could hide a drop in {}",
        listed(&hidden, ", ")
    );
    Some((GateVerdict::Inconclusive, reason))
}

pub(super) fn remedy(analysis: &Analysis, figures: &[Figure]) -> Remedy {
    let without_repeats = |message: String| Remedy {
        repeats: None,
        baseline_too: false,
        message,
    };
    let unsettled: Vec<_> = analysis
        .subjects
        .iter()
        .zip(figures)
        .filter(|(_, figure)| figure.finding >= Finding::Unsettled)
        .collect();
    if unsettled.is_empty() {
        let run = match analysis.errors() {
            (1.., 0) => analysis.baseline,
            _ => analysis.run,
        };
        return without_repeats(format!(
            "Try the errors again: `run` with --resume --out {}",
            run.dir.display()
        ));
    }
    let settles = |repeats: usize, baseline_too: bool| {
        unsettled.iter().any(|(subject, figure)| {
            let (before, after) = subject.fewest_repeats(&analysis.pairs);
            let is_more = if baseline_too {
                repeats > before && repeats >= after
            } else {
                repeats > after
            };
            // With more repeats, more figures may come to share the family's level: halve it.
            let p_needed = figure.p_needed * analysis.looks() as f64 / 2.0;
            is_more
                && analysis.projected_p(subject, baseline_too.then_some(repeats), repeats)
                    <= p_needed
        })
    };
    let mut options = [3, 5, 10, 20, 50]
        .into_iter()
        .flat_map(|repeats| [(repeats, false), (repeats, true)]);
    match options.find(|(repeats, baseline_too)| settles(*repeats, *baseline_too)) {
        Some((repeats, baseline_too)) => {
            let which = if baseline_too { "both the baseline's agent and this one" } else { "this agent" };
            let message = format!("To settle it, run {which} again with --repeats {repeats}");
            Remedy { repeats: Some(repeats), baseline_too, message }
        }
        None => without_repeats(
            "Even 50 repeats of both runs would not tell so small a drop from chance. Read the failures, and \
             raise the tolerance if they are acceptable"
                .to_owned(),
        ),
    }
}

fn label(figure: &Figure) -> String {
    match figure.kind {
        Kind::Overall => format!("the overall {}", figure.name.replace('_', " ")),
        Kind::Category => format!("category {}", figure.name),
        Kind::Dimension => figure.name.clone(),
    }
}
