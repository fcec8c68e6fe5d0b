//! Reads the exchanges in one reply. An exchange is what a user types, with the answer that is due.

use callsheet_core::trace::{Message, Role};
use callsheet_files::digest::Digest;
use callsheet_files::json::as_text;
use callsheet_models::pool::Answer;
use callsheet_text::slug;
use serde_json::{Value, json};

use crate::candidate::{Candidate, ExpectedReply, Objection, Origin, Reason};
use crate::reply::object::{ReplyObject, objects_in, why_missing};
use crate::reply::schema::{choice_schema, list_schema, object_schema, text_schema};

/// The keys under which models put the user's turns.
const TURN_KEYS: [&str; 4] = ["turns", "messages", "input", "question"];
const USER_LABELS: [&str; 4] = ["user:", "customer:", "me:", "q:"];

pub(super) fn schema() -> Value {
    let texts = || list_schema(text_schema());
    let earlier = object_schema(&[("user", text_schema()), ("agent", text_schema())]);
    let exchange = object_schema(&[
        ("history", list_schema(earlier)),
        ("turns", texts()),
        ("follow_up", text_schema()),
        (
            "kind",
            choice_schema(&["answer", "unanswerable", "clarify"]),
        ),
        ("expected_answer", text_schema()),
        ("key_facts", texts()),
        ("grounded_in", texts()),
    ]);
    object_schema(&[("exchanges", list_schema(exchange))])
}

/// Reads a case for each of the `asked` exchanges, and for each further one that the model wrote.
/// One that cannot be used comes with an objection.
pub(super) fn read(
    answer: &Answer,
    asked: usize,
    feature: &str,
    request_id: &str,
    origin: &Origin,
) -> Vec<(Candidate, Option<Objection>)> {
    let written = objects_in(&answer.text, &TURN_KEYS);
    let nothing = ReplyObject::default();
    let mut entries = Vec::new();
    for position in 0..asked.max(written.len()) {
        let mut case = candidate(written.get(position).unwrap_or(&nothing), origin);
        let digest = Digest::of(&json!([request_id, position, case.turns]));
        case.id = format!("{}-{}", slug(feature), &digest[..10]);
        let objection = if position >= written.len() {
            Some(Reason::Unreadable.because(why_missing(answer, "exchange", written.len(), asked)))
        } else if case.turns.is_empty() {
            Some(Reason::Unreadable.because("the user says nothing"))
        } else if case.expected_answer.is_empty() {
            Some(Reason::Unreadable.because("it has no expected answer"))
        } else if position >= asked {
            Some(Reason::Surplus.because(format!("{asked} were asked for")))
        } else {
            None
        };
        entries.push((case, objection));
    }
    entries
}

fn candidate(object: &ReplyObject, origin: &Origin) -> Candidate {
    let named = slug(&object.text("kind"));
    let kind = if named.starts_with("clarif") {
        ExpectedReply::Clarify
    } else if named.starts_with("unanswer") || object.flag("unanswerable") == Some(true) {
        ExpectedReply::Unanswerable
    } else {
        ExpectedReply::Answer
    };
    // A refusal or a question back is judged on the last reply, so nothing may follow it.
    let follow_up = object
        .optional_text("follow_up")
        .filter(|_| kind == ExpectedReply::Answer);
    Candidate {
        id: String::new(),
        history: history(object),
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
        task: None,
    }
}

/// Reads the earlier messages, written as pairs or as chat messages. Only whole exchanges are kept.
fn history(object: &ReplyObject) -> Vec<Message> {
    let mut history = Vec::new();
    let mut asked = String::new();
    for earlier in object.objects("history") {
        let (user, agent) = match earlier.text("role").to_lowercase().as_str() {
            "" => (earlier.text("user"), earlier.text("agent")),
            "user" => {
                asked = earlier.text("content");
                continue;
            }
            _ => (std::mem::take(&mut asked), earlier.text("content")),
        };
        if !user.is_empty() && !agent.is_empty() {
            let pair = [(Role::User, user), (Role::Assistant, agent)];
            history.extend(pair.map(|(role, content)| Message::new(role, content)));
        }
    }
    history
}

/// Reads a turn that is written as text or as a chat message. Only the user's messages count.
fn turn(written: &Value) -> Option<String> {
    let is_users = written["role"]
        .as_str()
        .is_none_or(|role| role.eq_ignore_ascii_case("user"));
    let text = ["content", "text", "say", "user"]
        .iter()
        .find_map(|key| written.get(key))
        .unwrap_or(written);
    if !is_users || text.is_null() {
        return None;
    }
    let text = as_text(text)?;
    let text = without_label(text.trim());
    (!text.is_empty()).then(|| text.to_owned())
}

fn without_label(text: &str) -> &str {
    for label in USER_LABELS {
        if let Some((start, rest)) = text.split_at_checked(label.len())
            && start.eq_ignore_ascii_case(label)
        {
            return rest.trim();
        }
    }
    text
}
