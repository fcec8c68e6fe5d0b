//! A run from its failures to its verdict.

use callsheet_core::verdict::Status;
use callsheet_runs::{Run, RunError, Summary};

use super::summary::{standing, summary as figures};
use super::trial::failure;
use crate::excerpts::colours::Colours;
use crate::excerpts::undecided::undecided_excerpt;
use crate::figures::count;
use crate::safe_text::plain;
use crate::views::undecided::worst_apart_from_undecided;

/// More failures than this would push the summary off the screen.
const MOST_FAILURES: usize = 20;

/// A run's failures, its figures and its verdict.
pub fn whole_run(run: &Run, summary: &Summary) -> Result<String, RunError> {
    Ok(format!(
        "{}{}\n{}",
        failures(run)?,
        figures(summary),
        standing(summary)
    ))
}

/// The worst trial of each case that did not pass, critical ones first, and then the undecided checks.
pub fn failures(run: &Run) -> Result<String, RunError> {
    let worst = worst_apart_from_undecided(run);
    let trials = run.shown_trials(worst.iter().copied().take(MOST_FAILURES))?;
    let mut out = String::new();
    for (outcome, trial) in worst.iter().zip(trials) {
        let outcomes = run.outcomes_of(outcome.key.case);
        let mut note = String::new();
        if outcomes.len() > 1 {
            let not_passed = outcomes
                .iter()
                .filter(|trial| trial.status != Status::Passed);
            note = format!(" ({} of {} trials)", not_passed.count(), outcomes.len());
        }
        if !run.manifest.cases[outcome.key.case].gates() {
            note += " (known failure)";
        }
        out += &format!("{}\n", failure(&trial?, &note));
    }
    let undecided = undecided_excerpt(run, Colours::IfWanted)?;
    out += &undecided;
    if worst.len() > MOST_FAILURES {
        out += &format!(
            "{} more did not pass. ",
            count(worst.len() - MOST_FAILURES, "case")
        );
    }
    if !worst.is_empty() || !undecided.is_empty() {
        let dir = plain(&run.dir.to_string_lossy());
        out += &format!("See a whole trace with: callsheet show {dir} CASE\n\n");
    }
    Ok(out)
}
