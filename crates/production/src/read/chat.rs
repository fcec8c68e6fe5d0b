//! A record of a chat log: a whole conversation, or one request to a model with its response.

use callsheet_core::chat::fields::{list, take, take_text};
use callsheet_files::json::{unpacked, whole};
use serde_json::Value;

use super::tools;
use crate::conversation::Conversation;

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

/// What one record of a chat log holds.
pub(super) struct ChatRecord {
    pub conversation: Conversation,
    /// Whether a later record may continue the conversation.
    pub may_continue: bool,
}

/// Reads a record. Returns `None` if it has no messages.
pub(super) fn read(mut record: Value) -> Result<Option<ChatRecord>, &'static str> {
    for name in ["request", "response"] {
        if let Some(body) = record.get_mut(name) {
            *body = unpacked(body.take());
        }
    }
    let asked = take(&mut record, MESSAGES);
    if asked.is_null() {
        return Ok(None);
    }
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
        tools: tools::definitions(take(
            &mut record,
            &["tools", "/request/tools", "/body/tools", "functions"],
        )),
        context: vec![record],
        ..Conversation::default()
    };
    for message in list(asked) {
        conversation.add_message(message, "user")?;
    }
    for message in list(answer) {
        conversation.add_message(message, "assistant")?;
    }
    let may_continue = is_request || conversation.session.is_some();
    Ok(Some(ChatRecord {
        conversation,
        may_continue,
    }))
}

/// Takes out the log's own id for the conversation.
pub(super) fn session(record: &mut Value) -> Option<String> {
    take_text(record, SESSION)
}
