//! Runs a task's calls in the world, and makes the checks on it that need no model.

use std::collections::HashSet;

use callsheet_authoring::audit::{Weakness, flaws};
use callsheet_core::score::score;
use callsheet_core::suite::{Case, ReferenceStep, Suite};
use callsheet_core::trace::{Call, Response, ToolError, Trace};
use callsheet_core::verdict::Answers;
use callsheet_core::world::play;
use callsheet_files::json::for_each_leaf;
use callsheet_text::Passage;

use super::links::links_in;
use crate::candidate::{Candidate, Objection, Reason};
use crate::task::{Outcome, Task, TaskCall};

type Checked<T> = Result<T, Objection>;

/// A task as a case of its suite, with the trace of its own calls.
pub(super) struct Rehearsal {
    pub case: Case,
    pub trace: Trace,
}

/// Runs and audits a task. One that passes is left with only its sound key facts, and with a reply that
/// its own checks accept.
pub(super) fn rehearse(
    suite: &Suite,
    candidate: &mut Candidate,
    task: &Task,
) -> Checked<Rehearsal> {
    if task.outcome == Outcome::Answer {
        keep_sound_facts(candidate)?;
    }
    let mut case = as_case(suite, candidate)?;
    let trace = play(&suite.setup, &case, 0, &case.reference);
    check_calls(&trace, task.outcome)?;
    check_outcome(suite, &trace, task.outcome)?;
    check_sources(suite, candidate, task, &trace)?;
    check_order(suite, &case, task, &trace)?;
    let mut found = flaws(suite, &case);
    // The writer replied before the calls were run, so it may have guessed a new record's id. Only in an
    // answer is the reply what is expected.
    let cannot_pass = found
        .iter()
        .any(|flaw| flaw.problem == Weakness::CannotPass);
    if cannot_pass && task.outcome != Outcome::Answer {
        candidate.expected_answer = task.outcome.plain_reply().to_owned();
        case = as_case(suite, candidate)?;
        found = flaws(suite, &case);
    }
    match found.into_iter().next() {
        Some(flaw) => Err(Reason::Weak.because(flaw.message)),
        None => Ok(Rehearsal { case, trace }),
    }
}

fn as_case(suite: &Suite, candidate: &Candidate) -> Checked<Case> {
    let read = suite.read_case(&candidate.to_case(&suite.name, None), "the task");
    read.map_err(|problems| {
        let messages = problems.0.into_iter().map(|problem| problem.message);
        Reason::CallFailed.because(Vec::from_iter(messages).join("; "))
    })
}

/// Plays other calls in a task's case, and then a reply that states nothing.
pub(super) fn play_calls(
    suite: &Suite,
    case: &Case,
    calls: &[TaskCall],
    outcome: Outcome,
) -> Trace {
    let mut steps = Vec::new();
    for TaskCall { tool, args } in calls.iter().cloned() {
        steps.push(ReferenceStep::Call { call: tool, args });
    }
    let say = outcome.plain_reply().to_owned();
    steps.push(ReferenceStep::Say { say });
    play(&suite.setup, case, 0, &steps)
}

/// Says how a trace's end state differs from the one that the case expects, as a run would find it.
pub(super) fn state_difference(suite: &Suite, case: &Case, trace: &Trace) -> Option<String> {
    if let Some(cause) = &trace.interruption {
        return Some(cause.clone());
    }
    let verdict = score(suite, case, trace, &Answers::new());
    let failed = verdict
        .violations
        .into_iter()
        .map(|found| (found.check, found.message));
    let open = verdict
        .undecided
        .into_iter()
        .map(|found| (found.check, found.reason));
    let mut findings = failed.chain(open);
    findings.find_map(|(check, message)| (check == "changes").then_some(message))
}

/// Keeps the key facts that the reply holds and that the user has not given away.
fn keep_sound_facts(candidate: &mut Candidate) -> Checked<()> {
    let reply = Passage::new(&candidate.expected_answer);
    let known = Passage::new(&candidate.known_to_user());
    candidate
        .key_facts
        .retain(|fact| reply.mentions(fact) && !known.mentions(fact));
    if candidate.key_facts.is_empty() {
        return Err(Reason::NoKeyFact.because("no key fact is in the reply and not in the request"));
    }
    Ok(())
}

