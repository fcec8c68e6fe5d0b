//! Which model to call, as users write it in an agent file, a suite or a silver project.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    #[default]
    OpenAi,
    Azure,
    Anthropic,
    Gemini,
    Bedrock,
    Ollama,
}

/// Serializes only what shapes the model's answers, so that digests and runs hold no address or key.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct ModelSpec {
    pub provider: Provider,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    /// The longest reply, in tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_tokens: Option<u32>,
    /// Further fields for the request body, in the provider's own words.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub extra: Map<String, Value>,
    #[serde(skip)]
    pub base_url: Option<String>,
    #[serde(skip)]
    pub api_key_env: Option<String>,
    /// Azure only.
    #[serde(skip)]
    pub api_version: Option<String>,
    /// Bedrock only.
    #[serde(skip)]
    pub region: Option<String>,
    #[serde(skip)]
    pub requests_per_minute: Option<u32>,
    #[serde(skip)]
    pub max_retries: Option<u32>,
    /// For one request.
    #[serde(skip)]
    pub timeout_seconds: Option<f64>,
}

/// A tool as an agent sees it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolContract {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}
