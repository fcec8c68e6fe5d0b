//! What a scripted model needs to speak OpenAI's Responses API.

use axum::Json;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

fn reply(item: Value) -> Response {
    let usage = json!({"input_tokens": 10, "output_tokens": 5, "total_tokens": 15});
    let response = json!({
        "id": "resp_1", "object": "response", "created_at": 1, "model": "scripted",
        "status": "completed", "output": [item], "usage": usage,
    });
    Json(response).into_response()
}

pub fn says(text: &str) -> Response {
    let content = json!([{"type": "output_text", "text": text, "annotations": []}]);
    reply(
        json!({"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}),
    )
}

pub fn calls(id: &str, name: &str, args: &Value) -> Response {
    let arguments = args.to_string();
    reply(
        json!({"type": "function_call", "id": format!("fc_{id}"), "call_id": id, "name": name, "arguments": arguments}),
    )
}

/// The tools' results in a request.
pub fn results(request: &Value) -> Vec<&Value> {
    let items = request["input"].as_array().into_iter().flatten();
    items.filter_map(|item| item.get("output")).collect()
}
