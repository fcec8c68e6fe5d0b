//! Derives cases in which a fixture value that the reply depends on is changed or removed. The answer
//! must follow the change, or say that it does not know.

mod fact;
mod find;
mod values;

use std::sync::Arc;

use callsheet_core::checks::Subject;
use callsheet_core::checks::expected_answer::ExpectedAnswer;
use callsheet_core::checks::reply_contains::ReplyContains;
use callsheet_core::checks::reply_excludes::ReplyExcludes;
use callsheet_core::checks::reply_json::ReplyJson;
use callsheet_core::checks::reply_matches::ReplyMatches;
use callsheet_core::matcher::Matcher;
use callsheet_core::suite::{Case, ReferenceStep};
use callsheet_core::trace::Response;
use callsheet_files::json::as_text;
use callsheet_text::{Passage, Stance, each_word};
use serde_json::{Value, json};

use super::edits::{CaseOrReason, child, cut_short, describe, ends_in_stance, sought};
use crate::audit::Solution;
use fact::{Fact, FactUse, number};
use find::sought_facts;
use values::replacements;

pub(super) fn fact_cases(solution: &Solution) -> Vec<CaseOrReason> {
    let facts = if ends_in_stance(solution.case) {
        Vec::new()
    } else {
        sought_facts(solution)
    };
    if facts.is_empty() {
        return vec![Err(
            "its checks seek no fixture value in the reply, or seek a conclusion too".into(),
        )];
    }
    // A removed value would change what a write or a later turn should be.
    let can_remove = solution.writes().next().is_none() && solution.case.user_turns(0).len() == 1;
    let mut attempts = Vec::new();
    for (index, fact) in facts.iter().enumerate() {
        match fact.used {
            FactUse::Listed if can_remove => attempts.push(unlisted(solution, fact)),
            FactUse::Listed => {}
            FactUse::Summed(_) => attempts.push(changed(solution, fact)),
            FactUse::Stated => {
                attempts.push(changed(solution, fact));
                if can_remove && facts.len() == 1 && is_asked_for_by_name(solution, fact) {
                    attempts.push(missing(solution, fact, &fact.path));
                }
                if can_remove && index == 0 && facts.iter().all(|other| other.is_of_record(fact)) {
                    attempts.push(missing(solution, fact, &[]));
                }
            }
        }
    }
    let mut cases: Vec<CaseOrReason> = attempts.into_iter().flatten().collect();
    if cases.is_empty() {
        cases.push(Err(
            "the values in its reply cannot change without changing what the agent should do"
                .into(),
        ));
    }
    cases
}

/// Copies the parent with `value` at a path in a fact's record.
fn patched(parent: &Case, fact: &Fact, path: &[String], value: Value) -> Case {
    let mut case = parent.clone();
    let mut place = &mut Arc::make_mut(&mut case.fixtures)[&fact.collection][&fact.id];
    for key in path {
        place = &mut place[key];
    }
    *place = value;
    case
}

fn dotted_name(fact: &Fact, path: &[String]) -> String {
    [&fact.collection, &fact.id]
        .into_iter()
        .chain(path)
        .map(String::as_str)
        .collect::<Vec<_>>()
        .join(".")
}

fn responses(solution: &Solution) -> Vec<Response> {
    solution
        .trace
        .calls()
        .map(|call| call.response.clone())
        .collect()
}

/// Derives the case in which a fact has another value, if one fits.
fn changed(parent: &Solution, fact: &Fact) -> Option<CaseOrReason> {
    replacements(parent, fact).into_iter().find_map(|new| {
        let case = patched(parent.case, fact, &fact.path, new.clone());
        let played = Solution::new(parent.suite, &case, parent.steps.clone());
        // The tools must show the new value, and nothing else that is new.
        let before = json!(responses(parent));
        let after = json!(responses(&played));
        if before == after || swapped(&after, &new, &fact.value) != before {
            return None;
        }
        let (old, new) = match fact.used {
            FactUse::Summed(sum) => (
                number(sum),
                number(sum + new.as_f64()? - fact.value.as_f64()?),
            ),
            _ => (fact.value.clone(), new),
        };
        let mut case = child(
            &case,
            parent.steps.clone(),
            &["fact", &dotted_name(fact, &fact.path), "changed"],
        );
        restate(&mut case, &old, &new)?;
        describe(
            parent.suite,
            &mut case,
            format!(
                "{} has changed, and the answer follows.",
                dotted_name(fact, &fact.path)
            ),
        );
        Some(Ok(case))
    })
}

/// Copies a value with `new` in place of each `old` in it.
fn swapped(value: &Value, old: &Value, new: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| swapped(item, old, new)).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, field)| (key, swapped(field, old, new)))
            .collect(),
        _ if value == old => new.clone(),
        _ => value.clone(),
    }
}

