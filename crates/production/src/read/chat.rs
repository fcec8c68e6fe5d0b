//! A record of a chat log: a whole conversation, or one request to a model with its response.

use callsheet_core::chat::fields::{take, take_text};
use callsheet_files::json::whole;
use serde_json::Value;

use super::exchange::{self, Invalid};
use super::json::unpacked;
use super::tools;
use crate::conversation::Conversation;

/// Where a log has a request's body. The second to last is Bedrock's invocation log.
const REQUEST: &[&str] = &["/request/body", "request", "/input/inputBodyJson", "body"];
const RESPONSE: &[&str] = &["/response/body", "response", "/output/outputBodyJson"];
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
pub(super) fn read(mut record: Value) -> Result<Option<ChatRecord>, Invalid> {
    for name in ["request", "response"] {
        if let Some(body) = record.get_mut(name) {
            *body = unpacked(body.take());
        }
    }
    let mut is_request = record.get("request").is_some();
    let mut asked = take(&mut record, &["messages", "contents", "conversation"]);
    if asked.is_null() || asked.is_string() && is_request {
        asked = unpacked(take(&mut record, REQUEST));
        if exchange::MESSAGES.iter().all(|key| asked[key].is_null()) {
            return Ok(None);
        }
    }
    let mut conversation = Conversation {
        session: session(&mut record),
        case: take_text(&mut record, &["case", "/metadata/case"]),
        variation: whole(&record["variation"]).unwrap_or(0),
        cut_off: record["cut_off"] == true,
        tools: tools::definitions(take(&mut record, exchange::TOOLS)),
        ..Conversation::default()
    };
    conversation.add_instructions(take(&mut record, exchange::SYSTEM));
    conversation.add_request(asked)?;
    let mut answer = take(&mut record, RESPONSE);
    if answer.is_null() && !conversation.ends_in_reply() {
        answer = take(&mut record, exchange::ANSWER);
    }
    is_request |= !answer.is_null();
    conversation.add_answer(answer)?;
    conversation.context.push(record);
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
