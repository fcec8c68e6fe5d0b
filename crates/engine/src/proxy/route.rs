//! One agent's proxy, and the part of it that each of the agent's processes gets.

use std::sync::{Arc, OnceLock};

use super::listener::Listener;
use super::redirects::Redirects;
use super::server::{Routes, Server};
use super::settings::ProxySettings;
use super::watch::{Watch, WatchedTrial};
use crate::attempt::Attempt;
use crate::mutex::lock;

/// The proxy for one agent. It stops when it is dropped.
pub(crate) struct ModelProxy {
    settings: ProxySettings,
    redirects: OnceLock<Arc<Redirects>>,
    /// Started for the first process.
    server: OnceLock<Result<Server, String>>,
    routes: Routes,
}

/// One process's addresses at the proxy. They cannot be guessed, and stop working when this is dropped.
pub(crate) struct Route {
    env: Vec<(String, String)>,
    stand_ins: Vec<&'static str>,
    secret: String,
    routes: Routes,
}

impl ModelProxy {
    pub fn new(settings: ProxySettings) -> Self {
        Self {
            settings,
            redirects: OnceLock::new(),
            server: OnceLock::new(),
            routes: Routes::default(),
        }
    }

    /// Makes the addresses for a process that is about to start.
    pub fn open(&self) -> Result<Route, String> {
        let redirects = self
            .redirects
            .get_or_init(|| Arc::new(Redirects::new(&self.settings)));
        let secret = uuid::Uuid::new_v4().simple().to_string();
        let mut env = Vec::new();
        if !redirects.upstreams.is_empty() {
            let start = || Server::start(Arc::clone(redirects), self.routes.clone());
            let server = self.server.get_or_init(start).as_ref()?;
            env = redirects.env(&format!("127.0.0.1:{}/{secret}", server.port));
        }
        lock(&self.routes).insert(secret.clone(), None);
        Ok(Route {
            env,
            stand_ins: redirects.stand_ins.iter().map(|key| key.variable).collect(),
            secret,
            routes: self.routes.clone(),
        })
    }
}

impl Route {
    /// The variables to set for the process, after all others.
    pub fn env(&self) -> &[(String, String)] {
        &self.env
    }

    /// Has the process's traffic told to `listener`, for one trial.
    pub fn watch(&self, listener: Arc<dyn Listener>, attempt: Attempt) -> Watch {
        let trial = Arc::new(WatchedTrial::new(listener, attempt.new_cache()));
        lock(&self.routes).insert(self.secret.clone(), Some(Arc::clone(&trial)));
        let stand_ins = self.stand_ins.clone();
        Watch { trial, stand_ins }
    }
}

impl Drop for Route {
    fn drop(&mut self) {
        lock(&self.routes).remove(&self.secret);
    }
}
