//! Tells from a request's path which API it belongs to.

use axum::http::{HeaderMap, Method, header};
use callsheet_models::observed::Wire;
use serde_json::{Map, Value};

/// What a request is for.
pub(super) enum Api {
    /// It asks for a model's reply.
    Model(Wire),
    WebSocket,
    /// A model may ask for calls in it, in a form that the proxy cannot read. The text names it.
    Unreadable(&'static str),
    /// Embeddings, files and all else.
    Other,
}

impl Api {
    pub fn of(method: &Method, path: &str, headers: &HeaderMap) -> Self {
        let upgrade = headers.get(header::UPGRADE);
        if upgrade.is_some_and(|upgrade| upgrade.as_bytes().eq_ignore_ascii_case(b"websocket")) {
            return Self::WebSocket;
        }
        let path = path.trim_end_matches('/');
        let (parent, last) = path.rsplit_once('/').unwrap_or_default();
        // A response that was made in the background is fetched by its id.
        if method == Method::GET && parent.ends_with("/responses") {
            return Self::Model(Wire::Responses);
        }
        if method != Method::POST {
            return Self::Other;
        }
        match last {
            "completions" if parent.ends_with("/chat") => Self::Model(Wire::Chat),
            "responses" => Self::Model(Wire::Responses),
            "messages" => Self::Model(Wire::Anthropic),
            "runs" if path.contains("/threads/") => Self::Unreadable("the Assistants API"),
            "interactions" if parent.ends_with("/v1beta") => {
                Self::Unreadable("the Interactions API")
            }
            // The colon before Gemini's method may be escaped.
            _ if last.ends_with("generateContent") || last.ends_with("streamGenerateContent") => {
                Self::Model(Wire::Gemini)
            }
            _ => Self::Other,
        }
    }
}

/// The key of a request's body under which the conversation is.
pub(super) fn conversation_key(wire: Wire) -> &'static str {
    match wire {
        Wire::Chat | Wire::Anthropic => "messages",
        Wire::Responses => "input",
        Wire::Gemini => "contents",
    }
}

/// Whether a body shows that its path only looks like a model's, as `/threads/ID/messages` does.
pub(super) fn is_for_another_api(wire: Wire, body: &Value) -> bool {
    let keys = [conversation_key(wire), "model", "prompt", "tools"];
    body.is_object() && keys.iter().all(|key| body.get(key).is_none())
}

/// The items of a JSON array, and none for any other value.
pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The text of a JSON string, and an empty one for any other value.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Copies those of these fields that are not null.
pub(super) fn copy_fields(from: &Value, names: &[&str], to: &mut Map<String, Value>) {
    for name in names {
        if !from[name].is_null() {
            to.insert((*name).to_owned(), from[name].clone());
        }
    }
}
