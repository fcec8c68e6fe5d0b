//! A second model is given the requests and the records, but not the writer's calls, outcome or reasons.
//! It must come to the same end.

use callsheet_core::suite::Suite;
use callsheet_core::trace::Response;
use callsheet_files::json::for_each_leaf;
use callsheet_text::Passage;
use serde_json::{Value, json};

use super::links::{Link, links_in};
use super::rehearsal::{Rehearsal, error_of, play_calls, state_difference};
use super::written_calls::{calls_schema, outcome_schema, read_calls, read_outcome};
use crate::candidate::{Candidate, Objection, Reason};
use crate::reply::object::ReplyObject;
use crate::reply::schema::{list_schema, object_schema, text_schema};
use crate::task::{Outcome, Task};

/// What a user does whose writer forgot that the policy makes the agent ask.
const CONSENT: &str = "You agree when the agent asks you to confirm just that.";

pub(super) fn schema() -> Value {
    let solution = object_schema(&[
        ("number", json!({"type": "integer"})),
        ("reasoning", text_schema()),
        ("outcome", outcome_schema()),
        ("needs_consent", json!({"type": "boolean"})),
        ("calls", calls_schema()),
        ("reply", text_schema()),
        ("doubt", text_schema()),
        ("known_fault", text_schema()),
    ]);
    object_schema(&[("solutions", list_schema(solution))])
}

/// Lists the records that the writer's calls met in the whole world. One that fits the request as well
/// as the writer's, and that the sample lacked, is thus seen by the second model.
pub(super) fn records_met(suite: &Suite, rehearsals: &[&Rehearsal]) -> Vec<Link> {
    let mut named = Vec::new();
    let mut returned = Vec::new();
    for call in rehearsals.iter().flat_map(|played| played.trace.calls()) {
        named.extend(links_in(&suite.setup, &call.args));
        if let Response::Result(result) = &call.response {
            for mut link in links_in(&suite.setup, result) {
                // A search for a day's flights need not repeat the day in each.
                for_each_leaf(&call.args, &mut |_, text| {
                    link.beside.insert(text.into_owned());
                });
                returned.push(link);
            }
        }
    }
    named.extend(returned);
    named
}

/// Checks that a solution ends as the task does. If the policy makes the agent ask for consent, a task
/// that passes is left with a user who gives it.
pub(super) fn check(
    suite: &Suite,
    candidate: &mut Candidate,
    task: &Task,
    rehearsal: &Rehearsal,
    model: &str,
    solution: &ReplyObject,
) -> Result<(), Objection> {
    let (Some(outcome), Ok(calls)) = (read_outcome(solution), read_calls(solution)) else {
        let detail = format!("{model} gave no solution that could be read");
        return Err(Reason::Unsolved.because(detail));
    };
    let disagreement = |detail: String| Err(Reason::Disagreed.because(detail));
    if outcome != task.outcome {
        return disagreement(format!(
            "{model} would {}, not {}: {}",
            outcome.describe(),
            task.outcome.describe(),
            solution.text("reasoning")
        ));
    }
    let trace = play_calls(suite, &rehearsal.case, &calls, outcome);
    if let Some(difference) = state_difference(suite, &rehearsal.case, &trace) {
        let cause = trace.calls().find_map(error_of).unwrap_or(difference);
        return disagreement(format!("with the calls of {model}, {cause}"));
    }
    let reply = solution.text("reply");
    let said = Passage::new(&reply);
    if let Some(fact) = candidate.key_facts.iter().find(|fact| !said.mentions(fact)) {
        return disagreement(format!("{model} answers without \"{fact}\": {reply}"));
    }
    if let Some(doubt) = solution.optional_text("doubt") {
        return Err(Reason::Ambiguous.because(format!("{model} says: {doubt}")));
    }
    if let Some(fault) = solution.optional_text("known_fault") {
        return Err(Reason::ReviewedFault.because(format!("{model} says: {fault}")));
    }
    if outcome != Outcome::Clarify && solution.flag("needs_consent") == Some(true) {
        candidate
            .follow_up
            .get_or_insert_with(|| CONSENT.to_owned());
    }
    Ok(())
}
