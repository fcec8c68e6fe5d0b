//! A run from its failures to its verdict.

use callsheet_core::verdict::Status;
use callsheet_runs::{Run, RunError, Summary};

use crate::figures::count;

/// More failures than this would push the summary off the screen.
const MOST_FAILURES: usize = 20;

/// A run's failures, its figures and its verdict.
pub fn whole_run(run: &Run, summary: &Summary) -> Result<String, RunError> {
    Ok(format!(
        "{}{}\n{}",
        failures(run)?,
        super::summary(summary),
        super::standing(summary)
    ))
}

/// The worst trial of each case that did not pass, critical ones first.
pub fn failures(run: &Run) -> Result<String, RunError> {
    let worst = run.worst_outcomes();
    let mut text = String::new();
    for (outcome, trial) in worst
        .iter()
        .zip(run.trials(worst.iter().copied().take(MOST_FAILURES))?)
    {
        let outcomes = run.outcomes_of(outcome.key.case);
        let not_passed = outcomes
            .iter()
            .filter(|outcome| outcome.status != Status::Passed)
            .count();
        let note = if outcomes.len() > 1 {
            format!(" ({not_passed} of {} trials)", outcomes.len())
        } else {
            String::new()
        };
        text += &(super::failure(&trial?, &note) + "\n");
    }
    if !worst.is_empty() {
        let more = worst.len().saturating_sub(MOST_FAILURES);
        let more = if more > 0 {
            format!("{} more did not pass. ", count(more, "case"))
        } else {
            String::new()
        };
        text += &super::plain(&format!(
            "{more}See a whole trace with: callsheet show {} CASE\n\n",
            run.dir.display()
        ));
    }
    Ok(text)
}
