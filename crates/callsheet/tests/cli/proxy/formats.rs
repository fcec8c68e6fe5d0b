//! One exchange in each API's format, whole and streamed: the model calls a tool, and gets its result.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

pub struct Format {
    pub variable: &'static str,
    pub path: &'static str,
    /// It offers `lookup` and `refund`.
    pub request: Value,
    /// The next request, in which the call has returned `found`.
    pub follow_up: Value,
    /// It says "Wait." and calls the tool with `{"id": "A1"}`, for 10 tokens in and 5 out.
    pub response: String,
    pub is_stream: bool,
}

impl Format {
    pub fn step(&self, body: &Value) -> Value {
        // The spacing shows whether the proxy writes the JSON anew.
        json!({"variable": self.variable, "path": self.path, "body": format!("{body:#}")})
    }

    pub fn respond(&self) -> impl Fn(usize) -> Response + Clone + use<> {
        let (body, is_stream) = (self.response.clone(), self.is_stream);
        move |_| respond(&body, is_stream)
    }
}

pub fn respond(body: &str, is_stream: bool) -> Response {
    let kind = if is_stream {
        "text/event-stream"
    } else {
        "application/json"
    };
    ([(header::CONTENT_TYPE, kind)], body.to_owned()).into_response()
}

pub fn events(events: &[Value]) -> String {
    events
        .iter()
        .map(|event| format!("data: {event}\n\n"))
        .collect()
}

pub fn all(tool: &str) -> Vec<Format> {
    let mut formats = Vec::new();
    for format in [chat, responses, anthropic, gemini] {
        formats.extend([format(tool, false), format(tool, true)]);
    }
    formats
}

fn declared(declare: impl Fn(&str) -> Value) -> Value {
    json!(["lookup", "refund"].map(declare))
}

pub fn chat(tool: &str, is_stream: bool) -> Format {
    let tools = declared(|name| json!({"type": "function", "function": {"name": name}}));
    let function = json!({"name": tool, "arguments": r#"{"id": "A1"}"#});
    let message = json!({"role": "assistant", "content": "Wait.", "tool_calls": [{"id": "c1", "function": function}]});
    let usage = json!({"prompt_tokens": 10, "completion_tokens": 5});
    let delta = |delta: Value| json!({"model": "m", "choices": [{"index": 0, "delta": delta}]});
    let piece = |call: Value| delta(json!({"tool_calls": [call]}));
    let response = if is_stream {
        events(&[
            delta(json!({"content": "Wait."})),
            piece(
                json!({"index": 0, "id": "c1", "function": {"name": tool, "arguments": "{\"id\""}}),
            ),
            piece(json!({"index": 0, "function": {"arguments": ": \"A1\"}"}})),
            json!({"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls"}]}),
            json!({"choices": [], "usage": usage}),
        ]) + "data: [DONE]\n\n"
    } else {
        let choice = json!({"message": message, "finish_reason": "tool_calls"});
        format!(
            "{:#}",
            json!({"model": "m", "choices": [choice], "usage": usage})
        )
    };
    let result = json!({"role": "tool", "tool_call_id": "c1", "content": "found"});
    Format {
        variable: "OPENAI_BASE_URL",
        path: "/chat/completions",
        request: json!({"model": "m", "tools": tools, "messages": []}),
        follow_up: json!({"model": "m", "tools": tools, "messages": [message, result]}),
        response,
        is_stream,
    }
}

