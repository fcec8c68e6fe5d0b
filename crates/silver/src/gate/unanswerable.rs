//! A case's writer saw a few passages. Whether the rest of the feature answers it is checked here.

use callsheet_models::pool::{Answer, Request};
use serde_json::json;

use crate::Result;
use crate::candidate::{Candidate, Fault, Reason};
use crate::corpus::{Corpus, Excerpt};
use crate::family::family;
use crate::lenient::{object_schema, objects, text_schema};
use crate::project::Project;
use crate::prompts::Prompt;

const REPLY_TOKENS: usize = 60;

/// The best passages within `budget`. The expected answer names the subject in better words than the user's.
pub(super) fn closest(case: &Candidate, corpus: &Corpus, budget: usize) -> Vec<Excerpt> {
    let found = corpus.search(&format!("{} {}", case.said(), case.expected_answer));
    // A small feature is shown whole, since the user's words may match none of it.
    let is_small = corpus.passages.iter().map(Excerpt::tokens).sum::<usize>() <= budget;
    let (mut closest, mut spent) = (Vec::new(), 0);
    for passage in found.chain(corpus.passages.iter().filter(|_| is_small)) {
        if !closest.contains(passage) {
            spent += passage.tokens();
            if spent > budget {
                break;
            }
            closest.push(passage.clone());
        }
    }
    closest
}

/// Asks a model of another family than the writer's, where the project has one.
pub(super) fn request(
    case: &Candidate,
    passages: &[Excerpt],
    project: &Project,
    prompt: &Prompt,
) -> Result<Request> {
    let other = project
        .models
        .iter()
        .find(|model| family(&model.name) != family(&case.origin.model));
    let prompt = prompt.render(&json!({"question": case.said(), "passages": passages}))?;
    let schema = object_schema(&[
        ("quote", text_schema()),
        ("answered", json!({"type": "boolean"})),
    ]);
    let id = format!("confirm-{}", case.id.rsplit('-').next().unwrap_or_default());
    Ok(Request::new(
        id,
        other.unwrap_or(&project.models[0]),
        prompt,
        schema,
        REPLY_TOKENS,
    ))
}

pub(super) fn confirmed(answer: Option<&Answer>) -> std::result::Result<(), Fault> {
    let Some(answer) = answer else {
        return Err((Reason::Unconfirmed, "no model was heard".to_owned()));
    };
    let verdict = objects(&answer.text, &["answered"]).pop();
    match verdict.and_then(|verdict| Some((verdict.flag("answered")?, verdict.text("quote")))) {
        Some((false, _)) => Ok(()),
        Some((true, quote)) => Err((
            Reason::Answerable,
            format!("{} quotes \"{quote}\"", answer.model),
        )),
        None => Err((
            Reason::Unconfirmed,
            format!("{} gave no verdict that could be read", answer.model),
        )),
    }
}
