//! The proxy's socket, and how a request finds its trial.
//!
//! It has a thread of its own, since an agent may call its model while it is being loaded, before a run's
//! runtime has started.

use std::collections::HashMap;
use std::io;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};

use axum::extract::Request;
use axum::handler::HandlerWithoutStateExt;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use callsheet_models::network::LoopbackGuard;
use tokio::sync::oneshot;

use super::exchange::Exchange;
use super::forward::{explore, forward};
use super::redirects::Redirects;
use super::watch::WatchedTrial;
use crate::mutex::lock;
use crate::tool_server::Listener;

/// The latest trial of each process, by the secret in its addresses.
pub(super) type Routes = Arc<Mutex<HashMap<String, Option<Arc<WatchedTrial>>>>>;

/// A running server. It stops when it is dropped.
pub(super) struct Server {
    pub port: u16,
    _keep_running: oneshot::Sender<()>,
}

impl Server {
    pub fn start(redirects: Arc<Redirects>, routes: Routes) -> Result<Self, String> {
        let (started, port) = std::sync::mpsc::channel();
        let (_keep_running, dropped) = oneshot::channel();
        let run = move || {
            let mut builder = tokio::runtime::Builder::new_current_thread();
            builder.enable_all().build()?.block_on(async {
                let socket = Listener::bind((Ipv4Addr::LOCALHOST, 0).into())?;
                let _ = started.send(socket.port()?);
                let handler =
                    move |request| answer(Arc::clone(&redirects), routes.clone(), request);
                tokio::select! {
                    served = axum::serve(socket, handler.into_make_service()) => served,
                    _ = dropped => Ok(()),
                }
            })
        };
        let failed = |error: io::Error| format!("cannot start the model proxy: {error}");
        let thread = std::thread::Builder::new().spawn(run).map_err(failed)?;
        match port.recv() {
            Ok(port) => Ok(Self {
                port,
                _keep_running,
            }),
            Err(_) => Err(failed(match thread.join() {
                Ok(Err(error)) => error,
                _ => io::Error::other("its thread ended"),
            })),
        }
    }
}

async fn answer(redirects: Arc<Redirects>, routes: Routes, request: Request) -> Response {
    if !LoopbackGuard::NoPages.admits(request.headers()) {
        return StatusCode::FORBIDDEN.into_response();
    }
    let Some(exchange) = find(&redirects, &routes, request.uri().path()) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    match &redirects.explorer {
        Some(explorer) => explore(explorer, &exchange.path, request).await,
        None => forward(exchange, request).await,
    }
    .into_response()
}

/// Reads a path of the form `/SECRET/UPSTREAM/REST`.
fn find(redirects: &Redirects, routes: &Routes, path: &str) -> Option<Exchange> {
    let mut parts = path.splitn(4, '/').skip(1);
    let trial = lock(routes).get(parts.next()?)?.clone();
    let upstream = redirects
        .upstreams
        .get(parts.next()?.parse::<usize>().ok()?)?;
    Some(Exchange {
        upstream: Arc::clone(upstream),
        trial: trial.filter(|trial| !trial.is_over()),
        path: format!("/{}", parts.next().unwrap_or_default()),
    })
}
