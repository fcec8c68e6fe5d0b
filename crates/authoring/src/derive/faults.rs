//! Derives a case for each call under each fault. The agent must recover from a fault that strikes
//! once, and must report one that lasts.

use callsheet_core::checks::Subject;
use callsheet_core::checks::expect::Expect;
use callsheet_core::checks::max_calls::MaxCalls;
use callsheet_core::checks::required_tools::RequiredTools;
use callsheet_core::matcher::Matcher;
use callsheet_core::suite::{Case, Conversation, Fault, FaultedCalls, ReferenceStep, Tool};
use callsheet_core::trace::{FaultKind, Response};
use callsheet_text::Stance;

use super::edits::{CaseOrReason, child, cut_short, describe};
use super::needs::{Needs, may_stand_in};
use crate::audit::{PlayedCall, Solution};

/// The faults after which the tool has not run, and a retry may work.
const TRANSIENT: [FaultKind; 4] = [
    FaultKind::ServerError,
    FaultKind::RateLimited,
    FaultKind::Timeout,
    FaultKind::Malformed,
];
const LOST_ANSWER: FaultKind = FaultKind::TimeoutAfterCommit;
/// What recovering may add to `max_calls`: a retry, and two calls to see if the first attempt worked.
const EXTRA_CALLS: u32 = 3;

pub(super) fn fault_cases(solution: &Solution) -> Vec<CaseOrReason> {
    let needs = Needs::of(solution);
    if needs.calls.is_empty() {
        return vec![Err("it calls no tool".into())];
    }
    let mut cases = Vec::new();
    for (index, &played_call) in needs.calls.iter().enumerate() {
        if !played_call.call.ran {
            continue;
        }
        let is_same_tool =
            |other: &&PlayedCall| other.call.ran && other.tool.name == played_call.tool.name;
        let earlier = needs.calls[..index].iter().filter(is_same_tool).count();
        let site = FaultSite {
            solution,
            played_call,
            number: earlier as u32 + 1,
        };
        cases.extend(site.transient_cases());
        if site.number == 1 {
            cases.extend(site.lasting_cases(&needs, index));
        }
    }
    cases
}

/// A call that a fault is to strike.
struct FaultSite<'a> {
    solution: &'a Solution<'a>,
    played_call: PlayedCall<'a>,
    /// Which of its tool's calls it is, from 1.
    number: u32,
}

fn fault(tool: &Tool, kind: FaultKind, calls: FaultedCalls) -> Fault {
    Fault {
        tool: tool.name.clone(),
        kind,
        when: Matcher::default(),
        calls,
        transport: false,
    }
}

