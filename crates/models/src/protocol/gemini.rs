//! Gemini's `generateContent`.

use callsheet_core::model::ModelSpec;
use serde_json::{Map, Value, json};

use super::interface::{ChatRequest, Env, Protocol, Route, declare_tool, items};
use crate::message::{Message, Part, ToolRequest, ToolResult, native_fields, with_native_fields};
use crate::reply::Response;
use crate::stop_reason::StopReason;
use crate::usage::{CachedTokens, TokenCounts, sum_fields};

/// A call that comes without an id gets one that starts with this. Such an id is never sent back.
const MADE_UP_ID_PREFIX: &str = "call#";

pub(super) struct Gemini;

impl Protocol for Gemini {
    fn default_base_url(&self, _: &ModelSpec, _: Env) -> Result<String, String> {
        Ok("https://generativelanguage.googleapis.com".into())
    }

    fn base_url_variables(&self) -> &'static [&'static str] {
        &["GOOGLE_GEMINI_BASE_URL"]
    }

    fn route<'a>(&self, spec: &ModelSpec, base_path: &'a str) -> Route<'a> {
        let method = format!(
            "{}:generateContent",
            spec.name.trim_start_matches("models/")
        );
        if base_path.contains("/v1") {
            Route::new(base_path, &["models", &method])
        } else {
            Route::new(base_path, &["v1beta", "models", &method])
        }
    }

    fn is_own_domain(&self, domain: &str) -> bool {
        domain == "generativelanguage.googleapis.com"
    }

    fn usual_key_variable(&self) -> Option<&'static str> {
        Some("GEMINI_API_KEY")
    }

    fn key_header(&self, key: &str) -> (&'static str, String) {
        ("x-goog-api-key", key.to_owned())
    }

    fn request_body(&self, request: &ChatRequest) -> String {
        let conversation = request.conversation;
        let mut body = json!({});
        if let Some(system) = &conversation.system {
            body["systemInstruction"] = json!({"parts": [{"text": system}]});
        }
        body["contents"] = conversation.messages.iter().map(write_message).collect();
        if !conversation.tools.is_empty() {
            let declare = |tool| declare_tool(tool, "parametersJsonSchema");
            let declarations: Value = conversation.tools.iter().map(declare).collect();
            body["tools"] = json!([{"functionDeclarations": declarations}]);
        }
        body["generationConfig"] = json!({});
        request.add_extra(&mut body);
        // This comes after `extra`, so that the settings join the user's own `generationConfig`.
        if let Value::Object(config) = &mut body["generationConfig"] {
            add_settings(config, request);
        }
        body.to_string()
    }

    fn read_response(&self, body: &Value) -> Response {
        let candidate = &body["candidates"][0];
        let has_message = !candidate.is_null() && body.get("error").is_none();
        Response {
            // A candidate has no parts when every token went on thinking.
            parts: has_message.then(|| read_parts(items(&candidate["content"]["parts"]))),
            stop_reason: StopReason::read(&candidate["finishReason"]),
            tokens: read_tokens(&body["usageMetadata"]),
            model: body["modelVersion"].as_str().map(str::to_owned),
        }
    }
}

fn add_settings(config: &mut Map<String, Value>, request: &ChatRequest) {
    if let Some(temperature) = request.spec.temperature {
        config.entry("temperature").or_insert(temperature.into());
    }
    if let Some(max_tokens) = request.spec.max_tokens {
        config.entry("maxOutputTokens").or_insert(max_tokens.into());
    }
    if let Some(schema) = request.schema {
        config
            .entry("responseMimeType")
            .or_insert("application/json".into());
        config.entry("responseJsonSchema").or_insert(schema.clone());
    }
}

fn write_message(message: &Message) -> Value {
    let (role, parts) = match message {
        Message::User(text) => ("user", json!([{"text": text}])),
        Message::Assistant(parts) => ("model", parts.iter().map(write_part).collect()),
        Message::ToolResults(results) => ("user", results.iter().map(write_result).collect()),
    };
    json!({"role": role, "parts": parts})
}

fn write_part(part: &Part) -> Value {
    match part {
        Part::Native(part) => part.clone(),
        Part::Text { text, native } => with_native_fields(json!({"text": text}), native),
        Part::Call { call, native } => {
            let mut function_call = identify(call);
            function_call["args"] = call.args.clone();
            with_native_fields(json!({"functionCall": function_call}), native)
        }
    }
}

fn write_result(result: &ToolResult) -> Value {
    let mut function_response = identify(&result.call);
    function_response["response"] = json!({"name": result.call.name, "content": result.text});
    json!({"functionResponse": function_response})
}

/// Returns the fields by which Gemini matches a result to its call.
fn identify(call: &ToolRequest) -> Value {
    if call.id.starts_with(MADE_UP_ID_PREFIX) {
        json!({"name": call.name})
    } else {
        json!({"id": call.id, "name": call.name})
    }
}

fn read_parts(received: &[Value]) -> Vec<Part> {
    let mut parts = Vec::new();
    for (index, part) in received.iter().enumerate() {
        let native = native_fields(part, &["thoughtSignature"]);
        if let Some(function_call) = part.get("functionCall") {
            let call = read_call(function_call, index);
            parts.push(Part::Call { call, native });
            continue;
        }
        let is_thought = part["thought"] == true;
        let text = part["text"].as_str().unwrap_or_default();
        if is_thought || text.is_empty() {
            // Only a signature makes such a part worth handing back.
            if !native.is_empty() {
                parts.push(Part::Native(part.clone()));
            }
        } else if native.is_empty()
            && let Some(Part::Text { text: earlier, .. }) = parts.last_mut()
        {
            earlier.push_str(text);
        } else {
            let text = text.to_owned();
            parts.push(Part::Text { text, native });
        }
    }
    parts
}

fn read_call(function_call: &Value, index: usize) -> ToolRequest {
    let id = match function_call["id"].as_str() {
        Some(id) if !id.is_empty() => id.to_owned(),
        _ => format!("{MADE_UP_ID_PREFIX}{index}"),
    };
    let name = function_call["name"].as_str().unwrap_or_default();
    ToolRequest::new(&id, name, function_call["args"].clone())
}

/// Gemini's `promptTokenCount` includes the cached tokens. It reports no writes to a cache.
fn read_tokens(usage: &Value) -> TokenCounts {
    TokenCounts {
        input: sum_fields(usage, &["promptTokenCount", "toolUsePromptTokenCount"]),
        output: sum_fields(usage, &["candidatesTokenCount", "thoughtsTokenCount"]),
        cached: CachedTokens {
            read: sum_fields(usage, &["cachedContentTokenCount"]),
            written: 0,
        },
    }
}
