//! Keeps web pages out of the servers that Callsheet runs on this machine.
//!
//! Listening on loopback is not enough. Any page that is open in the user's browser can send
//! requests there, under its own `Origin`, or under its own `Host` if it points that name at
//! loopback.

use std::net::IpAddr;

use reqwest::Url;
use reqwest::header::{HOST, HeaderMap, HeaderValue, ORIGIN};

/// Which requests a local server lets in, by their `Host` and `Origin` headers.
#[derive(Debug, Clone)]
pub enum LoopbackGuard {
    /// Programs, but no web page. This is only for routes that take `POST`, with which a browser
    /// always sends an `Origin`. Any `Host` will do, so that a container can use its own name for
    /// this machine.
    NoPages,
    /// Programs, and the page that this server itself serves. The `Host` may have any port, so
    /// that an SSH tunnel works.
    OwnPage,
    /// Programs, and any page that this machine serves, such as an MCP inspector.
    LocalPages {
        /// A name for this machine that is let in as well as loopback, in lower case.
        other_name: String,
    },
}

impl LoopbackGuard {
    /// Whether a request with these headers is let in.
    pub fn admits(&self, headers: &HeaderMap) -> bool {
        let host = headers
            .get(HOST)
            .and_then(|host| host.to_str().ok())
            .unwrap_or_default();
        let own_origin = format!("http://{host}");
        let origin = headers.get(ORIGIN);
        match self {
            Self::NoPages => origin.is_none(),
            Self::OwnPage => {
                is_this_machine(&own_origin, None)
                    && origin.is_none_or(|origin| *origin == own_origin)
            }
            Self::LocalPages { other_name } => {
                let is_local = |origin: &HeaderValue| {
                    is_this_machine(origin.to_str().unwrap_or_default(), Some(other_name))
                };
                is_this_machine(&own_origin, Some(other_name)) && origin.is_none_or(is_local)
            }
        }
    }
}

fn is_this_machine(origin: &str, other_name: Option<&str>) -> bool {
    let Ok(url) = Url::parse(origin) else {
        return false;
    };
    url.host_str()
        .is_some_and(|host| is_loopback(host) || other_name == Some(host))
}

/// Whether a host, as it is written in a URL, is this machine.
pub fn is_loopback(host: &str) -> bool {
    let host = host.trim_matches(['[', ']', '.']);
    match host.parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host == "localhost" || host.ends_with(".localhost"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_guard_admits_only_its_own_callers() {
        let guards = [
            LoopbackGuard::NoPages,
            LoopbackGuard::OwnPage,
            LoopbackGuard::LocalPages {
                other_name: "box.test".into(),
            },
        ];
        #[rustfmt::skip]
        let requests = [
            ("127.0.0.1:81", None, [true, true, true]),
            ("[::1]:81", None, [true, true, true]),
            ("localhost:81", Some("http://localhost:81"), [false, true, true]),
            ("localhost:81", Some("http://localhost:82"), [false, false, true]),
            ("localhost:81", Some("http://page.test"), [false, false, false]),
            ("localhost:81", Some("null"), [false, false, false]),
            ("Box.test:81", None, [true, false, true]),
            ("page.test:81", None, [true, false, false]),
            ("page.test:81", Some("http://page.test:81"), [false, false, false]),
            ("", None, [true, false, false]),
        ];
        for (host, origin, expected) in requests {
            let mut headers = HeaderMap::new();
            headers.insert(HOST, HeaderValue::from_static(host));
            if let Some(origin) = origin {
                headers.insert(ORIGIN, HeaderValue::from_static(origin));
            }
            let admitted = guards.each_ref().map(|guard| guard.admits(&headers));
            assert_eq!(admitted, expected, "{host} {origin:?}");
        }
    }
}
