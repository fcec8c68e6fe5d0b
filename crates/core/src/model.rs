//! Which model to call, as users write it in an agent file, a suite or a silver project.

use std::path::Path;

use callsheet_files::input::{self, Item, Key, Keys, Problem, Problems, Shape, same_name};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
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

impl Provider {
    pub const ALL: [Self; 6] = [
        Self::OpenAi,
        Self::Azure,
        Self::Anthropic,
        Self::Gemini,
        Self::Bedrock,
        Self::Ollama,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::Azure => "azure",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Bedrock => "bedrock",
            Self::Ollama => "ollama",
        }
    }
}

impl ModelSpec {
    pub const KEYS: Keys = &[
        Key::new("provider", Shape::choice::<Provider>()).required(),
        Key::new("name", Shape::Text)
            .required()
            .about("The model or deployment."),
        Key::new("temperature", Shape::Number),
        Key::new("max_tokens", Shape::Count).about("The longest reply."),
        Key::new("extra", Shape::OBJECT).about("Further fields for the request body."),
        Key::new("base_url", Shape::Text)
            .about("Another server. It gets only the key that api_key_env names."),
        Key::new("api_key_env", Shape::Text).about("The variable that holds the key."),
        Key::new("api_version", Shape::Text).about("Azure only."),
        Key::new("region", Shape::Text).about("Bedrock only."),
        Key::new("requests_per_minute", Shape::Count),
        Key::new("max_retries", Shape::Count),
        Key::new("timeout_seconds", Shape::Number).about("For one request."),
    ];
    pub const SHAPE: Shape = Shape::Map(&[Self::KEYS]);

    pub fn read(item: Item) -> Option<Self> {
        let fields = item.fields(&[Self::KEYS])?;
        let provider = fields
            .require("provider")
            .and_then(|item| item.choice(&Provider::ALL, Provider::name));
        let name = fields.require("name").and_then(Item::name);
        let spec = Self {
            temperature: fields.number("temperature", 0.0, 2.0),
            max_tokens: fields.count("max_tokens", 1, 10_000_000),
            extra: fields
                .open_map("extra")
                .into_iter()
                .map(|(key, item)| (key.to_owned(), item.value()))
                .collect(),
            base_url: fields.name("base_url"),
            api_key_env: fields.name("api_key_env"),
            api_version: fields.name("api_version"),
            region: fields.name("region"),
            requests_per_minute: fields.count("requests_per_minute", 1, 10_000_000),
            max_retries: fields.count("max_retries", 0, 100),
            timeout_seconds: fields.number("timeout_seconds", 0.001, 86_400.0),
            ..Self::default()
        };
        Some(Self {
            provider: provider?,
            name: name?,
            ..spec
        })
    }

    /// The value of a command-line `flag`: `PROVIDER/NAME`, or a file with the settings, bare or under `model`.
    pub fn from_flag(flag: &str, value: &str) -> Result<Self, Problems> {
        let path = Path::new(value);
        if path.is_file() || ["yaml", "yml", "json"].contains(&input::extension(path).as_str()) {
            let mut problems = Problems::default();
            let spec = input::read_document(path, value, &mut problems, |item| {
                let nested = item
                    .entries()?
                    .into_iter()
                    .find(|entry| entry.key == "model" && entry.is_map());
                Self::read(nested.unwrap_or(item))
            });
            return problems.or_value(spec.flatten());
        }
        let named = value.split_once('/').and_then(|(typed, name)| {
            let provider = Provider::ALL
                .into_iter()
                .find(|provider| same_name(provider.name(), typed))?;
            Some(Self {
                provider,
                name: name.trim().to_owned(),
                ..Self::default()
            })
        });
        named.filter(|spec| !spec.name.is_empty()).ok_or_else(|| {
            let providers = Provider::ALL.map(Provider::name).join(", ");
            Problem::in_file(
                flag,
                format!("`{value}` is neither PROVIDER/NAME nor a file"),
            )
            .help(format!(
                "write it as openai/gpt-4o; the providers are {providers}"
            ))
            .into()
        })
    }

    /// `openai/gpt-4o`
    pub fn label(&self) -> String {
        format!("{}/{}", self.provider.name(), self.name)
    }
}

/// A tool as an agent sees it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolContract {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}
