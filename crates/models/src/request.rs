//! A conversation and the user's settings, as a `genai` request.
//!
//! `genai` reads meaning into names: it would call `qwen-max` as `qwen` with the most reasoning, and
//! swap a tool named `web_search` for Anthropic's own. So the model's name and the tools go around
//! it, as extra body fields. Its Bedrock adapter takes no such fields, and changes neither.

use callsheet_core::model::{ModelSpec, Provider, ToolContract};
use genai::adapter::AdapterKind;
use genai::chat::{
    ChatMessage, ChatOptions, ChatRequest, ContentPart, JsonSpec, Tool, ToolResponse,
};
use genai::resolver::AuthData;
use genai::{ModelIden, ServiceTarget};
use serde_json::{Map, Value, json};

use super::conversation::{Conversation, Message, ToolResult};
use super::endpoint::Endpoint;

/// Anthropic requires a limit.
const ANTHROPIC_MAX_TOKENS: u32 = 16_384;

/// Azure's dated versions know `max_completion_tokens` from this one on.
const AZURE_COMPLETION_TOKENS_SINCE: &str = "2024-09";

pub(super) fn protocol(provider: Provider) -> AdapterKind {
    match provider {
        Provider::OpenAi | Provider::Azure | Provider::Ollama => AdapterKind::OpenAI,
        Provider::Anthropic => AdapterKind::Anthropic,
        Provider::Gemini => AdapterKind::Gemini,
        Provider::Bedrock => AdapterKind::BedrockApi,
    }
}

pub(super) fn takes_schema(provider: Provider) -> bool {
    provider != Provider::Bedrock
}

pub(super) fn target(spec: &ModelSpec, endpoint: &Endpoint) -> ServiceTarget {
    let mut headers = Vec::new();
    if let Some(key) = &endpoint.key {
        headers.push(match spec.provider {
            Provider::Azure => ("api-key", key.value.clone()),
            Provider::Anthropic => ("x-api-key", key.value.clone()),
            Provider::Gemini => ("x-goog-api-key", key.value.clone()),
            _ => ("authorization", format!("Bearer {}", key.value)),
        });
    }
    if spec.provider == Provider::Anthropic {
        headers.push(("anthropic-version", "2023-06-01".into()));
    }
    let name = if spec.provider == Provider::Bedrock {
        &spec.name
    } else {
        "model"
    };
    ServiceTarget {
        model: ModelIden::new(protocol(spec.provider), name),
        endpoint: genai::resolver::Endpoint::from_static("http://overridden.invalid/"),
        auth: AuthData::RequestOverride {
            url: endpoint.url.to_string(),
            headers: headers.into(),
        },
    }
}

pub(super) fn messages(provider: Provider, conversation: &Conversation) -> ChatRequest {
    let messages = conversation.messages.iter().map(|message| match message {
        Message::User(text) => ChatMessage::user(text),
        Message::Assistant(parts) => ChatMessage::assistant(parts.clone()),
        Message::Results(results) => ChatMessage::tool(
            results
                .iter()
                .map(|result| result_part(provider, result))
                .collect::<Vec<_>>(),
        ),
    });
    let mut request = ChatRequest::new(messages.collect());
    request.system = conversation.system.clone();
    if provider == Provider::Bedrock && !conversation.tools.is_empty() {
        request.tools = Some(conversation.tools.iter().map(bedrock_tool).collect());
    }
    request
}

fn result_part(
    provider: Provider,
    ToolResult {
        call,
        text,
        is_error,
    }: &ToolResult,
) -> ContentPart {
    if provider == Provider::Anthropic && *is_error {
        let block = json!({"type": "tool_result", "tool_use_id": call.id, "content": text, "is_error": true});
        return ContentPart::from_custom(block, None);
    }
    ContentPart::ToolResponse(ToolResponse::new(&call.id, text))
}

fn bedrock_tool(contract: &ToolContract) -> Tool {
    let mut tool = Tool::new(contract.name.as_str()).with_schema(contract.parameters.clone());
    // Bedrock refuses an empty description.
    tool.description = Some(contract.description.clone()).filter(|text| !text.is_empty());
    tool
}

pub(super) fn options(
    spec: &ModelSpec,
    endpoint: &Endpoint,
    tools: &[ToolContract],
    schema: Option<&Value>,
) -> ChatOptions {
    let mut options = ChatOptions::default().with_capture_raw_body(true);
    if spec.provider == Provider::Bedrock {
        options.temperature = spec.temperature;
        options.max_tokens = spec.max_tokens;
        return options;
    }
    let mut body = spec.extra.clone();
    if !tools.is_empty() {
        body.insert("tools".into(), declare(spec.provider, tools));
    }
    if spec.provider == Provider::Gemini {
        add_generation_config(&mut body, spec, schema);
    } else {
        body.insert("model".into(), spec.name.as_str().into());
        options.temperature = spec.temperature;
        options.response_format =
            schema.map(|schema| JsonSpec::new("reply", schema.clone()).into());
        if spec.provider == Provider::Anthropic {
            // The user's own `output_config` replaces the one in which `genai` puts the schema.
            if let (Some(Value::Object(config)), Some(schema)) =
                (body.get_mut("output_config"), schema)
            {
                config
                    .entry("format")
                    .or_insert(json!({"type": "json_schema", "schema": schema}));
            }
            options.max_tokens = Some(spec.max_tokens.unwrap_or(ANTHROPIC_MAX_TOKENS));
        } else if let Some(limit) = spec.max_tokens {
            body.entry(token_limit_field(spec, endpoint))
                .or_insert(limit.into());
        }
    }
    options.with_extra_body(body.into())
}

/// OpenAI's reasoning models refuse the old name, and many compatible servers ignore the new one.
fn token_limit_field(spec: &ModelSpec, endpoint: &Endpoint) -> &'static str {
    let is_new = match spec.provider {
        Provider::Azure => spec
            .api_version
            .as_deref()
            .is_none_or(|date| date >= AZURE_COMPLETION_TOKENS_SINCE),
        _ => endpoint.own_host,
    };
    if is_new {
        "max_completion_tokens"
    } else {
        "max_tokens"
    }
}

/// Joins our settings to the user's own `generationConfig`, which would otherwise replace them.
fn add_generation_config(body: &mut Map<String, Value>, spec: &ModelSpec, schema: Option<&Value>) {
    let Value::Object(config) = body.entry("generationConfig").or_insert_with(|| json!({})) else {
        return;
    };
    let settings = [
        ("temperature", spec.temperature.map(Value::from)),
        ("maxOutputTokens", spec.max_tokens.map(Value::from)),
        (
            "responseMimeType",
            schema.map(|_| "application/json".into()),
        ),
        ("responseJsonSchema", schema.cloned()),
    ];
    for (name, value) in settings {
        if let Some(value) = value {
            config.entry(name).or_insert(value);
        }
    }
}

fn declare(provider: Provider, tools: &[ToolContract]) -> Value {
    let functions = |schema_field: &'static str| {
        tools
            .iter()
            .map(move |t| json!({"name": t.name, "description": t.description, schema_field: t.parameters}))
    };
    match provider {
        Provider::Anthropic => functions("input_schema").collect(),
        Provider::Gemini => {
            let declarations: Value = functions("parametersJsonSchema").collect();
            vec![Value::from_iter([("functionDeclarations", declarations)])].into()
        }
        _ => functions("parameters")
            .map(|function| Value::from_iter([("type", "function".into()), ("function", function)]))
            .collect(),
    }
}
