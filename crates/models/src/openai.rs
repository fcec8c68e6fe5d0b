//! Reads a Chat Completions message. `genai` drops a refusal, and fails the whole reply over one
//! call that is malformed or has no id, so its raw body is read here instead.

use std::collections::HashSet;

use callsheet_core::transcript::arguments;
use genai::chat::{ContentPart, ToolCall};
use serde_json::Value;

pub(super) fn parts(message: &Value) -> Vec<ContentPart> {
    let list = |field: &str| message[field].as_array().into_iter().flatten();
    let mut parts = Vec::new();

    // DeepSeek and Kimi want `reasoning_content` back, and OpenRouter its `reasoning_details`.
    if let Some(reasoning) = message["reasoning_content"].as_str() {
        parts.push(ContentPart::ReasoningContent(reasoning.to_owned()));
    }
    parts.extend(
        list("reasoning_details").map(|detail| ContentPart::from_custom(detail.clone(), None)),
    );

    let chunks = list("content")
        .filter(|chunk| chunk["type"] == "text")
        .map(|chunk| &chunk["text"]);
    let texts = [&message["content"], &message["refusal"]]
        .into_iter()
        .chain(chunks);
    parts.push(ContentPart::Text(texts.filter_map(Value::as_str).collect()));

    let mut ids = HashSet::new();
    for call in list("tool_calls") {
        // Results are matched by id, and some servers give none, or the same one twice.
        let id = call["id"]
            .as_str()
            .filter(|id| !id.is_empty() && ids.insert(*id));
        parts.push(ContentPart::ToolCall(ToolCall {
            call_id: id.map_or_else(
                || format!("call_{}", uuid::Uuid::new_v4().simple()),
                str::to_owned,
            ),
            fn_name: call["function"]["name"]
                .as_str()
                .unwrap_or_default()
                .to_owned(),
            fn_arguments: arguments(call["function"]["arguments"].clone()),
            thought_signatures: None,
        }));
    }
    parts
}
