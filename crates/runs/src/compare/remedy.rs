//! What would settle an inconclusive verdict.

use callsheet_core::verdict::Status;
use serde::Serialize;

use super::broken::CaseTest;
use super::definition::FigureDefinition;
use super::figure::{Figure, FigureKind, Finding};
use super::findings::Findings;
use super::gate::Analysis;
use crate::trial::Outcome;

/// The repeats that may be advised, of which the fewest that would do are chosen.
const ADVISED_REPEATS: [usize; 5] = [3, 5, 10, 20, 50];

/// What to do about an inconclusive verdict.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Remedy {
    /// The repeats with which a drop that is real would show as a regression.
    pub repeats: Option<usize>,
    /// Whether the baseline needs them too.
    pub baseline_too: bool,
    pub message: String,
}

impl Remedy {
    pub(super) fn of(analysis: &Analysis, findings: &Findings) -> Self {
        if analysis.crashed_baseline().is_some() {
            let message = "Make a new baseline, from an agent that works";
            return Self::without_repeats(message.to_owned());
        }
        // Further trials stop at an error, and go on after a resume.
        if findings.gated.without_result > 0 {
            return Self::retry_errors(analysis, findings);
        }
        let figures = analysis.dropped(&findings.figures);
        let mut case_tests: Vec<&CaseTest> = findings.case_tests.iter().collect();
        case_tests.retain(|test| test.finding == Finding::Unsettled);
        for repeats in ADVISED_REPEATS {
            for baseline_too in [false, true] {
                let settles_figure = figures.iter().any(|(definition, figure)| {
                    would_settle(analysis, definition, figure, repeats, baseline_too)
                });
                let settles_cases = case_tests
                    .iter()
                    .any(|test| would_settle_cases(test, repeats, baseline_too));
                if settles_figure || settles_cases {
                    return Self::repeat(repeats, baseline_too);
                }
            }
        }
        let mut uncompared = findings.uncompared.iter();
        let uncompared = uncompared.find(|figure| figure.finding == Finding::Unsettled);
        let cost = findings.cost.as_ref();
        let message = if !figures.is_empty() {
            "Even 50 repeats of both runs would not tell so small a drop from chance. Read the \
             failures, and raise the tolerance if they are acceptable"
        } else if !case_tests.is_empty() {
            "Read those failures. If they are acceptable, give the cases a `known_failure`, or make \
             this run the baseline"
        } else if uncompared.is_some_and(|figure| figure.kind == FigureKind::Added) {
            "Read the added cases' failures. If they are acceptable, give the cases a `known_failure`, \
             or make this run the baseline"
        } else if uncompared.is_some() {
            "To settle it, run the baseline's agent again on this suite"
        } else if cost.is_some_and(|cost| cost.finding == Some(Finding::Unsettled)) {
            "To settle the rise in cost, run both agents again with --repeats 5"
        } else if cost.is_some_and(|cost| cost.finding.is_some() && cost.unknown.is_some()) {
            "Give each model a price, and have the agent report its tokens. A price can be added with \
             `rescore`, which does not run the agent again"
        } else if findings.gated.rates.cases == 0 {
            "Run a case that is no known failure"
        } else {
            return Self::retry_errors(analysis, findings);
        };
        Self::without_repeats(message.to_owned())
    }

    fn retry_errors(analysis: &Analysis, findings: &Findings) -> Self {
        let (in_baseline, _) = analysis.errors();
        let in_run = findings.gated.without_result;
        if (in_baseline, in_run) == (0, 0) {
            let message =
                "Settle the undecided checks with `rescore`, which does not run the agent again";
            return Self::without_repeats(message.to_owned());
        }
        let (run, folder) = match in_run {
            0 => (analysis.baseline, analysis.baseline_folder()),
            _ => (analysis.run, analysis.run.dir.display().to_string()),
        };
        let stays_an_error =
            |trial: &Outcome| trial.answer_unusable && trial.status == Status::Error;
        if run.outcomes.iter().any(stays_an_error) {
            return Self::without_repeats(format!(
                "Some answers in {folder} have no readable reply. Mend the cause, and make a new run"
            ));
        }
        Self::without_repeats(format!(
            "Try the errors again: `run` with --resume --out {folder}"
        ))
    }

    fn repeat(repeats: usize, baseline_too: bool) -> Self {
        let which = if baseline_too {
            "both the baseline's agent and this one"
        } else {
            "this agent"
        };
        Self {
            repeats: Some(repeats),
            baseline_too,
            message: format!("To settle it, run {which} again with --repeats {repeats}"),
        }
    }

    fn without_repeats(message: String) -> Self {
        Self {
            repeats: None,
            baseline_too: false,
            message,
        }
    }
}

/// Whether this many repeats would show the figure's drop as a regression, if it is real.
fn would_settle(
    analysis: &Analysis,
    definition: &FigureDefinition,
    figure: &Figure,
    repeats: usize,
    baseline_too: bool,
) -> bool {
    let (before, after) = definition.fewest_repeats(&analysis.pairs);
    let adds_trials = if baseline_too {
        repeats > before && repeats >= after
    } else {
        repeats > after
    };
    // With more repeats, more figures may come to share the group's level: halve it.
    let p_needed = figure.p_needed * analysis.looks() as f64 / 2.0;
    let baseline_repeats = baseline_too.then_some(repeats);
    adds_trials && analysis.projected_p(definition, baseline_repeats, repeats) <= p_needed
}

/// Whether this many repeats would show the suspects to be broken, if they are. Fewer than they have had
/// already would tell nothing new.
fn would_settle_cases(test: &CaseTest, repeats: usize, baseline_too: bool) -> bool {
    let adds_trials = test.suspects().any(|tally| {
        let had = if baseline_too {
            tally.before
        } else {
            tally.now
        };
        repeats > had.trials
    });
    adds_trials && test.would_regress(baseline_too.then_some(repeats), repeats)
}
