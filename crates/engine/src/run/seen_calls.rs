//! One trial that shows that Callsheet can see an agent's calls shows it for the whole run.

use callsheet_runs::{Doubt, Run, RunError, Trial, TrialKey};

/// The trials to score again, which made no call and were left undecided by that. Their calls now count as seen.
pub(super) fn trials_to_settle(run: &Run) -> Result<Vec<(TrialKey, Trial)>, RunError> {
    let in_doubt: Vec<_> = run
        .outcomes
        .iter()
        .filter(|outcome| outcome.doubt != Doubt::None)
        .collect();
    let mut unseen = Vec::new();
    for (outcome, trial) in in_doubt.iter().zip(run.trials(in_doubt.iter().copied())?) {
        let mut trial = trial?;
        if trial.trace.calls_unseen && !trial.verdict.undecided.is_empty() {
            trial.trace.calls_unseen = false;
            unseen.push((outcome.key, trial));
        }
    }
    if unseen.is_empty() {
        return Ok(unseen);
    }
    for trial in run.trials(&run.outcomes)? {
        let trace = trial?.trace;
        // A trial that could not start says nothing either way.
        if !trace.calls_unseen && trace.interruption.is_none() {
            return Ok(unseen);
        }
    }
    Ok(Vec::new())
}
