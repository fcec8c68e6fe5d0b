//! Makes `history` and `input` of a list of chat messages.

use callsheet_core::chat::{ChatMessage, Role};
use serde_json::{Value, json};

use super::draft::{Draft, LeftOut, left_out};

/// Reads a message in any provider's format, or LangChain's pair of a role and a text.
pub(super) fn read_message(written: &Value) -> Option<ChatMessage> {
    let message = match written.as_array().map(Vec::as_slice) {
        Some([role, content]) => json!({"role": role, "content": content}),
        _ => written.clone(),
    };
    ChatMessage::from_any_format(message, "user")
}

/// The last message must be the user's. `name` is what the source calls the list.
pub(super) fn set_messages(draft: &mut Draft, name: &str, list: &[Value]) -> Result<(), LeftOut> {
    let mut history = Vec::new();
    let mut system = Vec::new();
    for written in list {
        let Some(message) = read_message(written).filter(|message| message.role.is_some()) else {
            return Err(left_out(name, "one of its messages cannot be read"));
        };
        if let Some(part) = message.unread.first() {
            return Err(left_out(name, &format!("a case cannot hold {part}")));
        }
        if !message.calls.is_empty() || !message.results.is_empty() {
            // `history` reads the providers' own formats, and pairs each call with its result.
            history.push(written.clone());
        } else if message.role == Some(Role::System) {
            system.push(message.text);
        } else if !message.text.trim().is_empty() {
            let is_user = message.role == Some(Role::User);
            let role = if is_user { "user" } else { "assistant" };
            history.push(json!({"role": role, "content": message.text}));
        }
    }
    let is_users_text = |last: &Value| last["role"] == "user" && last["content"].is_string();
    let Some(mut last) = history.pop().filter(is_users_text) else {
        return Err(left_out(name, "its last message is not the user's"));
    };
    if !history.is_empty() {
        draft.set("history", history);
    }
    draft.system = Some(system.join("\n\n")).filter(|text| !text.trim().is_empty());
    draft.set_input(name, last["content"].take())
}