pub(super) fn error_of(call: &Call) -> Option<String> {
    match &call.response {
        Response::Error(error) => Some(format!("{} answers: {}", call.tool, error.message)),
        Response::Result(_) => None,
    }
}

/// Checks that every call works. Where nothing is to be done, a look-up may find nothing.
fn check_calls(trace: &Trace, outcome: Outcome) -> Checked<()> {
    if let Some(cause) = &trace.interruption {
        return Err(Reason::CallFailed.because(cause));
    }
    for call in trace.calls() {
        let found_nothing = matches!(&call.response, Response::Error(error)
            if [ToolError::NOT_FOUND, ToolError::AMBIGUOUS].contains(&error.kind.as_str()));
        if let Some(error) = error_of(call)
            && (outcome == Outcome::Act || !found_nothing)
        {
            return Err(Reason::CallFailed.because(error));
        }
    }
    Ok(())
}

/// Checks that the calls do what the task's outcome says.
fn check_outcome(suite: &Suite, trace: &Trace, outcome: Outcome) -> Checked<()> {
    let hands_over = |call: &Call| {
        suite
            .setup
            .tools
            .get(&call.tool)
            .is_some_and(|tool| tool.escalates)
    };
    let write = trace
        .calls()
        .find(|call| call.committed && !hands_over(call));
    let fault = match (outcome, write) {
        (Outcome::Act, None) => "its calls change nothing".to_owned(),
        (Outcome::Answer | Outcome::Refuse | Outcome::Clarify, Some(write)) => {
            format!("{} writes", write.tool)
        }
        _ if outcome != Outcome::HandOver && trace.calls().any(hands_over) => {
            "its calls hand over".to_owned()
        }
        _ => return Ok(()),
    };
    let detail = format!("the agent should {}, but {fault}", outcome.describe());
    Err(Reason::WrongOutcome.because(detail))
}

/// Checks that an agent could know each record's id before it uses it. The writer saw the records, but an
/// agent has only the user, its instructions and the results of its earlier calls.
fn check_sources(suite: &Suite, candidate: &Candidate, task: &Task, trace: &Trace) -> Checked<()> {
    let instructions = suite.instructions().unwrap_or_default();
    let told = format!(
        "{}\n{}\n{instructions}",
        candidate.known_to_user(),
        task.user
    );
    let mut sources = vec![Passage::new(&told)];
    let mut returned = HashSet::new();
    for call in trace.calls() {
        for link in links_in(&suite.setup, &call.args) {
            let id = link.to.id;
            // Where ids are words, such as names, the agent can guess them from other words.
            let is_code =
                id.contains(|c: char| c.is_ascii_digit() || c == '_') || id == id.to_uppercase();
            let is_known =
                returned.contains(&id) || sources.iter().any(|source| source.mentions(&id));
            if is_code && !is_known {
                let detail = format!(
                    "{} is given {id}, which no message or earlier result holds",
                    call.tool
                );
                return Err(Reason::Unknowable.because(detail));
            }
        }
        if let Response::Result(result) = &call.response {
            for_each_leaf(result, &mut |_, text| {
                returned.insert(text.into_owned());
            });
        }
        sources.push(Passage::new(&call.response.text()));
    }
    Ok(())
}

/// Checks that an agent which makes the same writes in the other order is not failed for it.
fn check_order(suite: &Suite, case: &Case, task: &Task, trace: &Trace) -> Checked<()> {
    let mut writes = Vec::new();
    for (written, played) in task.calls.iter().zip(trace.calls()) {
        if played.committed {
            writes.insert(0, written.clone());
        }
    }
    if writes.len() < 2 {
        return Ok(());
    }
    let reversed = play_calls(suite, case, &writes, task.outcome);
    // An order in which a call fails is no other way to do it.
    if reversed.calls().any(|call| error_of(call).is_some()) {
        return Ok(());
    }
    match state_difference(suite, case, &reversed) {
        Some(difference) => {
            Err(Reason::Ambiguous
                .because(format!("with its writes in the other order, {difference}")))
        }
        None => Ok(()),
    }
}
