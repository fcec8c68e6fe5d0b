//! Where a watch's traffic comes from, and how much of it is judged.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

pub struct Settings {
    pub log: Option<PathBuf>,
    pub listen: Option<Listen>,
    /// Stop at the end of the log.
    pub once: bool,
    /// The share of conversations to judge.
    pub sample: f64,
    /// The most conversations to judge in a UTC day.
    pub budget: u32,
    /// How long a conversation is silent before it counts as over.
    pub idle: Duration,
    pub concurrency: usize,
}

/// Where OTLP is received, and from whom.
pub struct Listen {
    pub(super) address: SocketAddr,
    /// The bearer token that each request must have.
    pub(super) token: Option<String>,
}

impl Listen {
    const TOKEN_VARIABLE: &str = "CALLSHEET_WATCH_TOKEN";
    const SHORTEST_TOKEN: usize = 16;

    /// Takes the token from the environment. Any address but loopback needs one, since whoever can
    /// reach it could spend the judge's budget and write drafts.
    pub fn at(address: SocketAddr) -> Result<Self, String> {
        let variable = Self::TOKEN_VARIABLE;
        let token = std::env::var(variable).ok();
        let token = token.map(|token| token.trim().to_owned());
        let token = token.filter(|token| !token.is_empty());
        let how = "make one with `openssl rand -hex 32`";
        match &token {
            Some(token) if token.len() < Self::SHORTEST_TOKEN => Err(format!(
                "{variable} must have at least {} characters, or it could be guessed: {how}",
                Self::SHORTEST_TOKEN
            )),
            None if !address.ip().is_loopback() => Err(format!(
                "other machines could reach {address}, so it needs a token in {variable}: {how}"
            )),
            _ => Ok(Self { address, token }),
        }
    }
}
