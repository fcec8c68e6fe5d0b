//! Who can reach the tools: this machine alone, unless the user lets a container in.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use callsheet_files::input::{Item, Key, Keys, Shape};
use reqwest::Url;

/// Where the tool server listens, and the name by which agents reach it.
#[derive(Debug, Clone)]
pub struct ServerAddress {
    pub(super) socket: SocketAddr,
    /// The name of this machine in the URLs that agents get.
    pub(super) host: String,
}

impl Default for ServerAddress {
    fn default() -> Self {
        Self {
            socket: (Ipv4Addr::LOCALHOST, 0).into(),
            host: Ipv4Addr::LOCALHOST.to_string(),
        }
    }
}

impl ServerAddress {
    pub(crate) const KEYS: Keys = &[
        Key::new("listen", Shape::Text),
        Key::new("port", Shape::Count),
        Key::new("host", Shape::Text),
    ];

    pub fn new(
        listen: Option<IpAddr>,
        port: Option<u16>,
        host: Option<&str>,
    ) -> Result<Self, String> {
        let listen = listen.unwrap_or(Ipv4Addr::LOCALHOST.into());
        let host = match host {
            Some(host) => host.to_owned(),
            None if listen.is_unspecified() => {
                return Err(format!(
                    "to listen on {listen}, also give `host`: the agent's name for this machine, such as host.docker.internal"
                ));
            }
            None => listen.to_string(),
        };
        let host = if host.parse::<std::net::Ipv6Addr>().is_ok() {
            format!("[{host}]")
        } else {
            host.to_lowercase()
        };
        if !Url::parse(&format!("http://{host}")).is_ok_and(|url| url.host_str() == Some(&host)) {
            return Err(
                "`host` must be a name or an IP address alone, such as host.docker.internal".into(),
            );
        }
        Ok(Self {
            socket: (listen, port.unwrap_or(0)).into(),
            host,
        })
    }

    pub(crate) fn read(item: Item) -> Option<Self> {
        let fields = item.fields(&[Self::KEYS])?;
        let listen = fields.get("listen").and_then(|item| {
            item.name()?
                .parse()
                .ok()
                .or_else(|| item.expected("an IP address, such as 0.0.0.0"))
        });
        let port = fields
            .count("port", 1, u16::MAX.into())
            .map(|port| port as u16);
        Self::new(listen, port, fields.name("host").as_deref())
            .map_err(|cause| item.problem(cause))
            .ok()
    }
}
