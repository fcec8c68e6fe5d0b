//! Which model to call, as users write it in an agent file, a suite or a silver project.

use std::path::Path;

use callsheet_files::input::{self, Item, Key, Keys, Problem, Problems, Shape, same_name};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use strum::VariantArray;

use crate::model_names;
use crate::price::Price;

/// The API that a model is called through.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::VariantArray,
    strum::VariantNames,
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

/// Which of OpenAI's two APIs to use.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    strum::IntoStaticStr,
    strum::VariantArray,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Api {
    Chat,
    Responses,
}

/// A model and the settings to call it with.
///
/// It serializes only what shapes the model's answers, so that digests and runs hold no address or key.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct ModelSpec {
    pub provider: Provider,
    /// The provider's name for the model. On Azure it is the name of the deployment.
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    /// The longest reply, in tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_tokens: Option<u32>,
    /// Further fields for the request body, in the provider's own words.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub extra: Map<String, Value>,
    /// With none, the server decides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api: Option<Api>,
    /// A server to call in place of the provider's own.
    #[serde(skip)]
    pub base_url: Option<String>,
    /// The environment variable that holds the key.
    #[serde(skip)]
    pub api_key_env: Option<String>,
    /// A program and its arguments, which prints a bearer token. It is empty if there is none.
    #[serde(skip)]
    pub token_command: Vec<String>,
    /// Names and values as they were written, with `${NAME}` for a variable of the environment.
    #[serde(skip)]
    pub headers: Vec<(String, String)>,
    /// The dated version of Azure's API to use.
    #[serde(skip)]
    pub api_version: Option<String>,
    /// The AWS region in which to call Bedrock.
    #[serde(skip)]
    pub region: Option<String>,
    #[serde(skip)]
    pub requests_per_minute: Option<u32>,
    #[serde(skip)]
    pub max_retries: Option<u32>,
    /// The time that one attempt may take.
    #[serde(skip)]
    pub timeout_seconds: Option<f64>,
    #[serde(skip)]
    pub price: Option<Price>,
}

impl Provider {
    /// Returns the name that users write.
    pub fn name(self) -> &'static str {
        self.into()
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
        Key::new("api", Shape::choice::<Api>()).about("OpenAI and Azure only."),
        Key::new("base_url", Shape::Text)
            .about("Another server. It gets only the key that api_key_env names."),
        Key::new("api_key_env", Shape::Text).about("The variable that holds the key."),
        Key::new("token_command", Shape::List(&Shape::Text))
            .about("A program and its arguments, which prints a bearer token."),
        Key::new("headers", Shape::OpenMap(&Shape::Text))
            .about("Sent with every request. ${NAME} is a variable of the environment."),
        Key::new("api_version", Shape::Text).about("Azure only."),
        Key::new("region", Shape::Text).about("Bedrock only."),
        Key::new("requests_per_minute", Shape::Count),
        Key::new("max_retries", Shape::Count),
        Key::new("timeout_seconds", Shape::Number).about("For one request."),
        Price::KEY,
    ];
    pub const SHAPE: Shape = Shape::Map(&[Self::KEYS]);

    /// Reads the settings from a user's file, and reports their problems to `item`.
    pub fn read(item: Item) -> Option<Self> {
        let fields = item.fields(&[Self::KEYS])?;
        let provider = fields
            .require("provider")
            .and_then(|item| item.choice(Provider::VARIANTS, Provider::name));
        let name = fields.require("name").and_then(Item::name);
        let spec = Self {
            temperature: fields.number("temperature", 0.0, 2.0),
            max_tokens: fields.count("max_tokens", 1, 10_000_000),
            extra: fields
                .open_map("extra")
                .into_iter()
                .map(|(key, item)| (key.to_owned(), item.value()))
                .collect(),
            api: fields
                .get("api")
                .and_then(|item| item.choice(Api::VARIANTS, Into::into)),
            token_command: fields
                .get("token_command")
                .map(read_command)
                .unwrap_or_default(),
            headers: fields.get("headers").map(read_headers).unwrap_or_default(),
            base_url: fields.name("base_url"),
            api_key_env: fields.name("api_key_env"),
            api_version: fields.name("api_version"),
            region: fields.name("region"),
            requests_per_minute: fields.count("requests_per_minute", 1, 10_000_000),
            max_retries: fields.count("max_retries", 0, 100),
            timeout_seconds: fields.number("timeout_seconds", 0.001, 86_400.0),
            price: fields.get(Price::KEY.name).and_then(Price::read),
            ..Self::default()
        };
        Some(Self {
            provider: provider?,
            name: name?,
            ..spec
        })
    }

    /// Reads the value of a command-line `flag`, which is `PROVIDER/NAME` or the path of a file of settings.
    pub fn from_flag(flag: &str, value: &str) -> Result<Self, Problems> {
        let path = Path::new(value);
        if path.is_file() || ["yaml", "yml", "json"].contains(&input::extension(path).as_str()) {
            return Self::from_file(value);
        }
        if let Some(spec) = Self::from_label(value) {
            return Ok(spec);
        }
        let providers: Vec<&str> = Provider::VARIANTS
            .iter()
            .map(|provider| provider.name())
            .collect();
        let message = format!("`{value}` is neither PROVIDER/NAME nor a file");
        let help = format!(
            "write it as openai/{}; the providers are {}",
            model_names::OPENAI,
            providers.join(", ")
        );
        Err(Problem::in_file(flag, message).help(help).into())
    }

    /// The settings may be the whole file, or under its `model` key, as in an agent file.
    fn from_file(path: &str) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        let spec = input::read_document(Path::new(path), path, &mut problems, |item| {
            let nested = item
                .entries()?
                .into_iter()
                .find(|entry| entry.key == "model" && entry.is_map());
            Self::read(nested.unwrap_or(item))
        });
        problems.or_value(spec.flatten())
    }

    fn from_label(label: &str) -> Option<Self> {
        let (provider_name, name) = label.split_once('/')?;
        let provider = Provider::VARIANTS
            .iter()
            .find(|provider| same_name(provider.name(), provider_name))?;
        let name = name.trim();
        if name.is_empty() {
            return None;
        }
        Some(Self {
            provider: *provider,
            name: name.to_owned(),
            ..Self::default()
        })
    }

    /// Returns the provider and the name together, as `PROVIDER/NAME`.
    pub fn label(&self) -> String {
        format!("{}/{}", self.provider.name(), self.name)
    }
}

fn read_command(item: Item) -> Vec<String> {
    let words = item.each(Item::text);
    if !item.is_list() && words.iter().any(|word| word.contains(' ')) {
        item.problem_unquoted(
            "`token_command` must be a list of a program and its arguments, such as [gcloud, auth, print-access-token]",
        );
    }
    words
}

/// No problem quotes its line, which may hold a key.
fn read_headers(item: Item) -> Vec<(String, String)> {
    const EXPECTED: &str = "`headers` must be a map of texts, such as {X-Team: \"${TEAM}\"}";
    if !item.is_map() {
        item.problem_unquoted(EXPECTED);
        return Vec::new();
    }
    let mut headers = Vec::new();
    for header in item.entries().unwrap_or_default() {
        match header.scalar() {
            Some(text) => headers.push((header.key.to_owned(), text.to_owned())),
            None => header.problem_unquoted(EXPECTED),
        }
    }
    headers
}

/// A tool as an agent sees it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolContract {
    pub name: String,
    pub description: String,
    /// The JSON Schema of its arguments.
    pub parameters: Value,
}
