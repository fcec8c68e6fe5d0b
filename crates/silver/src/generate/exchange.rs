//! The exchanges in one reply.

use callsheet_files::digest::Digest;
use callsheet_files::json::{as_text, shortened};
use callsheet_models::pool::Answer;
use serde_json::{Value, json};

use crate::candidate::{Candidate, Fault, Kind, Origin, Reason};
use crate::lenient::{Object, list_schema, object_schema, objects, slug, text_schema};

const TURN_KEYS: [&str; 4] = ["turns", "messages", "input", "question"];
const OWN_LABELS: [&str; 4] = ["user:", "customer:", "me:", "q:"];

pub(super) fn schema() -> Value {
    let texts = || list_schema(text_schema());
    let exchange = object_schema(&[
        ("turns", texts()),
        ("follow_up", text_schema()),
        (
            "kind",
            json!({"type": "string", "enum": ["answer", "unanswerable", "clarify"]}),
        ),
        ("expected_answer", text_schema()),
        ("key_facts", texts()),
        ("grounded_in", texts()),
    ]);
    object_schema(&[("exchanges", list_schema(exchange))])
}

/// An entry for each of the `asked` exchanges, and for each further one that the model wrote.
pub(super) fn read(
    answer: &Answer,
    asked: usize,
    feature: &str,
    request_id: &str,
    origin: &Origin,
) -> Vec<(Candidate, Option<Fault>)> {
    let written = objects(&answer.text, &TURN_KEYS);
    let nothing = Object(Default::default());
    let entry = |position: usize| {
        let mut case = candidate(written.get(position).unwrap_or(&nothing), origin);
        let digest = Digest::of(&json!([request_id, position, case.turns]));
        case.id = format!("{}-{}", slug(feature), &digest[..10]);
        let fault = match written.get(position) {
            None if answer.cut_off => (
                Reason::Unreadable,
                "the reply was cut off: raise the model's `max_tokens`".into(),
            ),
            None if written.is_empty() => (
                Reason::Unreadable,
                format!(
                    "the reply has no exchange: \"{}\"",
                    shortened(&answer.text, 120)
                ),
            ),
            None => (
                Reason::Unreadable,
                format!("the reply has {} of {asked} exchanges", written.len()),
            ),
            Some(_) if case.turns.is_empty() => {
                (Reason::Unreadable, "the user says nothing".into())
            }
            Some(_) if case.expected_answer.is_empty() => {
                (Reason::Unreadable, "it has no expected answer".into())
            }
            Some(_) if position >= asked => (Reason::Surplus, format!("{asked} were asked for")),
            Some(_) => return (case, None),
        };
        (case, Some(fault))
    };
    (0..asked.max(written.len())).map(entry).collect()
}

fn candidate(object: &Object, origin: &Origin) -> Candidate {
    let named = slug(&object.text("kind"));
    let kind = match object.flag("unanswerable") {
        _ if named.starts_with("clarif") => Kind::Clarify,
        _ if named.starts_with("unanswer") => Kind::Unanswerable,
        Some(true) => Kind::Unanswerable,
        _ => Kind::Answer,
    };
    // A refusal or a question back is judged on the last reply, so nothing may follow it.
    let follow_up = Some(object.text("follow_up")).filter(|goal| {
        kind == Kind::Answer && !["", "none", "n-a", "null"].contains(&slug(goal).as_str())
    });
    Candidate {
        id: String::new(),
        turns: TURN_KEYS
            .iter()
            .flat_map(|key| object.list(key))
            .filter_map(turn)
            .collect(),
        follow_up,
        kind,
        expected_answer: object.text("expected_answer"),
        key_facts: object.texts("key_facts"),
        grounded_in: object.texts("grounded_in"),
        origin: origin.clone(),
    }
}

/// A message as text, or as a chat message of which only the user's count.
fn turn(written: &Value) -> Option<String> {
    let is_users = written["role"]
        .as_str()
        .is_none_or(|role| role.eq_ignore_ascii_case("user"));
    let text = ["content", "text", "say", "user"]
        .iter()
        .find_map(|key| written.get(key))
        .unwrap_or(written);
    let text = as_text(text).filter(|_| is_users && !text.is_null())?;
    let text = text.trim();
    let label = OWN_LABELS.iter().find(|label| {
        text.get(..label.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(label))
    });
    Some(
        text[label.map_or(0, |label| label.len())..]
            .trim()
            .to_owned(),
    )
    .filter(|text| !text.is_empty())
}
