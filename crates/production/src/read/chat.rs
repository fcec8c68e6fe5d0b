//! A record of a chat log: a whole conversation, or one request to a model with its response.

use callsheet_files::json::whole;
use serde_json::Value;

use super::{Piece, list, messages, take, take_text, unpacked};
use crate::Conversation;

const MESSAGES: &[&str] = &[
    "messages",
    "/request/messages",
    "/request/body/messages",
    "/body/messages",
    "/request/input",
    "conversation",
];
const ANSWER: &[&str] = &[
    "/choices/0/message",
    "/response/choices/0/message",
    "/response/body/choices/0/message",
    "/response/output",
    "response",
];
const SESSION: &[&str] = &[
    "conversation_id",
    "conversationId",
    "session_id",
    "sessionId",
    "thread_id",
    "/metadata/conversation_id",
    "/metadata/session_id",
];

/// `None` if the record has no messages.
pub(super) fn read(mut record: Value) -> Option<Result<Piece, &'static str>> {
    for body in ["request", "response"] {
        record
            .get_mut(body)
            .into_iter()
            .for_each(|body| *body = unpacked(body.take()));
    }
    let asked = Some(take(&mut record, MESSAGES)).filter(|asked| !asked.is_null())?;
    let answer = take(&mut record, ANSWER);
    let is_request = !answer.is_null() || record.get("request").is_some();
    let mut conversation = Conversation {
        session: session(&mut record),
        case: take_text(&mut record, &["case", "/metadata/case"]),
        variation: whole(&record["variation"]).unwrap_or(0),
        cut_off: record["cut_off"] == true,
        instructions: take_text(
            &mut record,
            &["system", "/request/system", "/request/instructions"],
        ),
        tools: messages::definitions(take(
            &mut record,
            &["tools", "/request/tools", "/body/tools", "functions"],
        )),
        context: vec![record],
        ..Conversation::default()
    };
    let asked = list(asked).into_iter().map(|message| (message, "user"));
    let mut all = asked.chain(
        list(answer)
            .into_iter()
            .map(|message| (message, "assistant")),
    );
    Some(
        all.try_for_each(|(message, role)| conversation.add_message(message, role))
            .map(|()| {
                let goes_on = is_request || conversation.session.is_some();
                if goes_on {
                    Piece::Request(conversation)
                } else {
                    Piece::Whole(conversation)
                }
            }),
    )
}

pub(super) fn session(record: &mut Value) -> Option<String> {
    take_text(record, SESSION)
}
