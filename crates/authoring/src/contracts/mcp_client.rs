//! Asks an MCP server which tools it has. It never calls one.

use std::error::Error;
use std::time::Duration;

use callsheet_models::network;
use rmcp::model::ProtocolVersion;
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransportConfig, StreamableHttpError,
};
use serde_json::{Value, json};

const TIMEOUT: Duration = Duration::from_secs(30);

/// Every page of `tools/list`. A failure's message holds neither the token nor the URL, which may be secret.
pub async fn list_tools(url: &str, token: Option<&str>) -> Result<Value, String> {
    let url = reqwest::Url::parse(url).map_err(|error| format!("this is not a URL: {error}"))?;
    let listed = tokio::time::timeout(TIMEOUT, ask(&url, token)).await;
    listed
        .unwrap_or_else(|_| Err(format!("no answer within {} s", TIMEOUT.as_secs()).into()))
        .map_err(|error| {
            let secrets = [url.as_str()]
                .into_iter()
                .chain(url.query())
                .chain(token)
                .filter(|text| !text.is_empty());
            let cause = secrets.fold(error.to_string(), |text, secret| text.replace(secret, "…"));
            let host = url.origin().ascii_serialization();
            format!(
                "cannot list the tools of {host}: {}",
                callsheet_files::json::shortened(&cause, 300)
            )
        })
}

async fn ask(url: &reqwest::Url, token: Option<&str>) -> Result<Value, Box<dyn Error>> {
    let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
    if let Some(token) = token {
        config = config.auth_header(token);
    }
    let transport = StreamableHttpClientTransport::with_client(
        network::client(url).timeout(TIMEOUT).build()?,
        config,
    );
    let either_era = ClientLifecycleMode::Auto {
        preferred_versions: vec![ProtocolVersion::LATEST],
        legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
    };
    let client = ().serve_with_lifecycle(transport, either_era).await.map_err(cause)?;
    let tools = client.list_all_tools().await?;
    // The list is in hand, whether or not the server takes the goodbye.
    let _ = client.cancel().await;
    Ok(json!(tools))
}

/// The client's own message names its Rust types, and hides what went wrong.
fn cause(error: ClientInitializeError) -> String {
    match error {
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => cause(*fallback),
        ClientInitializeError::TransportError { error, .. } => {
            let inner: &(dyn Error + 'static) = match error
                .error
                .downcast_ref::<StreamableHttpError<reqwest::Error>>()
            {
                Some(StreamableHttpError::Client(error)) => error,
                _ => &*error.error,
            };
            network::root_cause(inner)
        }
        other => other.to_string(),
    }
}
