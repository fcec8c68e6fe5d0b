//! The gate's verdict, and the reasons for it in words.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use callsheet_files::prose::{listed, percent};

use super::cost::CostChange;
use super::definition::TestGroup;
use super::figure::Finding;
use super::findings::Findings;
use super::gate::Analysis;
use super::sentences::{describe_cases, describe_drop, label};
use super::verdict::GateVerdict;
use crate::gated::{Gated, Standing};
use crate::store::Run;
use crate::trial::Outcome;

/// One reason for a run not to pass, with the verdict that it leads to.
pub(super) struct Reason {
    pub verdict: GateVerdict,
    /// Whether the baseline would be stopped for it too, so that it is no fall.
    pub is_old: bool,
    pub text: String,
}

impl Reason {
    fn new(verdict: GateVerdict, text: String) -> Self {
        Self {
            verdict,
            is_old: false,
            text,
        }
    }
}

/// The verdict, which is that of the gravest reason, and all the reasons from the gravest on.
pub(super) fn explain(analysis: &Analysis, findings: &Findings) -> (GateVerdict, Vec<Reason>) {
    let run = analysis.run;
    let gated = &findings.gated;
    let noise = run.manifest.gate.noise;
    let mut reasons = critical_failures(analysis);
    if let Some((crashed, trials)) = analysis.crashed_baseline() {
        let text = format!(
            "the baseline sets no bar, as {crashed} of its {trials} trials crashed or have no result"
        );
        reasons.push(Reason::new(GateVerdict::Inconclusive, text));
    }
    let mut dropped = analysis.dropped(&findings.figures);
    // The figures that the suite gave a tolerance of their own matter most to its authors.
    dropped.sort_by_key(|(definition, _)| definition.group != TestGroup::Named);
    let dropped = dropped.into_iter().map(|(_, figure)| figure);
    for figure in dropped.chain(&findings.uncompared) {
        if figure.finding >= Finding::Unsettled {
            let text = describe_drop(figure, noise);
            reasons.push(Reason::new(figure.finding.verdict(), text));
        }
    }
    for test in &findings.case_tests {
        if test.finding >= Finding::Unsettled {
            let text = describe_cases(test, &run.manifest);
            reasons.push(Reason::new(test.finding.verdict(), text));
        }
    }
    if let Some((finding, text)) = findings.cost.as_ref().and_then(CostChange::objection) {
        reasons.push(Reason::new(finding.verdict(), text));
    }
    let others = [
        nothing_passed(gated, findings),
        below_floor(run, gated),
        errors_hide_a_drop(analysis, findings).or_else(|| any_errors(gated)),
        undecided_critical_checks(run),
    ];
    reasons.extend(others.into_iter().flatten());
    reasons.sort_by_key(|reason| (Reverse(reason.verdict), reason.is_old));
    let verdict = reasons
        .first()
        .map_or(GateVerdict::Pass, |reason| reason.verdict);
    (verdict, reasons)
}

/// The trials of the cases that gate, compared or not, each with its case's id.
fn gating_trials(run: &Run) -> impl Iterator<Item = (&String, &Outcome)> {
    run.outcomes.iter().filter_map(|trial| {
        let case = &run.manifest.cases[trial.key.case];
        case.gates().then_some((&case.id, trial))
    })
}

