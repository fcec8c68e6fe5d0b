//! Works out where a model's requests go, and which key may go with them.

pub(crate) mod credential;
mod token_command;

use callsheet_core::model::ModelSpec;
use callsheet_files::redact;
use reqwest::Url;
use reqwest::header::HeaderMap;

use crate::network;
use crate::protocol::{self, Dialect, Env, Protocol};
use credential::Credential;

/// The server that a model's requests are posted to, with what goes in their headers.
pub(crate) struct Endpoint {
    pub base_url: Url,
    /// The variable that gave the address, if the settings gave none.
    pub base_url_variable: Option<&'static str>,
    pub credential: Option<Credential>,
    /// The user's own headers.
    pub headers: HeaderMap,
    /// Whether the host is the provider's own, and not a gateway or a compatible server.
    pub is_own_host: bool,
}

impl Endpoint {
    /// Fails with a message for the user if the address is not valid or the key is missing.
    pub fn resolve(spec: &ModelSpec, env: Env) -> Result<Self, String> {
        let env = |name: &str| {
            let value = env(name)?.trim().to_owned();
            (!value.is_empty()).then_some(value)
        };
        let protocol = protocol::of(spec.provider);
        let from_variable = base_url_in_environment(protocol, &env);
        let (base_url, base_url_variable) = match (&spec.base_url, &from_variable) {
            (Some(text), _) => (parse_url(text, "`base_url`")?, None),
            (None, Some((variable, url))) => (url.clone()?, Some(*variable)),
            (None, None) => (
                parse_url(&protocol.default_base_url(spec, &env)?, "`base_url`")?,
                None,
            ),
        };
        network::note_secrets_in(&base_url);
        let headers = network::headers(&spec.headers, &env)?;
        let is_own_host = is_own(protocol, &base_url);

        // The usual key belongs with the server that the environment names, and else with the provider.
        let gateway =
            from_variable.filter(|(_, url)| !url.as_ref().is_ok_and(|url| is_own(protocol, url)));
        let has_own_key_header = ["authorization", protocol.key_header("").0]
            .iter()
            .any(|name| headers.contains_key(*name));
        let credential = if let Some(named) = Credential::named(spec, protocol, &env)? {
            Some(named)
        } else if has_own_key_header {
            None
        } else {
            match gateway {
                Some((_, Ok(url))) if url.origin() == base_url.origin() => {
                    Credential::usual(protocol, &env)?
                }
                Some((variable, _)) if is_own_host => {
                    return Err(format!(
                        "{variable} names another server than `base_url`, so the usual key may be that \
                         server's: set `api_key_env` to the variable that holds the key for {}",
                        network::host(&base_url)
                    ));
                }
                None if is_own_host => Credential::required(protocol, &env)?,
                _ => None,
            }
        };
        if let Some(Credential::Key { value, .. }) = &credential {
            redact::note_key(value);
        }
        Ok(Self {
            base_url,
            base_url_variable,
            credential,
            headers,
            is_own_host,
        })
    }

    /// Returns the address to post to.
    pub fn url(&self, dialect: Dialect, spec: &ModelSpec) -> Url {
        let base_path = self
            .base_url
            .path()
            .trim_end_matches('/')
            .trim_end_matches("/chat/completions")
            .trim_end_matches("/responses");
        let route = dialect.route(spec, base_path);
        let mut url = self.base_url.clone();
        url.set_path(route.prefix);
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(route.segments);
        }
        if let Some(version) = &spec.api_version
            && !url.query_pairs().any(|(name, _)| name == "api-version")
        {
            url.query_pairs_mut().append_pair("api-version", version);
        }
        url
    }

    /// Returns the host and port, which are the only part of the address that is safe to show.
    pub fn host(&self) -> String {
        network::host(&self.base_url)
    }

    /// Names the host for an error, with the variable that chose it, which the user may have forgotten.
    pub fn described(&self) -> String {
        match self.base_url_variable {
            Some(variable) => format!("{} (from {variable})", self.host()),
            None => self.host(),
        }
    }
}

/// Finds the first of the provider's base-URL variables that is set, and reads its address.
fn base_url_in_environment(
    protocol: &dyn Protocol,
    env: Env,
) -> Option<(&'static str, Result<Url, String>)> {
    protocol.base_url_variables().iter().find_map(|variable| {
        let text = protocol.complete_base_url(env(variable)?);
        Some((*variable, parse_url(&text, variable)))
    })
}

/// `source` is the setting or the variable that holds the text, which is not quoted.
fn parse_url(text: &str, source: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| {
            format!(
                "{source} must be a full http or https address, such as http://localhost:8080/v1"
            )
        })
}

fn is_own(protocol: &dyn Protocol, url: &Url) -> bool {
    url.scheme() == "https"
        && url.port().is_none()
        && url
            .domain()
            .is_some_and(|domain| protocol.is_own_domain(domain))
}

#[cfg(test)]
mod tests;
