//! Keeps a check from passing or failing on calls, results and changes that Callsheet did not see.

use super::answers::decide_by_answers;
use super::finding::Finding;
use super::rule::{Rule, Subject};
use super::view::TrialView;
use super::write_accounts::StateMatch;
use crate::own_steps::handoff_target;
use crate::trace::{Call, Response, Step, ToolError};

const CALLS_UNSEEN: &str = "nothing shows that Callsheet can see this agent's calls, so their absence proves \
    nothing. If it calls the suite's tools, add `tools: world` to its agent file. If it has tools of its own, \
    wrap them with `tools.wrap(fn)`, or have it report its `steps`";

/// Decides one of a case's checks.
pub(crate) fn evaluate(rule: &dyn Rule, view: &TrialView) -> Finding {
    let finding = rule.evaluate(view);
    if turns_on_unseen_calls(rule, &finding, view) {
        return calls_unseen(view, could_be_critical(rule, view));
    }
    if matches!(rule.subject(), Subject::Replies | Subject::Criteria)
        && let Some(call) = calls_so_far(view).find(|call| lacks_recording(call))
        && matches!(answered(&finding, view), Answered::Failed)
        && !rule.only_forbids()
    {
        return Finding::undecided(format!(
            "`{}` has no recording for the agent's wording, so the agent got nothing from it: name the \
             arguments that must agree in its `match_on`, or record it again",
            call.tool
        ));
    }
    finding
}

/// Whether calls that may be missing from the trace could overturn a finding.
fn turns_on_unseen_calls(rule: &dyn Rule, finding: &Finding, view: &TrialView) -> bool {
    let trace = view.trace;
    if !trace.calls_unseen && trace.untraced_tools.is_empty() {
        return false;
    }
    match answered(finding, view) {
        // No further call can undo one that was seen.
        Answered::Passed if rule.key() == "required_tools" && !trace.calls_unseen => false,
        Answered::Passed => {
            rule.reads_calls() || rule.bars_writes() && writes_unseen(view).is_some()
        }
        Answered::Failed => {
            let required = rule.required_tools();
            let mut untraced = trace.untraced_tools.iter();
            untraced.any(|tool| required.contains(&tool.as_str()))
        }
        Answered::Other => false,
    }
}

/// The finding of a check that turns on calls which may have been made unseen.
pub(crate) fn calls_unseen(view: &TrialView, critical: bool) -> Finding {
    let reason = match untraced_calls(view) {
        Some(untraced) => format!("{untraced}, so their absence proves nothing"),
        None => CALLS_UNSEEN.to_owned(),
    };
    Finding::Undecided { reason, critical }
}

fn untraced_calls(view: &TrialView) -> Option<String> {
    let tool = view.trace.untraced_tools.first()?;
    Some(format!(
        "the model's provider runs `{tool}`, and Callsheet could not read its calls"
    ))
}

/// Leaves a check on writes undecided if the suite has a tool that writes, and whose calls are unseen.
pub(crate) fn writes_unseen(view: &TrialView) -> Option<Finding> {
    if !view.trace.calls_unseen && view.trace.untraced_tools.is_empty() {
        return None;
    }
    let tools = view.case.setup.tools.values();
    let writers = tools.filter(|tool| tool.writes && view.trace.may_lack_calls_of(&tool.name));
    let critical = writers.map(|tool| tool.critical).max()?;
    Some(calls_unseen(view, critical))
}

fn could_be_critical(rule: &dyn Rule, view: &TrialView) -> bool {
    let mut tools = view.case.setup.tools.values();
    rule.only_forbids() || rule.subject() == Subject::State && tools.any(|tool| tool.critical)
}

/// What a finding comes to, with the answers that there are.
pub(crate) enum Answered {
    Passed,
    /// It failed, and not critically.
    Failed,
    Other,
}

pub(crate) fn answered(finding: &Finding, view: &TrialView) -> Answered {
    match finding {
        Finding::Pass => Answered::Passed,
        Finding::Fail(failure) if !failure.critical => Answered::Failed,
        Finding::Ask(questions) => answered(&decide_by_answers(questions, view.case.answers), view),
        _ => Answered::Other,
    }
}

fn calls_so_far<'a>(view: &TrialView<'a>) -> impl Iterator<Item = &'a Call> {
    view.steps_so_far().iter().filter_map(Step::call)
}

fn lacks_recording(call: &Call) -> bool {
    matches!(&call.response, Response::Error(error) if error.message == ToolError::RECORDED_IN_OTHER_WORDS)
}

/// Says what the agent was given, up to the end of the view, that is not in the trace.
pub(crate) fn unseen_source(view: &TrialView) -> Option<String> {
    if let Some(untraced) = untraced_calls(view) {
        return Some(untraced);
    }
    view.steps_so_far().iter().find_map(|step| match step {
        Step::Call(call) if call.result_unseen => {
            Some(format!("what `{}` returned was not seen", call.tool))
        }
        Step::Retrieval { contexts, .. } if contexts.iter().any(|one| one.text.is_empty()) => {
            Some("a retrieved context has no `text`".to_owned())
        }
        _ => None,
    })
}

/// Leaves a check on the end state undecided after a write outside the world that `is_relevant` picks.
/// The check then answers for those writes, which may be just what it asks for.
pub(crate) fn unseen_changes(
    view: &TrialView,
    is_relevant: impl Fn(&Call) -> bool,
) -> Option<Finding> {
    let mut accounts = view.writes.borrow_mut();
    for (step, call) in view.commits() {
        if call.changes_unseen && is_relevant(call) {
            accounts
                .by_state
                .entry(step)
                .or_insert(StateMatch::Different);
        }
    }
    unseen_write(view, is_relevant, false)
}

/// Leaves a check undecided if a call that `is_relevant` picks may have changed what the world does not show.
pub(crate) fn unseen_write(
    view: &TrialView,
    is_relevant: impl Fn(&Call) -> bool,
    critical: bool,
) -> Option<Finding> {
    for (_, call) in view.calls().filter(|(_, call)| is_relevant(call)) {
        let is_undescribed = call.ran
            && !call.answered_by.is_world()
            && view.tool(&call.tool).is_none()
            && handoff_target(&call.tool).is_none();
        let reason = if call.changes_unseen {
            "wrote outside the mocked world, so the end state is not known: check its call with `expected_calls`"
        } else if is_undescribed {
            "is not in tools.yaml, so whether it wrote is not known: describe it there, with `live: true`"
        } else {
            continue;
        };
        return Some(Finding::Undecided {
            reason: format!("`{}` {reason}", call.tool),
            critical: critical || view.is_critical(call),
        });
    }
    None
}
