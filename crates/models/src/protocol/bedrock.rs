//! Amazon Bedrock's Converse API, called with a Bedrock API key.

use callsheet_core::model::{ModelSpec, ToolContract};
use serde_json::{Value, json};

use super::interface::{ChatRequest, Env, Protocol, Route, items};
use crate::message::{Message, Part, ToolRequest, ToolResult};
use crate::reply::Response;
use crate::stop_reason::StopReason;
use crate::usage::{CachedTokens, TokenCounts, sum_fields};

/// The id of an inference profile starts with one of these, as in `eu.anthropic.claude-sonnet-4-5`.
const PROFILE_PREFIXES: [&str; 9] = [
    "us", "us-gov", "eu", "apac", "au", "ca", "jp", "in", "global",
];

pub(super) struct Bedrock;

impl Protocol for Bedrock {
    fn default_base_url(&self, spec: &ModelSpec, env: Env) -> Result<String, String> {
        let region = spec
            .region
            .clone()
            .or_else(|| env("AWS_REGION"))
            .or_else(|| env("AWS_DEFAULT_REGION"));
        match region {
            Some(region) if is_region(&region) => {
                Ok(format!("https://bedrock-runtime.{region}.amazonaws.com"))
            }
            _ => {
                Err("Bedrock needs a region such as us-east-1: set `region`, or AWS_REGION".into())
            }
        }
    }

    fn route<'a>(&self, spec: &ModelSpec, base_path: &'a str) -> Route<'a> {
        Route::new(base_path, &["model", &spec.name, "converse"])
    }

    fn is_own_domain(&self, domain: &str) -> bool {
        domain
            .strip_prefix("bedrock-runtime.")
            .and_then(|rest| rest.strip_suffix(".amazonaws.com"))
            .is_some_and(is_region)
    }

    fn usual_key_variable(&self) -> Option<&'static str> {
        Some("AWS_BEARER_TOKEN_BEDROCK")
    }

    fn takes_schema(&self) -> bool {
        false
    }

    fn takes_extra(&self) -> bool {
        false
    }

    fn request_body(&self, request: &ChatRequest) -> Value {
        let ChatRequest {
            spec, conversation, ..
        } = request;
        let mut body = json!({});
        if let Some(system) = &conversation.system {
            body["system"] = json!([{"text": system}]);
        }
        if !conversation.tools.is_empty() {
            let tools: Value = conversation.tools.iter().map(write_tool).collect();
            body["toolConfig"] = json!({"tools": tools});
        }
        body["messages"] = conversation.messages.iter().map(write_message).collect();
        if takes_cache_points(&spec.name)
            && let Some((cached, rest)) = conversation.cut_at_cache_marks()
        {
            body["messages"][0]["content"] = write_cached_text(&cached, rest);
        }
        let max_tokens = spec
            .max_tokens
            .unwrap_or_else(|| default_max_tokens(&spec.name));
        body["inferenceConfig"] = json!({"maxTokens": max_tokens});
        if let Some(temperature) = spec.temperature {
            body["inferenceConfig"]["temperature"] = temperature.into();
        }
        body
    }

    fn read_response(&self, body: &Value) -> Response {
        Response {
            parts: read_parts(&body["output"]["message"]),
            stop_reason: StopReason::read(&body["stopReason"]),
            tokens: read_tokens(&body["usage"]),
            model: None,
        }
    }
}

/// This is strict, because other names under amazonaws.com, such as S3's, belong to AWS's customers.
fn is_region(text: &str) -> bool {
    let Some((name, number)) = text.rsplit_once('-') else {
        return false;
    };
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase());
    name.contains('-') && name.split('-').all(is_word) && number.parse::<u8>().is_ok()
}

