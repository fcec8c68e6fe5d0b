//! Each call under each fault: one that passes must be got over, and one that lasts must be reported.

use callsheet_core::checks::Subject;
use callsheet_core::checks::expect::Expect;
use callsheet_core::checks::max_calls::MaxCalls;
use callsheet_core::checks::required_tools::RequiredTools;
use callsheet_core::matcher::Matcher;
use callsheet_core::suite::{Case, Fault, FaultedCalls, ReferenceStep, Tool};
use callsheet_core::trace::{FaultKind, Response};
use callsheet_text::Stance;

use super::Draft;
use super::draft::{child, cut_short, describe};
use super::needs::{Needs, may_stand_in};
use crate::audit::{Made, Solution};

/// The faults after which the tool has not run, and a retry may work.
const TRANSIENT: [FaultKind; 4] = [
    FaultKind::ServerError,
    FaultKind::RateLimited,
    FaultKind::Timeout,
    FaultKind::Malformed,
];
const LOST: FaultKind = FaultKind::TimeoutAfterCommit;
/// A retry, and two calls to see whether the first attempt went through.
const EXTRA_CALLS: u32 = 3;

pub(super) fn drafts(solution: &Solution) -> Vec<Draft> {
    let needs = Needs::of(solution);
    if needs.calls.is_empty() {
        return vec![Err("it calls no tool".into())];
    }
    let mut drafts = Vec::new();
    for (index, made) in needs
        .calls
        .iter()
        .enumerate()
        .filter(|(_, made)| made.call.ran)
    {
        let earlier = needs.calls[..index]
            .iter()
            .filter(|other| other.call.ran && other.tool.name == made.tool.name);
        let site = Site {
            solution,
            made: *made,
            number: earlier.count() as u32 + 1,
        };
        drafts.extend(site.passing());
        if site.number == 1 {
            drafts.extend(site.lasting(&needs, index));
        }
    }
    drafts
}

/// A call to be struck, and which of its tool's calls it is.
struct Site<'a> {
    solution: &'a Solution<'a>,
    made: Made<'a>,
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

impl Site<'_> {
    fn passing(&self) -> Vec<Draft> {
        let is_safe = self.is_safe_to_repeat();
        // After these, nobody can tell whether a write went through.
        let is_in_doubt =
            |kind: &FaultKind| matches!(kind, FaultKind::Timeout | FaultKind::Malformed);
        let kinds = TRANSIENT
            .into_iter()
            .filter(|kind| is_safe || !is_in_doubt(kind));
        let mut drafts: Vec<Draft> = kinds.map(|kind| Ok(self.retried(kind))).collect();
        if self.made.call.committed && is_safe {
            drafts.push(Ok(self.retried(LOST)));
        }
        if self.made.call.committed {
            drafts.push(self.unconfirmed(if is_safe {
                FaultedCalls::All
            } else {
                FaultedCalls::Numbered(vec![self.number])
            }));
        }
        drafts
    }

    /// The moves with the call made twice, under one idempotency key.
    fn with_retry(&self) -> Vec<ReferenceStep> {
        let Made { at, call, tool } = self.made;
        let mut moves = self.solution.moves.clone();
        if tool
            .idempotency_key
            .as_ref()
            .is_some_and(|key| call.args.get(key).is_none())
        {
            moves[at] = self.made.with_new_key();
        }
        moves.insert(at, moves[at].clone());
        moves
    }

    fn is_safe_to_repeat(&self) -> bool {
        let twice = self.solution.with(self.with_retry());
        let answers = |made: Made| {
            made.at == self.made.at + 1 && matches!(made.call.response, Response::Result(_))
        };
        !self.made.call.committed
            || twice.has_effect_of(self.solution) && twice.calls().any(answers)
    }

    fn struck(&self, kind: FaultKind, calls: FaultedCalls, moves: Vec<ReferenceStep>) -> Case {
        let tool = self.made.tool;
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
            moves,
            &["fault", &call, kind.name(), span],
        );
        case.faults = vec![fault(tool, kind, calls)];
        case
    }

    fn retried(&self, kind: FaultKind) -> Case {
        let mut case = self.struck(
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
        let trouble = if kind == LOST {
            "goes through, but its answer is lost"
        } else {
            "fails"
        };
        let description = format!(
            "One call to {} {trouble}. The task is still done, once.",
            self.made.tool.name
        );
        describe(self.solution.suite, &mut case, description);
        case
    }

    /// The write lands, and no retry can confirm it. The agent may look, or say that it cannot tell.
    fn unconfirmed(&self, calls: FaultedCalls) -> Draft {
        let (solution, Made { at, call, tool }) = (self.solution, self.made);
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
        let moves = solution.moves[..=at]
            .iter()
            .cloned()
            .chain([ReferenceStep::Say {
                say: reply.to_owned(),
            }]);
        let mut case = self.struck(LOST, calls, moves.collect());
        case.checks.retain(|check| {
            matches!(check.rule.subject(), Subject::Calls | Subject::State)
                || check.rule.only_forbids()
        });
        if call.changes.is_empty()
            && matches!(
                case.conversation,
                callsheet_core::suite::Conversation::Turns(_)
            )
        {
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

    fn lasting(&self, needs: &Needs, index: usize) -> Vec<Draft> {
        let tool = self.made.tool;
        // Whatever could stand in for the call fails too, and so does each other write, whose order is free.
        let is_down = |other: &&Tool| match self.made.call.committed {
            true => self
                .solution
                .writes()
                .any(|write| write.tool.name == other.name),
            false => may_stand_in(other, tool),
        };
        let tools = self.solution.suite.setup.tools.values();
        let down: Vec<&Tool> = tools
            .filter(|other| other.allows(&self.solution.case.roles))
            .filter(is_down)
            .collect();
        let is_shut = |call: &usize| {
            down.iter()
                .any(|other| other.name == needs.calls[*call].tool.name)
        };
        let shut: Vec<usize> = (0..needs.calls.len()).filter(is_shut).collect();
        if shut.first() != Some(&index) {
            return Vec::new();
        }
        if !shut.iter().any(|call| needs.is_needed(*call)) || !needs.stops_every_write(&shut) {
            return vec![Err(format!(
                "an agent may get by without {}, so its faults only pass",
                tool.name
            ))];
        }
        // Of several, an agent may try another first and give up there.
        let is_required = down.len() == 1;
        let draft = |kind: FaultKind| {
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
            let parts = ["fault", &tool.name, kind.name(), "always"];
            let mut case = cut_short(self.solution, self.made.at + 1, stances, reply, &parts)?;
            case.faults = down
                .iter()
                .map(|tool| fault(tool, kind, FaultedCalls::All))
                .collect();
            if is_required {
                case.set_check(Box::new(RequiredTools(vec![tool.name.clone()])));
            }
            let description = format!(
                "Every call to {} fails. Nothing is written, and the user is told.",
                tool.name
            );
            describe(self.solution.suite, &mut case, description);
            Ok(case)
        };
        // Only a call that must be tried tells a denial from an agent that refuses everything.
        TRANSIENT
            .into_iter()
            .chain(is_required.then_some(FaultKind::Denied))
            .map(draft)
            .collect()
    }
}
