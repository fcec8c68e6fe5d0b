//! Writes a response as a model would, in each API's format, for an agent whose tools are being listed.

use axum::Json;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use callsheet_models::observed::Wire;
use serde_json::{Value, json};

use super::api::text;
use super::held_response::EVENTS;

const MODEL: &str = "callsheet";

/// What the stand-in for a model says.
pub(super) enum MadeUp {
    Text(String),
    Call { tool: String, args: Value },
}

impl MadeUp {
    pub fn into_response(self, wire: Wire, is_stream: bool) -> Response {
        let id = uuid::Uuid::new_v4().simple().to_string();
        let (whole, events) = match wire {
            Wire::Chat => self.chat(&id),
            Wire::Responses => self.responses(&id),
            Wire::Anthropic => self.anthropic(&id),
            Wire::Gemini => self.gemini(),
        };
        if !is_stream {
            return Json(whole).into_response();
        }
        let mut body = String::new();
        for event in events {
            if event["type"].is_string() {
                body += &format!("event: {}\n", text(&event["type"]));
            }
            body += &format!("data: {event}\n\n");
        }
        if wire == Wire::Chat {
            body += "data: [DONE]\n\n";
        }
        ([(header::CONTENT_TYPE, EVENTS)], body).into_response()
    }

    /// Like the others, this gives the whole body and the events of a stream.
    fn chat(self, id: &str) -> (Value, Vec<Value>) {
        let (message, ending) = match self {
            Self::Text(text) => (json!({"role": "assistant", "content": text}), "stop"),
            Self::Call { tool, args } => {
                let function = json!({"name": tool, "arguments": args.to_string()});
                let call = json!({"index": 0, "id": id, "type": "function", "function": function});
                let message = json!({"role": "assistant", "content": null, "tool_calls": [call]});
                (message, "tool_calls")
            }
        };
        let body = |object: &str, key: &str| {
            json!({
                "id": id, "object": object, "created": 0, "model": MODEL,
                "choices": [{"index": 0, key: message, "finish_reason": ending}],
                "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
            })
        };
        let chunk = body("chat.completion.chunk", "delta");
        (body("chat.completion", "message"), vec![chunk])
    }

    fn responses(self, id: &str) -> (Value, Vec<Value>) {
        let (item, delta_type, delta) = match self {
            Self::Text(text) => {
                let item = json!({
                    "type": "message", "id": id, "role": "assistant", "status": "completed",
                    "content": [{"type": "output_text", "text": text, "annotations": []}],
                });
                (item, "response.output_text.delta", text)
            }
            Self::Call { tool, args } => {
                let item = json!({
                    "type": "function_call", "id": id, "call_id": id, "status": "completed",
                    "name": tool, "arguments": args.to_string(),
                });
                (
                    item,
                    "response.function_call_arguments.delta",
                    args.to_string(),
                )
            }
        };
        let body = |status: &str, output: &[&Value]| {
            json!({
                "id": id, "object": "response", "created_at": 0, "model": MODEL, "status": status,
                "output": output, "tools": [], "tool_choice": "auto", "parallel_tool_calls": true,
                "usage": {
                    "input_tokens": 0, "output_tokens": 0, "total_tokens": 0,
                    "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                    "output_tokens_details": {"reasoning_tokens": 0},
                },
            })
        };
        let whole = body("completed", &[&item]);
        let mut started = item.clone();
        if let Some(arguments) = started.get_mut("arguments") {
            *arguments = "".into();
        }
        let mut events = vec![
            json!({"type": "response.created", "response": body("in_progress", &[])}),
            json!({"type": "response.output_item.added", "output_index": 0, "item": started}),
            json!({"type": delta_type, "output_index": 0, "content_index": 0, "item_id": id, "delta": delta}),
            json!({"type": "response.output_item.done", "output_index": 0, "item": item}),
            json!({"type": "response.completed", "response": whole}),
        ];
        for (number, event) in events.iter_mut().enumerate() {
            event["sequence_number"] = number.into();
        }
        (whole, events)
    }

    fn anthropic(self, id: &str) -> (Value, Vec<Value>) {
        let (block, started, delta, ending) = match self {
            Self::Text(text) => {
                let block = |text: &str| json!({"type": "text", "text": text});
                let delta = json!({"type": "text_delta", "text": text});
                (block(&text), block(""), delta, "end_turn")
            }
            Self::Call { tool, args } => {
                let block =
                    |input| json!({"type": "tool_use", "id": id, "name": tool, "input": input});
                let delta = json!({"type": "input_json_delta", "partial_json": args.to_string()});
                (block(args), block(json!({})), delta, "tool_use")
            }
        };
        let usage = json!({"input_tokens": 0, "output_tokens": 0});
        let body = |content: &[Value], ending: Option<&str>| {
            json!({
                "id": id, "type": "message", "role": "assistant", "model": MODEL, "content": content,
                "stop_reason": ending, "stop_sequence": null, "usage": usage,
            })
        };
        let events = vec![
            json!({"type": "message_start", "message": body(&[], None)}),
            json!({"type": "content_block_start", "index": 0, "content_block": started}),
            json!({"type": "content_block_delta", "index": 0, "delta": delta}),
            json!({"type": "content_block_stop", "index": 0}),
            json!({"type": "message_delta", "delta": {"stop_reason": ending, "stop_sequence": null}, "usage": usage}),
            json!({"type": "message_stop"}),
        ];
        (body(&[block], Some(ending)), events)
    }

    fn gemini(self) -> (Value, Vec<Value>) {
        let part = match self {
            Self::Text(text) => json!({"text": text}),
            Self::Call { tool, args } => json!({"functionCall": {"name": tool, "args": args}}),
        };
        let content = json!({"role": "model", "parts": [part]});
        let body =
            json!({"candidates": [{"index": 0, "content": content, "finishReason": "STOP"}]});
        (body.clone(), vec![body])
    }
}
