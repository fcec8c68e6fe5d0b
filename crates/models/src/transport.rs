//! Posts one request over HTTP, and reads a response of bounded size.

use std::sync::OnceLock;
use std::time::Duration;

use serde_json::Value;

use crate::endpoint::Endpoint;
use crate::failure::{Failure, FailureKind};
use crate::network;
use crate::protocol::Protocol;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// The largest response that is read. It leaves room for a reply of the greatest length, with its reasoning
/// and JSON's escapes.
const MAX_RESPONSE_BYTES: usize = 16 << 20;

/// The connections to one endpoint.
pub(crate) struct Transport {
    pub endpoint: Endpoint,
    protocol: &'static dyn Protocol,
    timeout: Duration,
    /// It is built on first use, since loading the system's certificates is slow.
    client: OnceLock<Result<reqwest::Client, Failure>>,
}

impl Transport {
    pub fn new(
        endpoint: Endpoint,
        protocol: &'static dyn Protocol,
        timeout_seconds: Option<f64>,
    ) -> Self {
        Self {
            endpoint,
            protocol,
            timeout: timeout_seconds.map_or(DEFAULT_TIMEOUT, Duration::from_secs_f64),
            client: OnceLock::new(),
        }
    }

    /// Builds the HTTP client, if that has not been done.
    pub fn prepare(&self) -> Result<(), Failure> {
        self.client().map(|_| ())
    }

    /// Makes one attempt, and returns the JSON of a successful response.
    pub async fn post(&self, body: &Value) -> Result<Value, Failure> {
        let mut request = self.client()?.post(self.endpoint.url.clone());
        if let Some(key) = &self.endpoint.key {
            let (name, value) = self.protocol.key_header(&key.value);
            request = request.header(name, value);
        }
        for (name, value) in self.protocol.fixed_headers() {
            request = request.header(*name, *value);
        }
        let response = request.json(body).send().await?;
        let status = response.status();
        let headers = response.headers().clone();
        let bytes = read_bounded(response).await?;
        if !status.is_success() {
            // An error of any size still has its status.
            let bytes = bytes.unwrap_or_default();
            return Err(Failure::of_response(
                status.as_u16(),
                &headers,
                &String::from_utf8_lossy(&bytes),
            ));
        }
        let Some(bytes) = bytes else {
            return Err(Failure::too_large("response", MAX_RESPONSE_BYTES));
        };
        let text = String::from_utf8_lossy(&bytes);
        // Some servers start with a byte order mark.
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|_| {
            Failure::new(
                FailureKind::Server,
                "the response is not JSON, so `base_url` may be wrong",
            )
        })
    }

    fn client(&self) -> Result<&reqwest::Client, Failure> {
        let client = self.client.get_or_init(|| {
            let built = network::client(&self.endpoint.url)
                .timeout(self.timeout)
                .build();
            built.map_err(|error| Failure::new(FailureKind::TlsSetup, network::root_cause(&error)))
        });
        client.as_ref().map_err(Failure::clone)
    }
}

/// Reads a body as it arrives, and gives up with `None` as soon as it is too large, once decompressed.
async fn read_bounded(mut response: reqwest::Response) -> reqwest::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if bytes.len() + chunk.len() > MAX_RESPONSE_BYTES {
            return Ok(None);
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(Some(bytes))
}
