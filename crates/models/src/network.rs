//! What every outgoing request has in common.

mod loopback;

use std::time::Duration;

use reqwest::{ClientBuilder, Url};
use serde_json::Value;

pub use loopback::{LoopbackGuard, is_loopback};

pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A client for one address. It follows no redirect, which would carry keys to another host.
pub fn client(url: &Url) -> ClientBuilder {
    let builder = reqwest::Client::builder()
        .user_agent(concat!("callsheet/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT);
    match (
        is_loopback(url.host_str().unwrap_or_default()),
        url.scheme(),
    ) {
        // Loading the system's root certificates costs more than a whole trial.
        (true, "http") => builder.no_proxy().tls_certs_only([]),
        (true, _) => builder.no_proxy(),
        (false, _) => builder,
    }
}

/// The only part of an address that is safe to show.
pub fn host(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    url.port()
        .map_or_else(|| host.to_owned(), |port| format!("{host}:{port}"))
}

/// The innermost cause, as the outer ones hold the URL.
pub fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// Only a field meant as a message is quoted: the rest of an error body may repeat the request.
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
