//! Asks an MCP server which tools it has. It never calls one.

use callsheet_files::redact;
use std::error::Error;
use std::time::Duration;

use callsheet_files::json::shortened;
use callsheet_models::network;
use rmcp::model::ProtocolVersion;
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransportConfig, StreamableHttpError,
};
use serde_json::{Value, json};

const TIMEOUT: Duration = Duration::from_secs(30);

/// Fetches every page of `tools/list`. A failure's message holds neither the token nor the URL, which
/// may be secret.
pub async fn list_mcp_tools(url: &str, token: Option<&str>) -> Result<Value, String> {
    let url = reqwest::Url::parse(url).map_err(|error| format!("this is not a URL: {error}"))?;
    network::note_secrets_in(&url);
    redact::note_key(token.unwrap_or_default());
    let cause = match tokio::time::timeout(TIMEOUT, ask(&url, token)).await {
        Ok(Ok(tools)) => return Ok(tools),
        Ok(Err(error)) => error.to_string(),
        Err(_) => format!("no answer within {} s", TIMEOUT.as_secs()),
    };
    let cause = cause.replace(url.as_str(), "its address");
    let host = url.origin().ascii_serialization();
    Err(format!(
        "cannot list the tools of {host}: {}",
        shortened(&redact::hide_in_message(&cause), 300)
    ))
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
    let new_or_old_handshake = ClientLifecycleMode::Auto {
        preferred_versions: vec![ProtocolVersion::LATEST],
        legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
    };
    let client = ().serve_with_lifecycle(transport, new_or_old_handshake).await.map_err(cause)?;
    let tools = client.list_all_tools().await?;
    // The list is in hand, so a failure to close the session does not matter.
    let _ = client.cancel().await;
    Ok(json!(tools))
}

/// Says why a connection failed. The client's own message names its Rust types and hides the cause.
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