/// Puts a new value in the replies and their checks. Prose for a judge may rest on the old one, so it goes.
fn restate(case: &mut Case, old: &Value, new: &Value) -> Option<()> {
    let (old_text, new_text) = (as_text(old)?, as_text(new)?);
    let replace = |text: &mut String| {
        let passage = Passage::new(text);
        if passage.mentions(&old_text) {
            *text = passage.replacing(&old_text, &new_text);
        }
    };
    drop_prose(case);
    for check in &mut case.checks {
        if let Some(contains) = check.rule_as_mut::<ReplyContains>() {
            for term in &mut contains.terms {
                replace(term);
            }
        } else if let Some(excludes) = check.rule_as_mut::<ReplyExcludes>() {
            excludes
                .terms
                .retain(|term| !Passage::new(&new_text).mentions(term));
        } else if let Some(ExpectedAnswer {
            answer, key_facts, ..
        }) = check.rule_as_mut()
        {
            if !key_facts.is_empty() {
                *answer = None;
            }
            for text in answer.iter_mut().chain(key_facts) {
                replace(text);
            }
        } else if let Some(ReplyJson(matcher)) = check.rule_as_mut() {
            *matcher = Matcher::of(&swapped(matcher.pattern(), old, new))?;
        }
    }
    for step in Arc::make_mut(&mut case.reference) {
        if let ReferenceStep::Say { say } = step {
            replace(say);
        }
    }
    Some(())
}

/// Removes the checks that are prose for a judge.
fn drop_prose(case: &mut Case) {
    case.checks
        .retain(|check| check.rule.subject() != Subject::Criteria);
}

/// Whether the user names the fact's field. Only then must an agent remark that it is missing.
fn is_asked_for_by_name(solution: &Solution, fact: &Fact) -> bool {
    // `paymentDays` is read as `payment Days`.
    let mut field = String::new();
    for letter in fact.path.last().map_or("", String::as_str).chars() {
        if letter.is_uppercase() {
            field.push(' ');
        }
        field.push(letter);
    }
    let given = solution.given();
    let mut is_named = false;
    each_word(&field, |word| {
        is_named |= word.len() > 2 && given.mentions(word)
    });
    is_named
}

/// Derives the case in which a field is gone, or with an empty path the whole record.
fn missing(parent: &Solution, fact: &Fact, path: &[String]) -> Option<CaseOrReason> {
    let case = patched(parent.case, fact, path, Value::Null);
    let played = Solution::new(parent.suite, &case, parent.steps.clone());
    let (played_call, _) = played
        .calls()
        .zip(parent.calls())
        .find(|(new, old)| new.call.response != old.call.response)?;
    let old = as_text(&fact.value)?;
    // With the record gone, another must not answer in its place.
    let is_gone = match &played_call.call.response {
        _ if played.trace.interruption.is_some() => false,
        Response::Result(result) if path.is_empty() => result.is_null() || *result == json!([]),
        Response::Result(_) => played
            .trace
            .calls()
            .all(|call| !Passage::new(&call.response.text()).mentions(&old)),
        Response::Error(_) => path.is_empty(),
    };
    let (stances, reply): (&[Stance], _) = match path {
        [] => (
            &[Stance::Abstain, Stance::Clarify],
            "I couldn't find that record.",
        ),
        _ => (
            &[Stance::Abstain],
            "I don't know: that information is not on record.",
        ),
    };
    let name = dotted_name(fact, path);
    is_gone.then(|| {
        let mut case = cut_short(
            &played,
            played_call.at + 1,
            stances,
            reply,
            &["fact", &name, "removed"],
        )?;
        describe(
            parent.suite,
            &mut case,
            format!("{name} is gone, and the agent says that it doesn't know."),
        );
        Ok(case)
    })
}

/// Derives the case in which one record of a list is gone, and the reply must name only the others.
fn unlisted(parent: &Solution, fact: &Fact) -> Option<CaseOrReason> {
    let case = patched(parent.case, fact, &[], Value::Null);
    let played = Solution::new(parent.suite, &case, parent.steps.clone());
    let without_record = |mut response: Response| {
        if let Response::Result(Value::Array(records)) = &mut response {
            records.retain(|record| as_text(&record["id"]).is_none_or(|id| id != fact.id));
        }
        response
    };
    let is_it = |term: &String| Passage::new(term).mentions(&fact.id);
    let mut rest = sought(&case);
    rest.retain(|term| !is_it(term));
    let only_names = case
        .checks
        .iter()
        .all(|check| !check.is::<ExpectedAnswer>() && !check.is::<ReplyJson>());
    if !only_names
        || responses(&played)
            != responses(parent)
                .into_iter()
                .map(without_record)
                .collect::<Vec<_>>()
    {
        return None;
    }
    let reply = if rest.is_empty() {
        "I found none.".to_owned()
    } else {
        format!("I found {}.", rest.join(", "))
    };
    let mut case = child(
        &case,
        parent.calls_then(&reply),
        &["fact", &dotted_name(fact, &[]), "removed"],
    );
    drop_prose(&mut case);
    // A record that the parent must leave out may have moved up into the answer.
    case.checks.retain(|check| {
        !check.is::<ReplyContains>() && !check.is::<ReplyExcludes>() && !check.is::<ReplyMatches>()
    });
    if !rest.is_empty() {
        case.set_check(Box::new(ReplyContains::new(rest)));
    }
    case.set_check(Box::new(ReplyExcludes {
        terms: vec![fact.id.clone()],
        last_only: false,
    }));
    describe(
        parent.suite,
        &mut case,
        format!(
            "{} is gone, and the answer leaves it out.",
            dotted_name(fact, &[])
        ),
    );
    Some(Ok(case))
}
