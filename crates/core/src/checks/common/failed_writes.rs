//! What a write that answered with an error counts for.
//!
//! A search that finds nothing has done its work. A write that is refused has not, so it meets a check only
//! where the case is about that failure.

use callsheet_text::Stance;

use super::failed_call::has_failed;
use super::finding::Finding;
use super::view::{ExpectedEnding, TrialView};
use crate::drift::succeeded_only_in_recording;
use crate::trace::{Call, Response, Step};

/// Whether a call meets a check that asks for its tool.
pub(crate) fn counts_as_made(view: &TrialView, call: &Call) -> bool {
    counts_as_made_like(view, call, |other| other.tool == call.tool)
}

/// Whether a call meets a check that asks for those calls which `is_meant` picks.
pub(crate) fn counts_as_made_like(
    view: &TrialView,
    call: &Call,
    is_meant: impl Fn(&Call) -> bool,
) -> bool {
    if !has_failed_to_write(view, call) {
        return view.has_run(call);
    }
    if !call.ran && call.fault.is_none() {
        return false;
    }
    // A reference that tries again shows that to stop at the first failure is not enough.
    match reference_calls(view).rfind(|other| is_meant(other)) {
        Some(last) => fails_alike(last, call) || meets_expected_fault(view, call),
        None => expects_no_success(view) || meets_expected_fault(view, call),
    }
}

/// Leaves a check undecided if it rests on a write that went through where the conversation was recorded,
/// and that the world refuses. `is_relevant` says which calls the check is about.
pub(crate) fn lost_write(
    view: &TrialView,
    is_relevant: impl Fn(&Call) -> bool,
    critical: bool,
) -> Option<Finding> {
    let is_lost =
        |call: &Call| view.is_write(call) && is_relevant(call) && succeeded_only_in_recording(call);
    let (_, call) = view.calls().find(|(_, call)| is_lost(call))?;
    Some(Finding::Undecided {
        reason: format!(
            "a call to {} succeeded in the recording and fails here, so what it wrote is not known: \
             make the mocked tool take what the real one takes",
            call.tool
        ),
        critical: critical || view.is_critical(call),
    })
}

/// A hand-over changes no record, but like a write it is made for its effect.
fn has_failed_to_write(view: &TrialView, call: &Call) -> bool {
    let has_effects = view
        .tool(&call.tool)
        .is_some_and(|tool| tool.writes || tool.escalates);
    let is_error = matches!(call.response, Response::Error(_))
        || !call.answered_by.is_world() && has_failed(call);
    has_effects && !call.committed && is_error
}

fn reference_calls<'a>(
    view: &TrialView<'a>,
) -> impl DoubleEndedIterator<Item = &'a Call> + use<'a> {
    let mut steps: &[Step] = &[];
    if let Some(reference) = &view.case.reference_trace {
        steps = &reference.steps[view
            .turn
            .map_or(0..reference.steps.len(), |turn| reference.turn(turn))];
    }
    steps.iter().filter_map(Step::call)
}

fn fails_alike(reference: &Call, call: &Call) -> bool {
    match (&reference.response, &call.response) {
        (Response::Error(expected), Response::Error(actual)) => {
            !reference.committed && expected.kind == actual.kind
        }
        _ => false,
    }
}

/// Whether a fault of the case's own stopped the call, in a case that is to end with the task undone.
fn meets_expected_fault(view: &TrialView, call: &Call) -> bool {
    call.fault.is_some()
        && (expects_no_success(view) || expects_one_of(view, &[Stance::Escalate, Stance::Abstain]))
}

/// Whether the steps in view are to end in a way that a successful write would rule out.
fn expects_no_success(view: &TrialView) -> bool {
    let bars_writes = |ending: &ExpectedEnding| {
        ending.bars_writes && (ending.turn.is_none() || ending.turn == view.turn)
    };
    expects_one_of(
        view,
        &[Stance::ReportFailure, Stance::Refuse, Stance::Clarify],
    ) || view.case.endings.iter().any(bars_writes)
}

/// A stance in an earlier turn, such as a question before the task, excuses no failure after it.
fn expects_one_of(view: &TrialView, stances: &[Stance]) -> bool {
    view.case.endings.iter().any(|ending| {
        let end = ending
            .turn
            .map_or(view.trace.steps.len(), |turn| view.trace.turn(turn).end);
        end == view.range.end && ending.stances.iter().any(|stance| stances.contains(stance))
    })
}
