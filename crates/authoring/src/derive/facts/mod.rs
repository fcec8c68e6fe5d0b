//! A fixture value that the reply depends on is changed or removed. The answer must follow, or abstain.

mod find;
mod values;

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
use find::{Fact, Use};
use serde_json::{Value, json};

use super::Draft;
use super::draft::{child, cut_short, describe, ends_in_stance, sought};
use crate::audit::Solution;

pub(super) fn drafts(solution: &Solution) -> Vec<Draft> {
    let facts = if ends_in_stance(solution.case) {
        Vec::new()
    } else {
        find::facts(solution)
    };
    if facts.is_empty() {
        return vec![Err(
            "its checks seek no fixture value in the reply, or seek a conclusion too".into(),
        )];
    }
    let may_lack = solution.writes().next().is_none() && solution.case.user_turns(0).len() == 1;
    let mut drafts = Vec::new();
    for (index, fact) in facts.iter().enumerate() {
        match fact.used {
            Use::Listed if may_lack => drafts.extend(unlisted(solution, fact)),
            Use::Listed => {}
            Use::Summed(_) => drafts.extend(changed(solution, fact)),
            Use::Stated => {
                drafts.extend(changed(solution, fact));
                if may_lack && facts.len() == 1 && is_asked_for_by_name(solution, fact) {
                    drafts.extend(missing(solution, fact, &fact.path));
                }
                if may_lack && index == 0 && facts.iter().all(|other| other.is_of_record(fact)) {
                    drafts.extend(missing(solution, fact, &[]));
                }
            }
        }
    }
    if drafts.is_empty() {
        drafts.push(Err(
            "the values in its reply cannot change without changing what the agent should do"
                .into(),
        ));
    }
    drafts
}

/// The parent with `value` at a path in a fact's record.
fn patched(parent: &Case, fact: &Fact, path: &[String], value: Value) -> Case {
    let mut case = parent.clone();
    let keys = [&fact.collection, &fact.id].into_iter().chain(path);
    *keys.fold(&mut case.fixtures, |value, key| &mut value[key]) = value;
    case
}

fn name(fact: &Fact, path: &[String]) -> String {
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

fn changed(parent: &Solution, fact: &Fact) -> Option<Draft> {
    values::others(parent, fact).into_iter().find_map(|new| {
        let case = patched(parent.case, fact, &fact.path, new.clone());
        let played = Solution::new(parent.suite, &case, parent.moves.clone());
        // The tools must show the new value, and nothing else that is new.
        let (before, after) = (json!(responses(parent)), json!(responses(&played)));
        if before == after || swapped(&after, &new, &fact.value) != before {
            return None;
        }
        let (old, new) = match fact.used {
            Use::Summed(sum) => (
                values::number(sum),
                values::number(sum + new.as_f64()? - fact.value.as_f64()?),
            ),
            _ => (fact.value.clone(), new),
        };
        let mut case = child(
            &case,
            parent.moves.clone(),
            &["fact", &name(fact, &fact.path), "changed"],
        );
        restate(&mut case, &old, &new)?;
        describe(
            parent.suite,
            &mut case,
            format!(
                "{} has changed, and the answer follows.",
                name(fact, &fact.path)
            ),
        );
        Some(Ok(case))
    })
}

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
        } else if let Some(ExpectedAnswer { answer, key_facts }) = check.rule_as_mut() {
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
    for step in &mut case.reference {
        if let ReferenceStep::Say { say } = step {
            replace(say);
        }
    }
    Some(())
}

fn drop_prose(case: &mut Case) {
    case.checks
        .retain(|check| check.rule.subject() != Subject::Criteria);
}

/// Only then must an agent remark on a missing field, and not just tell the rest of the record.
fn is_asked_for_by_name(solution: &Solution, fact: &Fact) -> bool {
    let spaced = |c: char| {
        if c.is_uppercase() {
            vec![' ', c]
        } else {
            vec![c]
        }
    };
    let field: String = fact
        .path
        .last()
        .into_iter()
        .flat_map(|key| key.chars())
        .flat_map(spaced)
        .collect();
    let (given, mut is_named) = (solution.given(), false);
    each_word(&field, |word| {
        is_named |= word.len() > 2 && given.mentions(word)
    });
    is_named
}

/// A field is gone, or with an empty path the whole record.
fn missing(parent: &Solution, fact: &Fact, path: &[String]) -> Option<Draft> {
    let case = patched(parent.case, fact, path, Value::Null);
    let played = Solution::new(parent.suite, &case, parent.moves.clone());
    let (made, _) = played
        .calls()
        .zip(parent.calls())
        .find(|(new, old)| new.call.response != old.call.response)?;
    let old = as_text(&fact.value)?;
    // With the record gone, another must not answer in its place.
    let is_gone = match &made.call.response {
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
    let name = name(fact, path);
    is_gone.then(|| {
        let mut case = cut_short(
            &played,
            made.at + 1,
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

/// One record of a list is gone, and the reply must name only the others.
fn unlisted(parent: &Solution, fact: &Fact) -> Option<Draft> {
    let case = patched(parent.case, fact, &[], Value::Null);
    let played = Solution::new(parent.suite, &case, parent.moves.clone());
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
    let say = if rest.is_empty() {
        "I found none.".to_owned()
    } else {
        format!("I found {}.", rest.join(", "))
    };
    let calls = parent
        .moves
        .iter()
        .filter(|step| matches!(step, ReferenceStep::Call { .. }))
        .cloned();
    let mut case = child(
        &case,
        calls.chain([ReferenceStep::Say { say }]).collect(),
        &["fact", &name(fact, &[]), "removed"],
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
        format!("{} is gone, and the answer leaves it out.", name(fact, &[])),
    );
    Some(Ok(case))
}
