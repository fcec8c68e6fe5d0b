//! Where requests go, and which key may go with them.

use std::time::Duration;

use callsheet_core::model::{ModelSpec, Provider};
use reqwest::Url;

use crate::network;

type Env<'a> = &'a dyn Fn(&str) -> Option<String>;

const AZURE_DOMAINS: [&str; 6] = [
    ".openai.azure.com",
    ".cognitiveservices.azure.com",
    ".services.ai.azure.com",
    ".api.cognitive.microsoft.com",
    ".openai.azure.us",
    ".openai.azure.cn",
];

pub(super) struct Endpoint {
    pub url: Url,
    pub key: Option<Key>,
    /// Whether the host is the provider's own, and not a gateway or a compatible server.
    pub own_host: bool,
}

pub(super) struct Key {
    pub variable: String,
    pub value: String,
}

impl Endpoint {
    pub fn resolve(spec: &ModelSpec, env: Env) -> Result<Self, String> {
        let env = |name: &str| {
            env(name)
                .map(|value| value.trim().to_owned())
                .filter(|value| !value.is_empty())
        };
        let url = chat_url(spec, &env)?;
        let own_host = is_own_host(spec.provider, &url);
        let variable = spec
            .api_key_env
            .as_deref()
            .or(usual_variable(spec.provider).filter(|_| own_host));
        let key = variable
            .map(|variable| read_key(variable, &env))
            .transpose()?;
        Ok(Self { url, key, own_host })
    }

    /// The only part of the address that is safe to show.
    pub fn host(&self) -> String {
        network::host(&self.url)
    }

    /// Everything sent that may be a secret, should a server repeat it.
    pub fn secrets(&self) -> Vec<String> {
        let mut secrets: Vec<String> = self.key.iter().map(|key| key.value.clone()).collect();
        secrets.extend(
            self.url
                .password()
                .into_iter()
                .chain(self.url.query())
                .map(str::to_owned),
        );
        secrets.push(self.url.username().to_owned());
        secrets.extend(self.url.query_pairs().map(|(_, value)| value.into_owned()));
        // Hiding a placeholder such as "x" would only garble the message.
        secrets.retain(|secret| secret.len() >= 4);
        secrets
    }

    pub fn http_client(&self, timeout: Duration) -> reqwest::Result<reqwest::Client> {
        network::client(&self.url).timeout(timeout).build()
    }
}

fn usual_variable(provider: Provider) -> Option<&'static str> {
    match provider {
        Provider::OpenAi => Some("OPENAI_API_KEY"),
        Provider::Azure => Some("AZURE_OPENAI_API_KEY"),
        Provider::Anthropic => Some("ANTHROPIC_API_KEY"),
        Provider::Gemini => Some("GEMINI_API_KEY"),
        Provider::Bedrock => Some("AWS_BEARER_TOKEN_BEDROCK"),
        Provider::Ollama => None,
    }
}

fn read_key(variable: &str, env: Env) -> Result<Key, String> {
    let value = env(variable)
        .ok_or_else(|| format!("{variable} is not set: put the model's API key in it"))?;
    if !value.chars().all(|c| c.is_ascii_graphic()) {
        return Err(format!(
            "{variable} holds a space or another character that no key has: copy the key again"
        ));
    }
    Ok(Key {
        variable: variable.to_owned(),
        value,
    })
}

fn is_own_host(provider: Provider, url: &Url) -> bool {
    let Some(host) = url
        .domain()
        .filter(|_| url.scheme() == "https" && url.port().is_none())
    else {
        return false;
    };
    match provider {
        Provider::OpenAi => host == "api.openai.com" || host.ends_with(".api.openai.com"),
        Provider::Azure => AZURE_DOMAINS.iter().any(|domain| host.ends_with(domain)),
        Provider::Anthropic => host == "api.anthropic.com",
        Provider::Gemini => host == "generativelanguage.googleapis.com",
        Provider::Bedrock => host
            .strip_prefix("bedrock-runtime.")
            .and_then(|rest| rest.strip_suffix(".amazonaws.com"))
            .is_some_and(is_region),
        Provider::Ollama => false,
    }
}

/// Strict, because other names under amazonaws.com, such as S3's, belong to AWS's customers.
fn is_region(text: &str) -> bool {
    let words: Vec<&str> = text.split('-').collect();
    let [area, middle @ .., number] = words.as_slice() else {
        return false;
    };
    let letters = |word: &&str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase());
    letters(area)
        && !middle.is_empty()
        && middle.iter().all(letters)
        && number.parse::<u8>().is_ok()
}

fn default_base(spec: &ModelSpec, env: Env) -> Result<String, String> {
    Ok(match spec.provider {
        Provider::OpenAi => "https://api.openai.com/v1".into(),
        Provider::Anthropic => "https://api.anthropic.com".into(),
        Provider::Gemini => "https://generativelanguage.googleapis.com".into(),
        Provider::Ollama => "http://localhost:11434".into(),
        Provider::Azure => {
            return Err("Azure needs `base_url`, such as https://NAME.openai.azure.com".into());
        }
        Provider::Bedrock => {
            let region = spec
                .region
                .clone()
                .or_else(|| env("AWS_REGION"))
                .or_else(|| env("AWS_DEFAULT_REGION"));
            let region = region
                .filter(|region| is_region(region))
                .ok_or("Bedrock needs a region such as us-east-1: set `region`, or AWS_REGION")?;
            format!("https://bedrock-runtime.{region}.amazonaws.com")
        }
    })
}

fn chat_url(spec: &ModelSpec, env: Env) -> Result<Url, String> {
    let base = spec
        .base_url
        .clone()
        .map_or_else(|| default_base(spec, env), Ok)?;
    let mut url = Url::parse(&base)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or(
            "`base_url` must be a full http or https address, such as http://localhost:8080/v1",
        )?;

    // People paste the host alone, the SDK's base or the whole route: all mean the same.
    let path = url
        .path()
        .trim_end_matches('/')
        .trim_end_matches("/chat/completions")
        .to_owned();
    let unversioned = path.trim_end_matches("/messages").trim_end_matches("/v1");
    let name = spec.name.as_str();
    let method = format!("{}:generateContent", name.trim_start_matches("models/"));
    let (root, route): (&str, &[&str]) = match spec.provider {
        Provider::OpenAi => (&path, &["chat", "completions"]),
        Provider::Ollama => (
            unversioned.trim_end_matches("/api"),
            &["v1", "chat", "completions"],
        ),
        Provider::Anthropic => (unversioned, &["v1", "messages"]),
        Provider::Azure if path.contains("/deployments/") => (&path, &["chat", "completions"]),
        Provider::Azure if spec.api_version.is_some() => (
            unversioned.trim_end_matches("/openai"),
            &["openai", "deployments", name, "chat", "completions"],
        ),
        Provider::Azure => (
            unversioned.trim_end_matches("/openai"),
            &["openai", "v1", "chat", "completions"],
        ),
        Provider::Gemini if path.contains("/v1") => (&path, &["models", &method]),
        Provider::Gemini => (&path, &["v1beta", "models", &method]),
        Provider::Bedrock => (&path, &["model", name, "converse"]),
    };
    url.set_path(root);
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.pop_if_empty().extend(route);
    }
    if let Some(version) = &spec.api_version
        && !url.query_pairs().any(|(name, _)| name == "api-version")
    {
        url.query_pairs_mut().append_pair("api-version", version);
    }
    Ok(url)
}

#[cfg(test)]
mod tests;
