//! Asks an MCP server which tools it has. It never calls one.

use std::error::Error;
use std::process::Stdio;
use std::time::Duration;

use callsheet_files::json::shortened;
use callsheet_files::program::program_path;
use callsheet_files::redact;
use callsheet_models::network;
use reqwest::redirect::Policy;
use rmcp::RoleClient;
use rmcp::model::ProtocolVersion;
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransportConfig, StreamableHttpError,
};
use rmcp::transport::{IntoTransport, StreamableHttpClientTransport};
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, Command};
use tokio::time::timeout;

use super::mcp_server::McpServer;

const HTTP_TIMEOUT: Duration = Duration::from_secs(30);
/// A command such as `npx` may first have to install the server.
const STDIO_TIMEOUT: Duration = Duration::from_secs(120);
/// How long a program has to end by itself, once its input is closed.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);
const REFUSED_HANDSHAKE: &str = "it refused the handshake";
const MAX_REDIRECTS: usize = 3;
const KEPT_STDERR_BYTES: usize = 8 << 10;

/// Fetches every page of `tools/list`. A failure's message holds no header, argument or URL, which may
/// be secret.
pub async fn list_mcp_tools(server: &McpServer) -> Result<Value, String> {
    let (name, listed) = match server {
        McpServer::Http { url, headers } => {
            let url =
                reqwest::Url::parse(url).map_err(|error| format!("this is not a URL: {error}"))?;
            network::note_secrets_in(&url);
            let listed = over_http(&url, headers).await;
            let listed = listed.map_err(|cause| cause.replace(url.as_str(), "its address"));
            (url.origin().ascii_serialization(), listed)
        }
        McpServer::Stdio {
            program,
            arguments,
            env,
            folder,
        } => {
            let mut command = Command::new(program_path(program));
            command.args(arguments).envs(env.iter().cloned());
            if let Some(folder) = folder {
                command.current_dir(folder);
            }
            (format!("`{program}`"), over_stdio(command).await)
        }
    };
    listed.map_err(|cause| {
        let cause = shortened(&redact::hide_in_message(&cause), 300);
        match network::certificate_advice(&cause) {
            Some(advice) => format!("cannot list the tools of {name}: {cause}: {advice}"),
            None => format!("cannot list the tools of {name}: {cause}"),
        }
    })
}

async fn over_http(url: &reqwest::Url, headers: &[(String, String)]) -> Result<Value, String> {
    let origin = url.origin();
    // Servers send `/mcp` on to `/mcp/`. The headers, which may hold a token, go to no other origin.
    let within_origin = Policy::custom(move |attempt| {
        if attempt.url().origin() == origin && attempt.previous().len() <= MAX_REDIRECTS {
            attempt.follow()
        } else {
            attempt.stop()
        }
    });
    let client = network::client(url)
        .default_headers(network::headers(headers, &|name| std::env::var(name).ok())?)
        .redirect(within_origin)
        .timeout(HTTP_TIMEOUT)
        .build()
        .map_err(|error| network::root_cause(&error))?;
    let config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
    let transport = StreamableHttpClientTransport::with_client(client, config);
    ask(transport, new_or_old_handshake(), HTTP_TIMEOUT).await
}

/// An older server may exit at a request that it does not know, so the old handshake is tried first.
async fn over_stdio(mut command: Command) -> Result<Value, String> {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    match start_and_ask(&mut command, ClientLifecycleMode::Initialize).await {
        Err(cause) if cause.starts_with(REFUSED_HANDSHAKE) => {
            start_and_ask(&mut command, new_or_old_handshake()).await
        }
        listed => listed,
    }
}

async fn start_and_ask(
    command: &mut Command,
    handshake: ClientLifecycleMode,
) -> Result<Value, String> {
    let mut child = command
        .spawn()
        .map_err(|error| format!("it cannot be started: {error}"))?;
    let (Some(stdout), Some(stdin), Some(stderr)) =
        (child.stdout.take(), child.stdin.take(), child.stderr.take())
    else {
        return Err("it has no standard input or output".to_owned());
    };
    let last_words = tokio::spawn(last_line(stderr));
    let listed = ask((stdout, stdin), handshake, STDIO_TIMEOUT).await;
    if timeout(EXIT_TIMEOUT, child.wait()).await.is_err() {
        // If it cannot be killed, it has ended meanwhile.
        let _ = child.kill().await;
    }
    let Err(cause) = listed else {
        return listed;
    };
    match timeout(EXIT_TIMEOUT, last_words).await {
        Ok(Ok(line)) if !line.is_empty() => Err(format!("{cause}. It last printed: {line}")),
        _ => Err(cause),
    }
}

/// Reads all that a program prints, so that it never waits on a full pipe.
async fn last_line(mut stderr: ChildStderr) -> String {
    let mut kept = Vec::new();
    while stderr.read_buf(&mut kept).await.is_ok_and(|read| read > 0) {
        kept.drain(..kept.len().saturating_sub(KEPT_STDERR_BYTES));
    }
    let text = String::from_utf8_lossy(&kept);
    text.trim().lines().last().unwrap_or_default().to_owned()
}

fn new_or_old_handshake() -> ClientLifecycleMode {
    ClientLifecycleMode::Auto {
        preferred_versions: vec![ProtocolVersion::LATEST],
        legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
    }
}

async fn ask<E: Error + Send + Sync + 'static, A>(
    transport: impl IntoTransport<RoleClient, E, A>,
    handshake: ClientLifecycleMode,
    limit: Duration,
) -> Result<Value, String> {
    let asking = async {
        let client = ().serve_with_lifecycle(transport, handshake).await.map_err(cause)?;
        let tools = client.list_all_tools().await;
        // The answer is in hand, so a failure to close the session does not matter.
        let _ = client.cancel().await;
        Ok(json!(tools.map_err(|error| error.to_string())?))
    };
    let listed = timeout(limit, asking).await;
    listed.unwrap_or_else(|_| Err(format!("no answer within {} s", limit.as_secs())))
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
        ClientInitializeError::JsonRpcError(error) => {
            format!("{REFUSED_HANDSHAKE}: {}", error.message)
        }
        ClientInitializeError::ConnectionClosed(_) => "it ended without an answer".to_owned(),
        other => other.to_string(),
    }
}
