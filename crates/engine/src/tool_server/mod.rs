//! Serves each trial's world on loopback, at a URL that cannot be guessed and that dies with the trial.

mod http;

use std::collections::HashMap;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use callsheet_core::trace::Step;
use callsheet_core::world::Answered;
use serde_json::Value;
use tokio::net::TcpSocket;
use tokio::sync::Notify;
use tokio::task::JoinHandle;

use crate::SharedWorld;

/// Room for every trial to connect at once.
const BACKLOG: u32 = 4096;

pub struct ToolServer {
    address: SocketAddr,
    registry: Registry,
    task: JoinHandle<()>,
}

/// The open worlds, by the secret in their URL.
#[derive(Clone, Default)]
struct Registry(Arc<Mutex<HashMap<String, Arc<Served>>>>);

struct Served {
    world: SharedWorld,
    max_calls: usize,
    out_of_calls: Notify,
}

/// One world's URLs. They stop working when this is dropped.
pub struct Endpoint {
    pub tools_url: String,
    secret: String,
    served: Arc<Served>,
    registry: Registry,
}

impl ToolServer {
    pub fn start() -> io::Result<Self> {
        let socket = TcpSocket::new_v4()?;
        socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
        let listener = socket.listen(BACKLOG)?;
        let (address, registry) = (listener.local_addr()?, Registry::default());
        let router = http::router(registry.clone());
        // `serve` never ends by itself: it waits out a failed accept.
        let task = tokio::spawn(async { axum::serve(listener, router).await.unwrap_or_default() });
        Ok(Self { address, registry, task })
    }

    /// `max_calls` is for each turn.
    pub fn open(&self, world: &SharedWorld, max_calls: usize) -> Endpoint {
        let secret = uuid::Uuid::new_v4().simple().to_string();
        let served = Arc::new(Served { world: world.clone(), max_calls, out_of_calls: Notify::new() });
        self.registry.lock().insert(secret.clone(), Arc::clone(&served));
        Endpoint {
            tools_url: format!("http://{}/{secret}/tools", self.address),
            secret,
            served,
            registry: self.registry.clone(),
        }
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

impl Served {
    /// `None` once the trial is over.
    fn call(&self, tool: &str, args: Value) -> Option<Answered> {
        let mut world = self.world.lock();
        let this_turn =
            world.trace().steps.iter().rev().take_while(|step| !matches!(step, Step::User { .. }));
        if this_turn.count() >= self.max_calls {
            self.out_of_calls.notify_one();
            return None;
        }
        world.call(tool, args).ok()
    }
}

impl Endpoint {
    /// Ends when the agent tries a call beyond its limit.
    pub async fn out_of_calls(&self) {
        self.served.out_of_calls.notified().await;
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        self.registry.lock().remove(&self.secret);
    }
}