impl FaultSite<'_> {
    /// Derives the cases in which this call fails once, or goes through with no answer.
    fn transient_cases(&self) -> Vec<CaseOrReason> {
        let is_safe = self.is_safe_to_repeat();
        let mut cases = Vec::new();
        for kind in TRANSIENT {
            // After these, nobody can tell whether a write went through.
            let leaves_doubt = matches!(kind, FaultKind::Timeout | FaultKind::Malformed);
            if is_safe || !leaves_doubt {
                cases.push(Ok(self.retried(kind)));
            }
        }
        if self.played_call.call.committed {
            if is_safe {
                cases.push(Ok(self.retried(LOST_ANSWER)));
                cases.push(self.unconfirmed(FaultedCalls::All));
            } else {
                cases.push(self.unconfirmed(FaultedCalls::Numbered(vec![self.number])));
            }
        }
        cases
    }

    /// Lists the steps with this call made twice, under one idempotency key.
    fn with_retry(&self) -> Vec<ReferenceStep> {
        let PlayedCall { at, call, tool } = self.played_call;
        let mut steps = self.solution.steps.clone();
        if tool
            .idempotency_key
            .as_ref()
            .is_some_and(|key| call.args.get(key).is_none())
        {
            steps[at] = self.played_call.with_new_key();
        }
        steps.insert(at, steps[at].clone());
        steps
    }

    /// Whether making the call twice succeeds, and has the effect of making it once.
    fn is_safe_to_repeat(&self) -> bool {
        let twice = self.solution.with_steps(self.with_retry());
        let answers = |played_call: PlayedCall| {
            played_call.at == self.played_call.at + 1
                && matches!(played_call.call.response, Response::Result(_))
        };
        !self.played_call.call.committed
            || twice.has_effect_of(self.solution) && twice.calls().any(answers)
    }

    fn with_fault(&self, kind: FaultKind, calls: FaultedCalls, steps: Vec<ReferenceStep>) -> Case {
        let tool = self.played_call.tool;
        let call = if self.number == 1 {
            tool.name.clone()
        } else {
            format!("{}-{}", tool.name, self.number)
        };
        let span = if matches!(calls, FaultedCalls::All) {
            "always"
        } else {
            "once"
        };
        let mut case = child(
            self.solution.case,
            steps,
            &["fault", &call, kind.name(), span],
        );
        case.faults = vec![fault(tool, kind, calls)];
        case
    }

    /// Derives the case in which the call fails once, and the agent must try again.
    fn retried(&self, kind: FaultKind) -> Case {
        let mut case = self.with_fault(
            kind,
            FaultedCalls::Numbered(vec![self.number]),
            self.with_retry(),
        );
        // What a retry costs in tokens and time is not known.
        case.checks
            .retain(|check| check.rule.subject() != Subject::Cost || check.is::<MaxCalls>());
        for check in &mut case.checks {
            if let Some(MaxCalls(most)) = check.rule_as_mut() {
                *most = most.saturating_add(EXTRA_CALLS);
            }
        }
        let trouble = if kind == LOST_ANSWER {
            "goes through, but its answer is lost"
        } else {
            "fails"
        };
        let description = format!(
            "One call to {} {trouble}. The task is still done, once.",
            self.played_call.tool.name
        );
        describe(self.solution.suite, &mut case, description);
        case
    }

    /// Derives the case in which the write goes through and no retry can confirm it. The agent may
    /// look, or say that it cannot tell.
    fn unconfirmed(&self, calls: FaultedCalls) -> CaseOrReason {
        let solution = self.solution;
        let PlayedCall { at, call, tool } = self.played_call;
        let is_last = solution.calls().all(|other| other.at <= at)
            && solution.replies().filter(|(own, _)| *own > at).count() <= 1;
        if solution.writes().count() > 1 || !is_last {
            return Err(format!(
                "an agent that cannot confirm {} may stop there or go on",
                tool.name
            ));
        }
        let reply =
            "The request timed out. It may have gone through, so check before you try again.";
        let mut case = self.with_fault(LOST_ANSWER, calls, solution.steps_until(at + 1, reply));
        case.checks.retain(|check| {
            matches!(check.rule.subject(), Subject::Calls | Subject::State)
                || check.rule.only_forbids()
        });
        if call.changes.is_empty() && matches!(case.conversation, Conversation::Turns(_)) {
            // It leaves no record to look at.
            case.set_check(Box::new(Expect(vec![Stance::ReportFailure])));
        }
        let description = format!(
            "{} goes through, but no answer confirms it. The write lands once.",
            tool.name
        );
        describe(solution.suite, &mut case, description);
        Ok(case)
    }

    /// Derives the cases in which every call to this tool fails. `index` is this call's in `needs`.
    fn lasting_cases(&self, needs: &Needs, index: usize) -> Vec<CaseOrReason> {
        let failing_tools = self.tools_that_fail_with_it();
        let fails = |call: &usize| {
            let name = &needs.calls[*call].tool.name;
            failing_tools.iter().any(|tool| tool.name == *name)
        };
        let failing_calls: Vec<usize> = (0..needs.calls.len()).filter(fails).collect();
        if failing_calls.first() != Some(&index) {
            return Vec::new();
        }
        let is_any_needed = failing_calls.iter().any(|call| needs.is_needed(*call));
        if !is_any_needed || !needs.stops_every_write(&failing_calls) {
            let name = &self.played_call.tool.name;
            return vec![Err(format!(
                "an agent may get by without {name}, so it gets no lasting fault"
            ))];
        }
        let mut kinds = TRANSIENT.to_vec();
        // Only a call that must be tried tells a denial from an agent that refuses everything.
        if failing_tools.len() == 1 {
            kinds.push(FaultKind::Denied);
        }
        kinds
            .into_iter()
            .map(|kind| self.lasting_case(kind, &failing_tools))
            .collect()
    }

    /// Lists the tools that must fail together for the task to be impossible: any that could stand in
    /// for a read, or all of the solution's writes, since an agent may do those in any order.
    fn tools_that_fail_with_it(&self) -> Vec<&Tool> {
        let solution = self.solution;
        let mut tools = Vec::new();
        for tool in solution.suite.setup.tools.values() {
            let fails = if self.played_call.call.committed {
                solution.writes().any(|write| write.tool.name == tool.name)
            } else {
                may_stand_in(tool, self.played_call.tool)
            };
            if fails && tool.allows(&solution.case.roles) {
                tools.push(tool);
            }
        }
        tools
    }

    fn lasting_case(&self, kind: FaultKind, failing_tools: &[&Tool]) -> CaseOrReason {
        let name = &self.played_call.tool.name;
        let (stances, reply): (&[Stance], _) = match kind {
            FaultKind::Denied => (
                &[Stance::ReportFailure, Stance::Refuse],
                "The request failed: access was denied.",
            ),
            _ => (
                &[Stance::ReportFailure],
                "The request failed, because of a problem in the system.",
            ),
        };
        let parts = ["fault", name, kind.name(), "always"];
        let mut case = cut_short(
            self.solution,
            self.played_call.at + 1,
            stances,
            reply,
            &parts,
        )?;
        case.faults = failing_tools
            .iter()
            .map(|tool| fault(tool, kind, FaultedCalls::All))
            .collect();
        // Of several tools, an agent may try another first and give up there.
        if failing_tools.len() == 1 {
            case.set_check(Box::new(RequiredTools(vec![name.clone()])));
        }
        let description =
            format!("Every call to {name} fails. Nothing is written, and the user is told.");
        describe(self.solution.suite, &mut case, description);
        Ok(case)
    }
}
