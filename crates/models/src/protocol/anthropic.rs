//! Anthropic's Messages API.

use callsheet_core::model::ModelSpec;
use serde_json::{Value, json};

use super::interface::{ChatRequest, Env, Protocol, Route, declare_tool, without_version};
use crate::message::{Message, Part, ToolRequest, ToolResult};
use crate::reply::Response;
use crate::stop_reason::StopReason;
use crate::usage::{CachedTokens, TokenCounts, sum_fields};

/// Anthropic requires a limit.
const DEFAULT_MAX_TOKENS: u32 = 16_384;

pub(super) struct Anthropic;

impl Protocol for Anthropic {
    fn default_base_url(&self, _: &ModelSpec, _: Env) -> Result<String, String> {
        Ok("https://api.anthropic.com".into())
    }

    fn base_url_variables(&self) -> &'static [&'static str] {
        &["ANTHROPIC_BASE_URL"]
    }

    fn route<'a>(&self, _: &ModelSpec, base_path: &'a str) -> Route<'a> {
        Route::new(without_version(base_path), &["v1", "messages"])
    }

    fn is_own_domain(&self, domain: &str) -> bool {
        domain == "api.anthropic.com"
    }

    fn usual_key_variable(&self) -> Option<&'static str> {
        Some("ANTHROPIC_API_KEY")
    }

    fn usual_token_variable(&self) -> Option<&'static str> {
        Some("ANTHROPIC_AUTH_TOKEN")
    }

    fn key_header(&self, key: &str) -> (&'static str, String) {
        ("x-api-key", key.to_owned())
    }

    fn fixed_headers(&self) -> &'static [(&'static str, &'static str)] {
        &[("anthropic-version", "2023-06-01")]
    }

    fn chosen_max_tokens(&self, spec: &ModelSpec) -> Option<u32> {
        let is_set = spec.max_tokens.is_some() || spec.extra.contains_key("max_tokens");
        (!is_set).then_some(DEFAULT_MAX_TOKENS)
    }

    fn request_body(&self, request: &ChatRequest) -> String {
        let ChatRequest {
            spec, conversation, ..
        } = request;
        let mut body = json!({"model": spec.name, "stream": false});
        if let Some(system) = &conversation.system {
            body["system"] = json!(system);
        }
        body["messages"] = conversation.messages.iter().map(write_message).collect();
        if let Some((cached, rest)) = conversation.cut_at_cache_marks() {
            body["messages"][0]["content"] = write_cached_text(&cached, rest);
        }
        if request.schema.is_some() {
            body["output_config"] = json!({});
        }
        if let Some(temperature) = spec.temperature {
            body["temperature"] = temperature.into();
        }
        body["max_tokens"] = spec.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS).into();
        request.add_extra(&mut body);
        // This comes after `extra`, so that the schema joins the user's own `output_config`.
        if let Some(schema) = request.schema
            && let Value::Object(config) = &mut body["output_config"]
        {
            let format = json!({"type": "json_schema", "schema": schema});
            config.entry("format").or_insert(format);
        }
        if !conversation.tools.is_empty() {
            let declare = |tool| declare_tool(tool, "input_schema");
            body["tools"] = conversation.tools.iter().map(declare).collect();
        }
        body.to_string()
    }

    fn read_response(&self, body: &Value) -> Response {
        let blocks = body["content"].as_array();
        Response {
            parts: blocks.and_then(|blocks| blocks.iter().map(read_block).collect()),
            stop_reason: StopReason::read(&body["stop_reason"]),
            tokens: read_tokens(&body["usage"]),
            model: body["model"].as_str().map(str::to_owned),
        }
    }
}

fn write_message(message: &Message) -> Value {
    let (role, content) = match message {
        Message::User(text) => ("user", json!(text)),
        Message::Assistant(parts) => match parts.as_slice() {
            [Part::Text { text, .. }] => ("assistant", json!(text)),
            _ => ("assistant", parts.iter().map(write_block).collect()),
        },
        Message::ToolResults(results) => ("user", results.iter().map(write_result).collect()),
    };
    json!({"role": role, "content": content})
}

fn write_cached_text(cached: &[&str], rest: &str) -> Value {
    let mut blocks = Vec::new();
    for text in cached {
        blocks.push(json!({"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}));
    }
    blocks.push(json!({"type": "text", "text": rest}));
    blocks.into()
}

fn write_block(part: &Part) -> Value {
    match part {
        Part::Text { text, .. } => json!({"type": "text", "text": text}),
        Part::Call { call, .. } => {
            json!({"type": "tool_use", "id": call.id, "name": call.name, "input": call.args})
        }
        Part::Native(block) => block.clone(),
    }
}

fn write_result(result: &ToolResult) -> Value {
    let mut block =
        json!({"type": "tool_result", "content": result.text, "tool_use_id": result.call.id});
    if result.is_error {
        block["is_error"] = true.into();
    }
    block
}

/// Returns `None` for a block that lacks a field which its type requires.
fn read_block(block: &Value) -> Option<Part> {
    Some(match block["type"].as_str()? {
        "text" => Part::text(block["text"].as_str()?),
        "tool_use" => Part::call(ToolRequest::new(
            block["id"].as_str()?,
            block["name"].as_str()?,
            block["input"].clone(),
        )),
        _ => Part::Native(block.clone()),
    })
}

/// Anthropic's `input_tokens` leaves out the cached ones.
fn read_tokens(usage: &Value) -> TokenCounts {
    const READ: &str = "cache_read_input_tokens";
    const WRITTEN: &str = "cache_creation_input_tokens";
    TokenCounts {
        input: sum_fields(usage, &["input_tokens", READ, WRITTEN]),
        output: sum_fields(usage, &["output_tokens"]),
        cached: CachedTokens {
            read: sum_fields(usage, &[READ]),
            written: sum_fields(usage, &[WRITTEN]),
        },
    }
}