pub fn responses(tool: &str, is_stream: bool) -> Format {
    let tools = declared(|name| json!({"type": "function", "name": name}));
    let text = json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Wait."}]});
    let call = json!({"type": "function_call", "call_id": "c1", "name": tool, "arguments": r#"{"id": "A1"}"#});
    let usage = json!({"input_tokens": 10, "output_tokens": 5});
    let whole =
        json!({"model": "m", "status": "completed", "output": [text, call], "usage": usage});
    let response = if is_stream {
        events(&[
            json!({"type": "response.created", "response": {"output": []}}),
            json!({"type": "response.output_item.done", "output_index": 0, "item": text}),
            json!({"type": "response.output_item.done", "output_index": 1, "item": call}),
            json!({"type": "response.completed", "response": whole}),
        ])
    } else {
        format!("{whole:#}")
    };
    let result = json!({"type": "function_call_output", "call_id": "c1", "output": "found"});
    Format {
        variable: "OPENAI_BASE_URL",
        path: "/responses",
        request: json!({"model": "m", "tools": tools, "input": "Hi"}),
        follow_up: json!({"model": "m", "tools": tools, "previous_response_id": "r1", "input": [result]}),
        response,
        is_stream,
    }
}

pub fn anthropic(tool: &str, is_stream: bool) -> Format {
    let tools = declared(|name| json!({"name": name, "input_schema": {}}));
    let call = |input: Value| json!({"type": "tool_use", "id": "c1", "name": tool, "input": input});
    let content = json!([{"type": "text", "text": "Wait."}, call(json!({"id": "A1"}))]);
    let usage = |output: u32| json!({"input_tokens": 10, "output_tokens": output});
    let delta = |index: u32, delta: Value| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let response = if is_stream {
        events(&[
            json!({"type": "message_start", "message": {"model": "m", "content": [], "usage": usage(1)}}),
            json!({"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}),
            delta(0, json!({"type": "text_delta", "text": "Wait."})),
            json!({"type": "content_block_start", "index": 1, "content_block": call(json!({}))}),
            delta(
                1,
                json!({"type": "input_json_delta", "partial_json": "{\"id\""}),
            ),
            delta(
                1,
                json!({"type": "input_json_delta", "partial_json": ": \"A1\"}"}),
            ),
            json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 5}}),
            json!({"type": "message_stop"}),
        ])
    } else {
        format!(
            "{:#}",
            json!({"model": "m", "content": content, "stop_reason": "tool_use", "usage": usage(5)})
        )
    };
    let result = json!({"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": "found"}]});
    let messages =
        json!([{"role": "assistant", "content": content}, {"role": "user", "content": [result]}]);
    Format {
        variable: "ANTHROPIC_BASE_URL",
        path: "/v1/messages",
        request: json!({"model": "m", "tools": tools, "messages": []}),
        follow_up: json!({"model": "m", "tools": tools, "messages": messages}),
        response,
        is_stream,
    }
}

pub fn gemini(tool: &str, is_stream: bool) -> Format {
    let tools = json!([{"functionDeclarations": declared(|name| json!({"name": name}))}]);
    let text = json!({"text": "Wait."});
    let call = json!({"functionCall": {"name": tool, "args": {"id": "A1"}}});
    let content = |parts: &[&Value]| json!({"role": "model", "parts": parts});
    let last = |parts: &[&Value]| {
        let usage = json!({"promptTokenCount": 10, "candidatesTokenCount": 5});
        json!({"candidates": [{"content": content(parts), "finishReason": "STOP"}], "usageMetadata": usage})
    };
    let (path, response) = if is_stream {
        let first = json!({"candidates": [{"content": content(&[&text])}]});
        let response = events(&[first, last(&[&call])]).replace('\n', "\r\n");
        ("/v1beta/models/m:streamGenerateContent?alt=sse", response)
    } else {
        (
            "/v1beta/models/m:generateContent",
            format!("{:#}", last(&[&text, &call])),
        )
    };
    let result = json!({"functionResponse": {"name": tool, "response": {"result": "found"}}});
    let contents = json!([content(&[&text, &call]), {"role": "user", "parts": [result]}]);
    Format {
        variable: "GOOGLE_GEMINI_BASE_URL",
        path,
        request: json!({"tools": tools, "contents": []}),
        follow_up: json!({"tools": tools, "contents": contents}),
        response,
        is_stream,
    }
}
