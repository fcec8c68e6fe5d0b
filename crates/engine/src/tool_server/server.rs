//! The server that all trials of a run share, and the URLs of each.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::task::JoinHandle;

use super::address::ServerAddress;
use super::http;
use super::listener::Listener;
use super::registry::Registry;
use super::served_world::ServedWorld;

/// An HTTP server for any number of worlds. It stops when it is dropped.
pub struct ToolServer {
    /// `http://127.0.0.1:PORT`
    base_url: String,
    registry: Registry,
    failed_accepts: Arc<AtomicUsize>,
    task: JoinHandle<()>,
}

/// One world's URLs. They stop working when this is dropped.
pub struct Endpoint {
    pub tools_url: String,
    pub mcp_url: String,
    pub(crate) served: Arc<ServedWorld>,
    secret: String,
    registry: Registry,
}

impl ToolServer {
    pub fn start(address: &ServerAddress) -> Result<Self, String> {
        let failed =
            |error: io::Error| format!("cannot serve the tools on {}: {error}", address.socket);
        let listener = Listener::bind(address.socket).map_err(failed)?;
        let base_url = format!(
            "http://{}:{}",
            address.host,
            listener.port().map_err(failed)?
        );
        let registry = Registry::default();
        let failed_accepts = Arc::clone(&listener.failed_accepts);
        let router = http::router(registry.clone(), address.clone());
        // `serve` never ends by itself: it waits out a failed accept.
        let task = tokio::spawn(async { axum::serve(listener, router).await.unwrap_or_default() });
        Ok(Self {
            base_url,
            registry,
            failed_accepts,
            task,
        })
    }

    /// Gives a world URLs of its own.
    pub fn open(&self, served: ServedWorld) -> Endpoint {
        let secret = uuid::Uuid::new_v4().simple().to_string();
        let served = Arc::new(served);
        self.registry
            .lock()
            .insert(secret.clone(), Arc::clone(&served));
        Endpoint {
            tools_url: format!("{}/{secret}/tools", self.base_url),
            mcp_url: format!("{}/{secret}/mcp", self.base_url),
            served,
            secret,
            registry: self.registry.clone(),
        }
    }

    /// How often a caller has been kept waiting because this process had no file to spare.
    pub(crate) fn failed_accepts(&self) -> usize {
        self.failed_accepts.load(Ordering::Relaxed)
    }
}

impl Drop for ToolServer {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        self.registry.lock().remove(&self.secret);
        self.served.end();
    }
}
