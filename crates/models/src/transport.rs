//! Posts one request over HTTP, and reads a response of bounded size.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use reqwest::header::{CONTENT_TYPE, HeaderValue};
use reqwest::{StatusCode, Url};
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

    /// Makes one attempt. Returns the JSON of a successful response, and the time that the server took.
    pub async fn post(&self, url: &Url, body: &str) -> Result<(Value, Duration), Failure> {
        let mut may_renew = true;
        loop {
            let mut request = self
                .client()?
                .post(url.clone())
                .header(CONTENT_TYPE, HeaderValue::from_static("application/json"))
                .body(body.to_owned());
            for (name, value) in self.protocol.fixed_headers() {
                request = request.header(*name, *value);
            }
            let mut sent = None;
            if let Some(credential) = &self.endpoint.credential {
                let (name, value) = credential.header().await?;
                request = request.header(name, &value);
                sent = Some((credential, value));
            }
            let request = request.headers(self.endpoint.headers.clone());
            // The clock starts here, as the model is not to blame for the time to get a client or a token.
            let started = Instant::now();
            let response = request.send().await?;
            // A token may have expired since it was made.
            if response.status() == StatusCode::UNAUTHORIZED
                && std::mem::take(&mut may_renew)
                && let Some((credential, value)) = sent
                && credential.renew(&value).await
            {
                continue;
            }
            return Ok((read_json(response).await?, started.elapsed()));
        }
    }

    fn client(&self) -> Result<&reqwest::Client, Failure> {
        let client = self.client.get_or_init(|| {
            let built = network::client(&self.endpoint.base_url)
                .timeout(self.timeout)
                .build();
            built.map_err(|error| Failure::new(FailureKind::TlsSetup, network::root_cause(&error)))
        });
        client.as_ref().map_err(Failure::clone)
    }
}

async fn read_json(mut response: reqwest::Response) -> Result<Value, Failure> {
    let status = response.status();
    let bytes = read_bounded(&mut response).await?;
    if !status.is_success() {
        // An error of any size still has its status.
        let bytes = bytes.unwrap_or_default();
        return Err(Failure::of_response(
            status.as_u16(),
            response.headers(),
            &String::from_utf8_lossy(&bytes),
        ));
    }
    let Some(bytes) = bytes else {
        return Err(Failure::too_large("response", MAX_RESPONSE_BYTES));
    };
    let text = String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
    // Some servers start with a byte order mark.
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|_| {
        Failure::new(
            FailureKind::Server,
            "the response is not JSON, so `base_url` may be wrong",
        )
    })
}

/// Reads a body as it arrives, and gives up with `None` as soon as it is too large, once decompressed.
async fn read_bounded(response: &mut reqwest::Response) -> reqwest::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if bytes.len() + chunk.len() > MAX_RESPONSE_BYTES {
            return Ok(None);
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(Some(bytes))
}
