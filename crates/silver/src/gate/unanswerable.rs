//! A case's writer saw a few passages. Whether the rest of the feature answers it is checked here.

use callsheet_models::pool::{Answer, Request};
use serde_json::json;

use crate::Result;
use crate::candidate::{Candidate, Objection, Reason};
use crate::corpus::{Corpus, Excerpt};
use crate::project::Project;
use crate::prompts::Prompt;
use crate::reply::object::objects_in;
use crate::reply::schema::{object_schema, text_schema};

const REPLY_TOKENS: usize = 60;

/// Finds the passages closest to a case, within `budget` tokens. The expected answer is searched for
/// too, since it names the subject better than the user does.
pub(super) fn closest(case: &Candidate, corpus: &Corpus, budget: usize) -> Vec<Excerpt> {
    let found = corpus.search(&format!("{} {}", case.said(), case.expected_answer));
    // A small feature is shown whole, since the user's words may match none of it.
    let is_small = corpus.passages.iter().map(Excerpt::tokens).sum::<usize>() <= budget;
    let others: &[Excerpt] = if is_small { &corpus.passages } else { &[] };
    let mut closest = Vec::new();
    let mut spent = 0;
    for passage in found.chain(others) {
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
    let prompt = prompt.render(&json!({"question": case.said(), "passages": passages}))?;
    let schema = object_schema(&[
        ("quote", text_schema()),
        ("answered", json!({"type": "boolean"})),
    ]);
    let id = format!("confirm-{}", case.id.rsplit('-').next().unwrap_or_default());
    Ok(Request::new(
        id,
        project.checker_for(&case.origin.model),
        prompt,
        schema,
        REPLY_TOKENS,
    ))
}

/// Checks that the model's reply confirms that the passages do not answer the case.
pub(super) fn confirmed(answer: Option<&Answer>) -> std::result::Result<(), Objection> {
    let Some(answer) = answer else {
        return Err(Reason::Unconfirmed.because("no model was heard"));
    };
    let model = &answer.model;
    let verdict = objects_in(&answer.text, &["answered"])
        .pop()
        .unwrap_or_default();
    match verdict.flag("answered") {
        Some(false) => Ok(()),
        Some(true) => {
            Err(Reason::Answerable.because(format!("{model} quotes \"{}\"", verdict.text("quote"))))
        }
        None => {
            Err(Reason::Unconfirmed.because(format!("{model} gave no verdict that could be read")))
        }
    }
}
