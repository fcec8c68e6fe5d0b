//! Asks a model whether a case is true to the documents.

use callsheet_files::digest::Digest;
use callsheet_models::pool::Request;
use serde_json::{Value, json};

use crate::Result;
use crate::candidate::{Candidate, ExpectedReply};
use crate::corpus::Excerpt;
use crate::project::Project;
use crate::prompts::Prompt;
use crate::reply::schema::{choice_schema, list_schema, object_schema, text_schema};

const REPLY_TOKENS: usize = 300;

/// Writes the request that checks one case. `faults` are what reviewers found in earlier batches.
pub(super) fn request(
    case: &Candidate,
    passages: &[Excerpt],
    faults: &[String],
    project: &Project,
    prompt: &Prompt,
) -> Result<Request> {
    let values = json!({
        "product": project.product,
        "passages": passages,
        "history": case.history,
        "question": case.said(),
        "follow_up": case.follow_up,
        "kind": case.kind,
        "expected_answer": case.expected_answer,
        "cited": case.grounded_in,
        "faults": faults,
    });
    // Batch results are matched by id, and a verdict on other evidence must not be taken for this one.
    let id = format!("check-{}", &Digest::of(&values)[..16]);
    Ok(Request::new(
        id,
        project.checker_for(&case.origin.model),
        prompt.render(&values)?,
        schema(case.kind, !faults.is_empty()),
        REPLY_TOKENS,
    ))
}

/// The evidence comes before each verdict, since a model writes the keys in this order.
fn schema(kind: ExpectedReply, has_faults: bool) -> Value {
    let quotes = || ("quotes", list_schema(text_schema()));
    let flag = || json!({"type": "boolean"});
    let mut properties = if kind == ExpectedReply::Answer {
        let verdict = choice_schema(&["supported", "contradicted", "unsupported"]);
        let claim = object_schema(&[("claim", text_schema()), quotes(), ("verdict", verdict)]);
        vec![
            ("claims", list_schema(claim)),
            ("why", text_schema()),
            ("answers_user", flag()),
        ]
    } else {
        let best_reply = choice_schema(&["answer", "unanswerable", "clarify"]);
        vec![quotes(), ("why", text_schema()), ("best_reply", best_reply)]
    };
    let conflict = object_schema(&[("about", text_schema()), quotes(), ("affects_case", flag())]);
    properties.push(("conflicts", list_schema(conflict)));
    if has_faults {
        properties.push(("faults", list_schema(json!({"type": "integer"}))));
    }
    object_schema(&properties)
}