/// Returns a limit that this family of models accepts. Bedrock refuses one above the model's own.
fn default_max_tokens(model_id: &str) -> u32 {
    let mut segments = model_id.split('.');
    let mut publisher = segments.next().unwrap_or_default();
    if PROFILE_PREFIXES.contains(&publisher) {
        publisher = segments.next().unwrap_or_default();
    }
    let is_any_of = |families: &[&str]| families.iter().any(|family| model_id.contains(family));
    match publisher {
        "anthropic" if is_any_of(&["claude-sonnet", "claude-haiku", "claude-opus-4-5"]) => 64_000,
        "anthropic" if is_any_of(&["claude-opus-4"]) => 32_000,
        "anthropic" if is_any_of(&["claude-3-5"]) => 8192,
        "amazon" => 5000,
        "openai" => 16_384,
        _ => 4096,
    }
}

/// Bedrock refuses a request that has a cache point for a model with no cache.
fn takes_cache_points(model_id: &str) -> bool {
    [
        "claude-sonnet",
        "claude-opus",
        "claude-haiku",
        "amazon.nova",
    ]
    .iter()
    .any(|family| model_id.contains(family))
}

fn write_cached_text(cached: &[&str], rest: &str) -> Value {
    let mut blocks = Vec::new();
    for text in cached {
        blocks.push(json!({"text": text}));
        blocks.push(json!({"cachePoint": {"type": "default"}}));
    }
    blocks.push(json!({"text": rest}));
    blocks.into()
}

fn write_tool(tool: &ToolContract) -> Value {
    let mut tool_spec = json!({"name": tool.name, "inputSchema": {"json": tool.parameters}});
    // Bedrock refuses an empty description.
    if !tool.description.is_empty() {
        tool_spec["description"] = json!(tool.description);
    }
    json!({"toolSpec": tool_spec})
}

fn write_message(message: &Message) -> Value {
    let (role, content) = match message {
        Message::User(text) => ("user", json!([{"text": text}])),
        Message::Assistant(parts) => ("assistant", parts.iter().map(write_block).collect()),
        Message::ToolResults(results) => ("user", results.iter().map(write_result).collect()),
    };
    json!({"role": role, "content": content})
}

fn write_block(part: &Part) -> Value {
    match part {
        Part::Text { text, .. } => json!({"text": text}),
        Part::Call { call, .. } => {
            json!({"toolUse": {"toolUseId": call.id, "name": call.name, "input": call.args}})
        }
        Part::Native(block) => block.clone(),
    }
}

fn write_result(result: &ToolResult) -> Value {
    json!({"toolResult": {"toolUseId": result.call.id, "content": [{"text": result.text}]}})
}

/// Returns `None` if there is no message, or one of its calls has no id or name.
fn read_parts(message: &Value) -> Option<Vec<Part>> {
    if message.is_null() {
        return None;
    }
    let mut parts = Vec::new();
    for block in items(&message["content"]) {
        if let Some(text) = block["text"].as_str() {
            parts.push(Part::text(text));
        } else if let Some(tool_use) = block.get("toolUse") {
            parts.push(Part::call(ToolRequest::new(
                tool_use["toolUseId"].as_str()?,
                tool_use["name"].as_str()?,
                tool_use["input"].clone(),
            )));
        } else if is_sealed_reasoning(&block["reasoningContent"]) {
            parts.push(Part::Native(block.clone()));
        }
    }
    Some(parts)
}

/// Whether reasoning is signed or encrypted. Bedrock refuses to be sent any other, such as DeepSeek's.
fn is_sealed_reasoning(reasoning: &Value) -> bool {
    reasoning["redactedContent"].is_string() || reasoning["reasoningText"]["signature"].is_string()
}

/// Bedrock's `inputTokens` leaves out the cached ones.
fn read_tokens(usage: &Value) -> TokenCounts {
    const READ: &str = "cacheReadInputTokens";
    const WRITTEN: &str = "cacheWriteInputTokens";
    TokenCounts {
        input: sum_fields(usage, &["inputTokens", READ, WRITTEN]),
        output: sum_fields(usage, &["outputTokens"]),
        cached: CachedTokens {
            read: sum_fields(usage, &[READ]),
            written: sum_fields(usage, &[WRITTEN]),
        },
    }
}
