//! Amazon Bedrock's Converse API, called with a Bedrock API key.

use callsheet_core::model::{ModelSpec, ToolContract};
use serde_json::{Value, json};

use super::interface::{ChatRequest, Env, Protocol, Route, items};
use crate::message::{Message, Part, ToolRequest, ToolResult};
use crate::reply::Response;
use crate::stop_reason::StopReason;
use crate::usage::{CachedTokens, TokenCounts, sum_fields};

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

    fn base_url_variables(&self) -> &'static [&'static str] {
        &["AWS_ENDPOINT_URL_BEDROCK_RUNTIME"]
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

    fn chosen_max_tokens(&self, spec: &ModelSpec) -> Option<u32> {
        let in_extra = spec
            .extra
            .get("inferenceConfig")
            .and_then(|config| config.get("maxTokens"));
        let is_set = spec.max_tokens.is_some() || in_extra.is_some();
        (!is_set).then(|| default_max_tokens(&spec.name))
    }

    fn request_body(&self, request: &ChatRequest) -> String {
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
        body["inferenceConfig"] = json!({});
        request.add_extra(&mut body);
        // This comes after `extra`, so that the settings join the user's own `inferenceConfig`.
        if let Value::Object(config) = &mut body["inferenceConfig"] {
            config.entry("maxTokens").or_insert(max_tokens.into());
            if let Some(temperature) = spec.temperature {
                config.entry("temperature").or_insert(temperature.into());
            }
        }
        body.to_string()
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

/// Returns a limit that suits this family of models. With none, Bedrock would stop a reply at 4,096 tokens.
/// It refuses a limit above the model's own and names that, so a guess that is too high is put right.
fn default_max_tokens(model_id: &str) -> u32 {
    let is_any_of = |families: &[&str]| families.iter().any(|family| model_id.contains(family));
    if is_any_of(&["claude-3-5", "claude-3-7"]) {
        8192
    } else if is_any_of(&["claude-3-", "meta.", "mistral.", "cohere.", "ai21."]) {
        4096
    } else if is_any_of(&["claude-opus-4-1", "claude-opus-4-2025"]) {
        32_000
    } else if is_any_of(&["claude-"]) {
        64_000
    } else if is_any_of(&["amazon."]) {
        5000
    } else {
        16_384
    }
}

/// Bedrock refuses a request that has a cache point for a model with no cache.
fn takes_cache_points(model_id: &str) -> bool {
    [
        "claude-sonnet",
        "claude-opus",
        "claude-haiku",
        "claude-fable",
        "claude-mythos",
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
