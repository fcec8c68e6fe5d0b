//! The gate's verdict, and the reasons for it in words.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use callsheet_core::suite::Noise;
use callsheet_core::verdict::Status;
use callsheet_files::prose::{listed, percent};

use super::figure::{Figure, FigureKind, Finding, TestGroup};
use super::gate::Analysis;
use super::verdict::GateVerdict;
use crate::rates::{Measure, ROUNDING, Rates};
use crate::store::Run;

/// One reason for a run not to pass, with the verdict that it leads to.
struct Reason {
    verdict: GateVerdict,
    text: String,
}

impl Reason {
    fn new(verdict: GateVerdict, text: String) -> Self {
        Self { verdict, text }
    }
}

/// The verdict, which is that of the gravest reason, and all the reasons from the gravest on.
pub(super) fn explain(analysis: &Analysis, figures: &[Figure]) -> (GateVerdict, Vec<String>) {
    let run = analysis.run;
    let mut reasons = Vec::new();
    if let Some(reason) = critical_failures(run) {
        reasons.push(reason);
    }
    let mut dropped = analysis.dropped(figures);
    // The figures that the suite gave a tolerance of their own matter most to its authors.
    dropped.sort_by_key(|(definition, _)| definition.group != TestGroup::Named);
    for (_, figure) in dropped {
        let text = describe_drop(figure, run.manifest.gate.noise);
        reasons.push(Reason::new(figure.finding.verdict(), text));
    }
    if let Some(reason) = below_floor(run) {
        reasons.push(reason);
    }
    if let Some(reason) = errors_hide_a_drop(analysis, figures).or_else(|| any_errors(run)) {
        reasons.push(reason);
    }
    if let Some(reason) = undecided_critical_checks(run) {
        reasons.push(reason);
    }
    reasons.sort_by_key(|reason| Reverse(reason.verdict));
    let verdict = reasons
        .first()
        .map_or(GateVerdict::Pass, |reason| reason.verdict);
    let texts = reasons.into_iter().map(|reason| reason.text);
    (verdict, texts.collect())
}

/// Looks at all the run's cases, compared or not.
fn critical_failures(run: &Run) -> Option<Reason> {
    let mut ids = BTreeSet::new();
    for trial in run.outcomes.iter().filter(|trial| trial.critical) {
        ids.insert(&run.manifest.cases[trial.key.case].id);
    }
    if ids.is_empty() {
        return None;
    }
    let text = format!("critical failure in {}", listed(ids, ", "));
    Some(Reason::new(GateVerdict::Regressed, text))
}

fn undecided_critical_checks(run: &Run) -> Option<Reason> {
    let mut ids = BTreeSet::new();
    for trial in run
        .outcomes
        .iter()
        .filter(|trial| trial.could_be_critical())
    {
        ids.insert(&run.manifest.cases[trial.key.case].id);
    }
    if ids.is_empty() {
        return None;
    }
    let text = format!(
        "an undecided check could be a critical failure in {}",
        listed(ids, ", ")
    );
    Some(Reason::new(GateVerdict::Inconclusive, text))
}

/// How many of a run's trials, compared or not, met an outage or have not run.
pub(super) fn trials_without_result(run: &Run) -> u64 {
    let finished = run
        .outcomes
        .iter()
        .filter(|trial| trial.status != Status::Error || trial.is_undecided());
    run.manifest.planned() - finished.count() as u64
}

fn any_errors(run: &Run) -> Option<Reason> {
    let errors = trials_without_result(run);
    if errors == 0 {
        return None;
    }
    let text = format!(
        "trials with an error or no result ({errors} in the run) could hide a critical failure"
    );
    Some(Reason::new(GateVerdict::Inconclusive, text))
}

fn below_floor(run: &Run) -> Option<Reason> {
    let floor = run.manifest.gate.min_pass_rate?;
    let rates = Rates::of(run.by_case().iter(), Measure::Passed);
    let text = format!(
        "the pass rate of {} is below gate.min_pass_rate, {}",
        percent(rates.pass_rate),
        percent(floor)
    );
    if rates.pass_rate_max < floor - ROUNDING {
        Some(Reason::new(GateVerdict::Regressed, text))
    } else if rates.pass_rate < floor - ROUNDING {
        let open = match trials_without_result(run) {
            0 => "undecided trials",
            _ => "errors",
        };
        let text = format!("{text}, unless the {open} would have passed");
        Some(Reason::new(GateVerdict::Inconclusive, text))
    } else {
        None
    }
}

fn describe_drop(figure: &Figure, noise: Noise) -> String {
    let fell = format!(
        "{} fell from {} to {}",
        label(figure),
        percent(figure.previous),
        percent(figure.current)
    );
    let points = (figure.tolerance * 1e4).round() / 100.0;
    let beyond = format!("beyond its tolerance of {points} points");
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

fn errors_hide_a_drop(analysis: &Analysis, figures: &[Figure]) -> Option<Reason> {
    let hidden: Vec<_> = figures
        .iter()
        .filter(|figure| figure.finding == Finding::HiddenByErrors)
        .map(label)
        .collect();
    if hidden.is_empty() {
        return None;
    }
    let mut causes = Vec::new();
    for (what, counts) in [
        ("an error or no result", analysis.errors()),
        ("an undecided check", analysis.undecided()),
    ] {
        let counts = match counts {
            (0, 0) => continue,
            (0, after) => format!("{after} in the run"),
            (before, 0) => format!("{before} in the baseline"),
            (before, after) => format!("{after} in the run, {before} in the baseline"),
        };
        causes.push(format!("{what} ({counts})"));
    }
    let text = format!(
        "trials with {} could hide a drop in {}",
        causes.join(" or with "),
        listed(&hidden, ", ")
    );
    Some(Reason::new(GateVerdict::Inconclusive, text))
}

/// What a sentence calls a figure.
fn label(figure: &Figure) -> String {
    match figure.kind {
        FigureKind::Overall => format!("the overall {}", figure.name.replace('_', " ")),
        FigureKind::Category => format!("category {}", figure.name),
        FigureKind::Dimension => figure.name.clone(),
    }
}
