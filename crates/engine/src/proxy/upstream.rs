//! One server that the proxy forwards to, and the keys that it may be sent.

use std::sync::OnceLock;

use axum::http::{HeaderMap, HeaderName, HeaderValue, Uri, header};
use callsheet_files::redact;
use callsheet_models::network;
use reqwest::{Client, Url};

use super::providers::{ImpliedVersion, ProviderVariables};

/// These are about one connection, or about how its bytes are packed, and so are not passed on.
const CONNECTION_HEADERS: [HeaderName; 8] = [
    header::ACCEPT_ENCODING,
    header::CONNECTION,
    header::EXPECT,
    header::HOST,
    header::PROXY_AUTHORIZATION,
    header::TE,
    header::TRANSFER_ENCODING,
    header::UPGRADE,
];

pub(crate) const STAND_IN_START: &str = "sk-stand";

/// A real key, and what the agent has in its place.
#[derive(Clone)]
pub(super) struct StandIn {
    pub variable: &'static str,
    pub value: String,
    real: String,
}

impl StandIn {
    pub fn new(variable: &'static str, real: &str) -> Self {
        let value = format!("{STAND_IN_START}-in-{}", uuid::Uuid::new_v4().simple());
        redact::note_if_secret(variable, real);
        redact::note_key(&value);
        Self {
            variable,
            value,
            real: real.to_owned(),
        }
    }
}

pub(super) struct Upstream {
    /// The address that a variable named. Each request has a path of its own.
    origin: Url,
    stand_ins: Vec<StandIn>,
    implied_version: Option<ImpliedVersion>,
    /// Set if nothing named an address, so that the provider's public one was assumed.
    pub assumed_for: Option<&'static ProviderVariables>,
    /// It is built on first use, since loading the system's certificates is slow.
    client: OnceLock<Result<Client, String>>,
}

impl Upstream {
    pub fn new(
        base_url: &Url,
        stand_ins: &[StandIn],
        implied_version: Option<ImpliedVersion>,
    ) -> Self {
        network::note_secrets_in(base_url);
        let mut origin = base_url.clone();
        if let Some(security) = base_url.scheme().strip_prefix("ws") {
            // It cannot fail, as both schemes have hosts.
            let _ = origin.set_scheme(&format!("http{security}"));
        }
        Self {
            origin,
            stand_ins: stand_ins.to_vec(),
            implied_version,
            assumed_for: None,
            client: OnceLock::new(),
        }
    }

    /// The host and port, which are the only part of the address that is safe to show.
    pub fn host(&self) -> String {
        network::host(&self.origin)
    }

    pub fn client(&self) -> Result<&Client, String> {
        let client = self.client.get_or_init(|| {
            let built = network::client(&self.origin).build();
            built.map_err(|error| network::root_cause(&error))
        });
        client.as_ref().map_err(String::clone)
    }

    /// Only HTTP/1 can turn into a WebSocket.
    pub fn new_socket_client(&self) -> Result<Client, String> {
        let built = network::client(&self.origin).http1_only().build();
        built.map_err(|error| network::root_cause(&error))
    }

    /// Where a request goes. `path` is what follows the proxy's own part of `uri`.
    pub fn url(&self, path: &str, uri: &Uri) -> Url {
        let mut url = self.origin.clone();
        match self.implied_version {
            Some((start, version)) if path.starts_with(start) => {
                url.set_path(&format!("{version}{path}"));
            }
            _ => url.set_path(path),
        }
        let query = uri.query();
        let with_key = query.and_then(|query| self.with_real_key(query));
        url.set_query(with_key.as_deref().or(query));
        url
    }

    /// The agent's headers, with real keys in the place of the stand-ins.
    pub fn headers(&self, mut headers: HeaderMap) -> HeaderMap {
        remove_connection_headers(&mut headers);
        // An SDK sends the user and password of its base URL in the place of its key.
        if self.origin.password().is_some() {
            headers.remove(header::AUTHORIZATION);
        }
        for value in headers.values_mut() {
            if let Ok(text) = value.to_str()
                && let Some(with_key) = self.with_real_key(text)
                && let Ok(with_key) = HeaderValue::try_from(with_key)
            {
                *value = with_key;
                value.set_sensitive(true);
            }
        }
        headers
    }

    /// Says why a request must not be sent, if its address was only assumed and its key is not that
    /// provider's. The agent may have a gateway of its own, which it uses while the variable is unset.
    pub fn reason_to_hold_back(&self, headers: &HeaderMap, uri: &Uri) -> Option<String> {
        let provider = self.assumed_for?;
        let values = headers.values().filter_map(|value| value.to_str().ok());
        let has_providers_key = values.chain(uri.query()).any(|text| {
            let with_key = self.with_real_key(text);
            let text = with_key.as_deref().unwrap_or(text);
            provider.key_marks.iter().any(|mark| text.contains(mark))
        });
        (!has_providers_key).then(|| {
            format!(
                "the agent's request was not sent to {}, as its key does not look like one of that \
                 provider's. Set {} to the address of the agent's model, even if that is {}",
                self.host(),
                provider.base_urls[0],
                provider.default_url.unwrap_or_default()
            )
        })
    }

    /// Returns `None` if the text holds no stand-in.
    fn with_real_key(&self, text: &str) -> Option<String> {
        let mut stand_ins = self.stand_ins.iter();
        let found = stand_ins.find(|stand_in| text.contains(&stand_in.value))?;
        Some(text.replace(&found.value, &found.real))
    }
}

pub(super) fn remove_connection_headers(headers: &mut HeaderMap) {
    for name in CONNECTION_HEADERS {
        headers.remove(name);
    }
}
