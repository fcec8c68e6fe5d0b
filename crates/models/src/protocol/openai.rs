//! OpenAI's Chat Completions, which Azure, Ollama and many other servers speak too.

use std::collections::HashSet;

use callsheet_core::chat::arguments;
use callsheet_core::model::ModelSpec;
use serde_json::{Value, json};

use super::chat_request;
use super::interface::{ChatRequest, Env, Protocol, Route, items};
use crate::message::{Part, ToolRequest, native_fields};
use crate::reply::Response;
use crate::stop_reason::StopReason;
use crate::usage::{CachedTokens, TokenCounts, sum_fields};

/// OpenAI's reasoning models refuse the old name of the token limit, and many other servers ignore the new.
pub(super) const OLD_LIMIT_FIELD: &str = "max_tokens";
pub(super) const NEW_LIMIT_FIELD: &str = "max_completion_tokens";

/// The fields in which compatible servers send a model's reasoning, and want it back: DeepSeek's, that of
/// Ollama and vLLM, OpenRouter's and LiteLLM's.
const REASONING_FIELDS: [&str; 4] = [
    "reasoning_content",
    "reasoning",
    "reasoning_details",
    "thinking_blocks",
];

pub(super) struct OpenAi;

impl Protocol for OpenAi {
    fn default_base_url(&self, _: &ModelSpec, _: Env) -> Result<String, String> {
        Ok("https://api.openai.com/v1".into())
    }

    fn base_url_variables(&self) -> &'static [&'static str] {
        &["OPENAI_BASE_URL", "OPENAI_API_BASE"]
    }

    fn route<'a>(&self, _: &ModelSpec, base_path: &'a str) -> Route<'a> {
        Route::new(base_path, &["chat", "completions"])
    }

    fn responses_route<'a>(&self, _: &ModelSpec, base_path: &'a str) -> Option<Route<'a>> {
        Some(Route::new(base_path, &["responses"]))
    }

    fn is_own_domain(&self, domain: &str) -> bool {
        domain == "api.openai.com" || domain.ends_with(".api.openai.com")
    }

    fn usual_key_variable(&self) -> Option<&'static str> {
        Some("OPENAI_API_KEY")
    }

    fn request_body(&self, request: &ChatRequest) -> String {
        let limit_field = if request.is_own_host {
            NEW_LIMIT_FIELD
        } else {
            OLD_LIMIT_FIELD
        };
        chat_request::request_body(request, limit_field)
    }

    fn read_response(&self, body: &Value) -> Response {
        read_response(body)
    }
}

pub(crate) fn read_response(body: &Value) -> Response {
    let choice = &body["choices"][0];
    let message = &choice["message"];
    Response {
        parts: (!message.is_null()).then(|| read_parts(message)),
        stop_reason: StopReason::read(&choice["finish_reason"]),
        tokens: read_tokens(&body["usage"]),
        model: body["model"].as_str().map(str::to_owned),
    }
}

fn read_parts(message: &Value) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut reasoning = native_fields(message, &REASONING_FIELDS);
    reasoning.retain(|_, value| *value != json!([]));
    if !reasoning.is_empty() {
        parts.push(Part::Native(reasoning.into()));
    }

    parts.push(Part::text(read_text(message)));

    let mut ids = CallIds::default();
    for call in items(&message["tool_calls"]) {
        let function = &call["function"];
        let name = function["name"].as_str().unwrap_or_default();
        let args = arguments(function["arguments"].clone());
        parts.push(Part::Call {
            call: ToolRequest::new(&ids.unique(&call["id"]), name, args),
            // Gemini's compatible endpoint puts its signature here.
            native: native_fields(call, &["extra_content"]),
        });
    }
    parts
}

/// The ids of one reply's calls. Results are matched by id, and some servers give none, or the same one twice.
#[derive(Default)]
pub(super) struct CallIds(HashSet<String>);

impl CallIds {
    /// Returns the id that was given, or a new one if it will not do.
    pub fn unique(&mut self, given: &Value) -> String {
        match given.as_str() {
            Some(id) if !id.is_empty() && self.0.insert(id.to_owned()) => id.to_owned(),
            _ => format!("call_{}", uuid::Uuid::new_v4().simple()),
        }
    }
}

/// The content is a string or a list of chunks. A refusal is text too, since the user would be shown it.
fn read_text(message: &Value) -> String {
    let mut text = String::new();
    for field in ["content", "refusal"] {
        text.push_str(message[field].as_str().unwrap_or_default());
    }
    for chunk in items(&message["content"]) {
        if chunk["type"] == "text" {
            text.push_str(chunk["text"].as_str().unwrap_or_default());
        }
    }
    text
}

fn read_tokens(usage: &Value) -> TokenCounts {
    let input = sum_fields(usage, &["prompt_tokens"]);
    // Some compatible servers count reasoning only in the total.
    let beyond_input = sum_fields(usage, &["total_tokens"]).saturating_sub(input);
    let details = &usage["prompt_tokens_details"];
    // DeepSeek has a field of its own.
    let read = details["cached_tokens"]
        .as_u64()
        .or(usage["prompt_cache_hit_tokens"].as_u64());
    TokenCounts {
        input,
        output: sum_fields(usage, &["completion_tokens"]).max(beyond_input),
        cached: CachedTokens {
            read: read.unwrap_or(0),
            // A gateway to Anthropic keeps that provider's name for these.
            written: sum_fields(details, &["cache_write_tokens"])
                .max(sum_fields(usage, &["cache_creation_input_tokens"])),
        },
    }
}
