//! Serves each trial's world over HTTP and MCP, at URLs that cannot be guessed and that die with the trial.

mod http;
mod listener;
mod mcp;
mod reach;
mod served;

use std::collections::HashMap;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use listener::Listener;
pub use mcp::serve_stdio;
pub use reach::Reach;
pub use served::Served;
use tokio::task::JoinHandle;

pub struct ToolServer {
    /// `http://127.0.0.1:PORT`
    base_url: String,
    registry: Registry,
    failed_accepts: Arc<AtomicUsize>,
    task: JoinHandle<()>,
}

/// The open worlds, by the secret in their URL.
#[derive(Clone, Default)]
struct Registry(Arc<Mutex<HashMap<String, Arc<Served>>>>);

/// One world's URLs. They stop working when this is dropped.
pub struct Endpoint {
    pub tools_url: String,
    pub mcp_url: String,
    pub served: Arc<Served>,
    secret: String,
    registry: Registry,
}

impl ToolServer {
    pub fn start(reach: &Reach) -> Result<Self, String> {
        let failed =
            |error: io::Error| format!("cannot serve the tools on {}: {error}", reach.address);
        let listener = Listener::bind(reach.address).map_err(failed)?;
        let base_url = format!("http://{}:{}", reach.host, listener.port().map_err(failed)?);
        let (registry, failed_accepts) =
            (Registry::default(), Arc::clone(&listener.failed_accepts));
        let router = http::router(registry.clone(), reach.clone());
        // `serve` never ends by itself: it waits out a failed accept.
        let task = tokio::spawn(async { axum::serve(listener, router).await.unwrap_or_default() });
        Ok(Self {
            base_url,
            registry,
            failed_accepts,
            task,
        })
    }

    pub fn open(&self, served: Served) -> Endpoint {
        let (secret, served) = (uuid::Uuid::new_v4().simple().to_string(), Arc::new(served));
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
    pub fn failed_accepts(&self) -> usize {
        self.failed_accepts.load(Ordering::Relaxed)
    }
}

impl Drop for ToolServer {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Registry {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, Arc<Served>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get(&self, secret: &str) -> Option<Arc<Served>> {
        self.lock().get(secret).cloned()
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        self.registry.lock().remove(&self.secret);
        self.served.end();
    }
}
