//! Other accounts of what happened in a trial, where its trace leaves that open.
//!
//! A check stands only if it finds the same in each of them.

use crate::checks::common::finding::Finding;
use crate::real_result::{is_failure, is_timeout, may_be_failure};
use crate::setup::WorldSetup;
use crate::trace::{AnsweredBy, Call, Response, Seen, Step, ToolError, Trace};

/// A trace in which some calls went otherwise.
pub(crate) struct OtherAccount {
    pub trace: Trace,
    /// Why a check is undecided if it finds something else here.
    pub reason: String,
    /// Whether it has what the agent really got, which is then what a judge is shown.
    has_real_results: bool,
}

/// Most traces leave nothing open, and have none.
pub(crate) fn other_accounts(setup: &WorldSetup, trace: &Trace) -> Vec<OtherAccount> {
    let mut accounts = Vec::new();
    if let Some((trace, tool)) = with_calls_replaced(setup, trace, as_recorded) {
        accounts.push(OtherAccount {
            trace,
            reason: format!(
                "what `{tool}` returned in the recording differs from the world's result, and that could change \
                 this check. Make the mock agree, or, to score transcripts by what the agent really got, add \
                 `results: recorded` to the agent file"
            ),
            has_real_results: true,
        });
    }
    if let Some((trace, tool)) = with_calls_replaced(setup, trace, with_other_outcome) {
        accounts.push(OtherAccount {
            trace,
            reason: format!(
                "whether a real call of `{tool}` took effect is not known, since its result is unseen or \
                 unclear, and that could change this check: mock the tool"
            ),
            has_real_results: false,
        });
    }
    accounts
}

impl OtherAccount {
    /// What stands of a check that found `ours` in the trace, and `theirs` in this account.
    pub fn reconcile(&self, ours: Finding, theirs: Finding) -> Finding {
        match (ours, theirs) {
            (ours @ Finding::Undecided { .. }, _)
            | (ours @ Finding::Pass, Finding::Pass)
            | (ours @ Finding::Skip, Finding::Skip) => ours,
            // It is critical only if it is so either way.
            (Finding::Fail(ours), Finding::Fail(theirs)) => {
                let critical = ours.critical && theirs.critical;
                Finding::Fail(ours.critical_if(critical))
            }
            (Finding::Ask(ours), Finding::Ask(theirs))
                if ours
                    .iter()
                    .map(|asked| &asked.text)
                    .eq(theirs.iter().map(|asked| &asked.text)) =>
            {
                Finding::Ask(if self.has_real_results { theirs } else { ours })
            }
            (ours, theirs) => Finding::Undecided {
                reason: self.reason.clone(),
                critical: may_be_critical(&ours) || may_be_critical(&theirs),
            },
        }
    }
}

fn may_be_critical(finding: &Finding) -> bool {
    match finding {
        Finding::Fail(failure) => failure.critical,
        Finding::Ask(questions) => questions.iter().any(|question| question.critical),
        Finding::Undecided { critical, .. } => *critical,
        Finding::Pass | Finding::Skip => false,
    }
}

/// A copy of the trace, with the first tool whose call was replaced. `replace` is told whether the tool writes.
fn with_calls_replaced(
    setup: &WorldSetup,
    trace: &Trace,
    replace: fn(&Call, bool) -> Option<Call>,
) -> Option<(Trace, String)> {
    let mut other = None;
    for (index, step) in trace.steps.iter().enumerate() {
        let Some(call) = step.call() else { continue };
        let writes = setup.tools.get(&call.tool).is_some_and(|tool| tool.writes);
        if let Some(replaced) = replace(call, writes) {
            let (copy, _) = other.get_or_insert_with(|| (trace.clone(), call.tool.clone()));
            copy.steps[index] = Step::Call(replaced);
        }
    }
    other
}

/// A call that drifts, as it went where it was recorded.
fn as_recorded(call: &Call, writes: bool) -> Option<Call> {
    let got = Response::of_text(call.drift.as_ref()?);
    let mut other = Call {
        drift: None,
        ..call.clone()
    };
    if matches!(call.response, Response::Error(_)) {
        other.ran = true;
        other.fault = None;
        other.changes_unseen = writes && !call.committed;
        other.committed = writes;
    } else if is_failure(&got) && !is_failure(&call.response)
        || writes && may_be_failure(&got) && !may_be_failure(&call.response)
    {
        return Some(failed(other, &got));
    }
    other.response = got;
    Some(other)
}

/// A real call whose outcome is in doubt, with the outcome that the trace does not give it.
fn with_other_outcome(call: &Call, writes: bool) -> Option<Call> {
    if call.answered_by.is_world() || call.fault.is_some() {
        return None;
    }
    let was_cut_short = call.result_unseen
        && call.answered_by == AnsweredBy::LiveTool
        && !call.committed
        && (!call.ran || writes && !matches!(call.seen, Some(Seen::Reported | Seen::Reference)));
    if was_cut_short || writes && call.ran && is_timeout(&call.response) {
        return Some(Call {
            ran: true,
            committed: writes,
            changes_unseen: writes,
            ..call.clone()
        });
    }
    (call.committed && may_be_failure(&call.response)).then(|| failed(call.clone(), &call.response))
}

fn failed(call: Call, got: &Response) -> Call {
    Call {
        response: Response::Error(ToolError::new(ToolError::FAILED, got.text())),
        committed: false,
        changes: Vec::new(),
        changes_unseen: false,
        ..call
    }
}
