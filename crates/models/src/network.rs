//! What all outgoing requests have in common, whether to a model, an HTTP agent or an MCP server.

mod loopback;
mod variables;

use callsheet_files::redact;
use std::time::Duration;

use reqwest::{Certificate, ClientBuilder, Url};
use serde_json::Value;

pub use loopback::{LoopbackGuard, is_loopback};
pub use variables::{header_value, headers, variable, with_variables};

pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Starts a client for one address. It follows no redirect, which would carry keys to another host.
pub fn client(url: &Url) -> ClientBuilder {
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("callsheet/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT);
    // On Linux, the system's own verifier reads this variable.
    if !cfg!(target_os = "linux") {
        builder = builder.tls_certs_merge(certificates_in_named_file().unwrap_or_default());
    }
    if !is_loopback(url.host_str().unwrap_or_default()) {
        return builder;
    }
    if url.scheme() == "http" {
        // Loading the system's root certificates costs more than a whole trial.
        return builder.no_proxy().tls_certs_only([]);
    }
    builder.no_proxy()
}

fn certificates_in_named_file() -> Option<Vec<Certificate>> {
    let bytes = std::fs::read(std::env::var_os("SSL_CERT_FILE")?).ok()?;
    Certificate::from_pem_bundle(&bytes).ok()
}

/// Says what to do if this cause of a failed connection is the server's certificate.
pub fn certificate_advice(cause: &str) -> Option<&'static str> {
    cause.to_lowercase().contains("certificate").then_some(
        "if a private authority or a company's proxy signs for it, set SSL_CERT_FILE to a PEM file with that \
         authority's certificate",
    )
}

/// Returns the host and port, which are the only part of an address that is safe to show.
pub fn host(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    match url.port() {
        Some(port) => format!("{host}:{port}"),
        None => host.to_owned(),
    }
}

/// Returns the innermost cause of an error, as the outer ones hold the URL.
pub fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// Finds the message in the body of an error. The rest must not be quoted, as it may repeat the request.
pub fn error_message(body: &Value) -> Option<&str> {
    [
        "/error/message",
        "/0/error/message",
        "/error",
        "/message",
        "/Message",
        "/detail",
        "/detail/0/msg",
        "",
    ]
    .iter()
    .find_map(|pointer| body.pointer(pointer)?.as_str())
}

/// Has the parts of an address that may be secret hidden from now on, should a server repeat them.
pub fn note_secrets_in(url: &Url) {
    redact::note_key(url.password().unwrap_or_default());
    redact::note_setting("user", url.username());
    for (name, value) in url.query_pairs() {
        redact::note_setting(&name, &value);
    }
}
