//! What would settle an inconclusive verdict.

use serde::Serialize;

use super::figure::{Figure, FigureDefinition};
use super::gate::Analysis;
use super::reasons::trials_without_result;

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
    pub(super) fn of(analysis: &Analysis, figures: &[Figure]) -> Self {
        let unsettled = analysis.dropped(figures);
        if unsettled.is_empty() {
            return Self::retry_errors(analysis);
        }
        for repeats in ADVISED_REPEATS {
            for baseline_too in [false, true] {
                for (definition, figure) in &unsettled {
                    if would_settle(analysis, definition, figure, repeats, baseline_too) {
                        return Self::repeat(repeats, baseline_too);
                    }
                }
            }
        }
        let message = "Even 50 repeats of both runs would not tell so small a drop from chance. \
                       Read the failures, and raise the tolerance if they are acceptable";
        Self::without_repeats(message.to_owned())
    }

    fn retry_errors(analysis: &Analysis) -> Self {
        let (in_baseline, in_run) = analysis.errors();
        if (in_baseline, in_run) == (0, 0) && trials_without_result(analysis.run) == 0 {
            let message =
                "Settle the undecided checks with `rescore`, which does not run the agent again";
            return Self::without_repeats(message.to_owned());
        }
        let run = if in_baseline > 0 && in_run == 0 {
            analysis.baseline
        } else {
            analysis.run
        };
        Self::without_repeats(format!(
            "Try the errors again: `run` with --resume --out {}",
            run.dir.display()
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
