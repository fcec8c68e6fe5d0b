//! Works out where a model's requests go, and which key may go with them.

use callsheet_core::model::ModelSpec;
use callsheet_files::redact;
use reqwest::Url;

use crate::network;
use crate::protocol::{self, Env, Protocol};

/// The address that a model's requests are posted to, with its key.
pub(crate) struct Endpoint {
    pub url: Url,
    pub key: Option<ApiKey>,
    /// Whether the host is the provider's own, and not a gateway or a compatible server.
    pub is_own_host: bool,
}

pub(crate) struct ApiKey {
    /// The environment variable that it came from.
    pub variable: String,
    pub value: String,
}

impl Endpoint {
    /// Fails with a message for the user if the address is not valid or the key is missing.
    pub fn resolve(spec: &ModelSpec, env: Env) -> Result<Self, String> {
        let env = |name: &str| {
            let value = env(name)?.trim().to_owned();
            (!value.is_empty()).then_some(value)
        };
        let protocol = protocol::of(spec.provider);
        let url = chat_url(protocol, spec, &env)?;
        let is_own_host = url.scheme() == "https"
            && url.port().is_none()
            && url
                .domain()
                .is_some_and(|domain| protocol.is_own_domain(domain));
        let variable = match &spec.api_key_env {
            Some(variable) => Some(variable.as_str()),
            None if is_own_host => protocol.usual_key_variable(),
            None => None,
        };
        let key = match variable {
            Some(variable) => Some(read_key(variable, &env)?),
            None => None,
        };
        if let Some(key) = &key {
            redact::note_key(&key.value);
        }
        network::note_secrets_in(&url);
        Ok(Self {
            url,
            key,
            is_own_host,
        })
    }

    /// Returns the host and port, which are the only part of the address that is safe to show.
    pub fn host(&self) -> String {
        network::host(&self.url)
    }
}

fn read_key(variable: &str, env: Env) -> Result<ApiKey, String> {
    let Some(value) = env(variable) else {
        return Err(format!(
            "{variable} is not set: put the model's API key in it"
        ));
    };
    if !value.chars().all(|c| c.is_ascii_graphic()) {
        return Err(format!(
            "{variable} holds a space or another character that no key has: copy the key again"
        ));
    }
    Ok(ApiKey {
        variable: variable.to_owned(),
        value,
    })
}

fn chat_url(protocol: &dyn Protocol, spec: &ModelSpec, env: Env) -> Result<Url, String> {
    let base_url = match &spec.base_url {
        Some(base_url) => base_url.clone(),
        None => protocol.default_base_url(spec, env)?,
    };
    let mut url = Url::parse(&base_url)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or(
            "`base_url` must be a full http or https address, such as http://localhost:8080/v1",
        )?;

    let base_path = url
        .path()
        .trim_end_matches('/')
        .trim_end_matches("/chat/completions")
        .to_owned();
    let route = protocol.route(spec, &base_path);
    url.set_path(route.prefix);
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.pop_if_empty().extend(route.segments);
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