/// A critical failure is old if the same case failed critically in the baseline, in the same dimensions.
fn critical_failures(analysis: &Analysis) -> Vec<Reason> {
    let baseline = analysis.baseline;
    let mut failed_before: HashMap<&String, u16> = HashMap::new();
    for trial in baseline.outcomes.iter().filter(|trial| trial.critical) {
        let id = &baseline.manifest.cases[trial.key.case].id;
        *failed_before.entry(id).or_default() |= trial.failed_dimensions;
    }
    let mut new = BTreeSet::new();
    let mut old = BTreeSet::new();
    for (id, trial) in gating_trials(analysis.run).filter(|(_, trial)| trial.critical) {
        match failed_before.get(id) {
            Some(before) if trial.failed_dimensions & !before == 0 => old.insert(id),
            _ => new.insert(id),
        };
    }
    old.retain(|id| !new.contains(id));
    let mut reasons = Vec::new();
    if !new.is_empty() {
        let text = format!("critical failure in {}", listed(new, ", "));
        reasons.push(Reason::new(GateVerdict::Regressed, text));
    }
    if !old.is_empty() {
        reasons.push(Reason {
            verdict: GateVerdict::Regressed,
            is_old: true,
            text: format!(
                "critical failure in {}, which the baseline has too: mend it, or give the case a \
                 `known_failure`",
                listed(old, ", ")
            ),
        });
    }
    reasons
}

fn undecided_critical_checks(run: &Run) -> Option<Reason> {
    let mut ids = BTreeSet::new();
    for (id, trial) in gating_trials(run) {
        if trial.could_be_critical() {
            ids.insert(id);
        }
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

fn any_errors(gated: &Gated) -> Option<Reason> {
    let errors = gated.without_result;
    if errors == 0 {
        return None;
    }
    let text = format!(
        "trials with an error or no result ({errors} in the run) could hide a critical failure"
    );
    Some(Reason::new(GateVerdict::Inconclusive, text))
}

fn nothing_passed(gated: &Gated, findings: &Findings) -> Option<Reason> {
    if gated.all_failed() {
        return Some(Reason {
            verdict: GateVerdict::Regressed,
            is_old: findings.figures[0].previous == 0.0,
            text: "no trial passed".to_owned(),
        });
    }
    if !gated.nothing_passed {
        return None;
    }
    let text = match gated.rates.cases {
        0 => "no trial passed, and every case is a known failure",
        _ => "no trial is known to have passed",
    };
    Some(Reason::new(GateVerdict::Inconclusive, text.to_owned()))
}

fn below_floor(run: &Run, gated: &Gated) -> Option<Reason> {
    let floor = run.manifest.gate.min_pass_rate?;
    let text = format!(
        "the pass rate of {} is below gate.min_pass_rate, {}",
        percent(gated.rates.pass_rate),
        percent(floor)
    );
    match gated.against_floor(floor) {
        Standing::Pass => None,
        Standing::Fail => Some(Reason::new(GateVerdict::Regressed, text)),
        Standing::Undecided => {
            let open = match gated.without_result {
                0 => "undecided trials",
                _ => "errors",
            };
            let text = format!("{text}, unless the {open} would have passed");
            Some(Reason::new(GateVerdict::Inconclusive, text))
        }
    }
}

fn errors_hide_a_drop(analysis: &Analysis, findings: &Findings) -> Option<Reason> {
    let figures = findings.figures.iter().chain(&findings.uncompared);
    let hidden: Vec<_> = figures
        .filter(|figure| figure.finding == Finding::HiddenByErrors)
        .map(label)
        .collect();
    let mut case_findings = findings.case_tests.iter().map(|test| test.finding);
    let what = if !hidden.is_empty() {
        format!("a drop in {}", listed(&hidden, ", "))
    } else if case_findings.any(|finding| finding == Finding::HiddenByErrors) {
        "a broken case".to_owned()
    } else {
        return None;
    };
    let mut causes = Vec::new();
    for (cause, counts) in [
        ("an error or no result", analysis.errors()),
        ("an undecided check", analysis.undecided()),
    ] {
        let counts = match counts {
            (0, 0) => continue,
            (0, after) => format!("{after} in the run"),
            (before, 0) => format!("{before} in the baseline"),
            (before, after) => format!("{after} in the run, {before} in the baseline"),
        };
        causes.push(format!("{cause} ({counts})"));
    }
    if causes.is_empty() {
        causes.push("an error or an undecided check".to_owned());
    }
    let text = format!("trials with {} could hide {what}", causes.join(" or with "));
    Some(Reason::new(GateVerdict::Inconclusive, text))
}
