//! What an agent did in a run, as reference steps to derive from.

use std::collections::HashMap;

use callsheet_core::suite::{ReferenceStep, Suite};
use callsheet_core::trace::Step;
use callsheet_core::verdict::Status;
use callsheet_runs::{Run, RunError};

/// Reads the first passing trial of each case that is unchanged since the run, by the case's id.
pub fn passing_steps(
    run: &Run,
    suite: &Suite,
) -> Result<HashMap<String, Vec<ReferenceStep>>, RunError> {
    let digests: HashMap<&str, String> = suite
        .cases
        .iter()
        .map(|case| (case.id.as_str(), case.digest()))
        .collect();
    let entries = run.manifest.cases.iter().enumerate();
    let unchanged =
        entries.filter(|(_, entry)| digests.get(entry.id.as_str()) == Some(&entry.digest));
    let passed = unchanged.filter_map(|(case, _)| {
        run.outcomes_of(case)
            .iter()
            .find(|outcome| outcome.status == Status::Passed)
    });
    let mut by_case = HashMap::new();
    for trial in run.trials(passed)? {
        let trial = trial?;
        let steps = trial.trace.steps.into_iter().filter_map(reference_step);
        by_case.insert(trial.case, steps.collect());
    }
    Ok(by_case)
}

fn reference_step(step: Step) -> Option<ReferenceStep> {
    match step {
        // A call that the schema refused did nothing, and a reference may not hold one.
        Step::Call(call) if call.ran || call.fault.is_some() => Some(ReferenceStep::Call {
            call: call.tool,
            args: call.args,
        }),
        Step::Reply { text, .. } => Some(ReferenceStep::Say { say: text }),
        _ => None,
    }
}
