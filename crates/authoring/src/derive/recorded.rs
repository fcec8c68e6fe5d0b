//! What an agent did in a run, as moves to derive from.

use std::collections::HashMap;

use callsheet_core::suite::{ReferenceStep, Suite};
use callsheet_core::trace::Step;
use callsheet_core::verdict::Status;
use callsheet_runs::{Run, RunError};

/// The first passing trial of each case that the run and the suite have alike, by the case's id.
pub fn passing_moves(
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
    let as_move = |step: Step| match step {
        // A call that the schema refused did nothing, and a reference may not hold one.
        Step::Call(call) if call.ran || call.fault.is_some() => Some(ReferenceStep::Call {
            call: call.tool,
            args: call.args,
        }),
        Step::Reply { text } => Some(ReferenceStep::Say { say: text }),
        _ => None,
    };
    run.trials(passed)?
        .map(|trial| {
            trial.map(|trial| {
                (
                    trial.case,
                    trial.trace.steps.into_iter().filter_map(as_move).collect(),
                )
            })
        })
        .collect()
}
