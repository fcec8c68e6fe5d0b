//! Serves a page on loopback, to the one person who holds its link.
//!
//! The link's secret stands after `#`, and the page sends it back in a header. No cookie holds it,
//! so another site's request carries nothing, and another user of this machine can read and change
//! nothing.

use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::path::Path;
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{AUTHORIZATION, CACHE_CONTROL, X_FRAME_OPTIONS};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use callsheet_files::digest::Digest;
use callsheet_models::network::LoopbackGuard;
use tempfile::NamedTempFile;
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

/// How long a server that is stopping waits for its last answer to reach the page.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(1);

const REFUSAL: &str = "This link is incomplete or out of date. Callsheet prints a new one each time that it \
    starts: use the latest, or ask whoever sent you this one.";

/// A port on loopback and the secret link to it, before anything is served there.
pub struct PageServer {
    listener: TcpListener,
    secret: String,
    link: String,
}

/// A [`PageServer`] that is answering requests. Dropping it stops the server too.
pub(crate) struct RunningPageServer {
    stop: oneshot::Sender<()>,
    task: JoinHandle<io::Result<()>>,
}

impl PageServer {
    /// Takes the port. Port 0 is any free one.
    pub async fn bind(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        let secret = uuid::Uuid::new_v4().simple().to_string();
        Ok(Self {
            link: format!("http://{}/#{secret}", listener.local_addr()?),
            listener,
            secret,
        })
    }

    /// The page's address, with its secret.
    pub fn link(&self) -> &str {
        &self.link
    }

    /// Writes a file that leads to the link, and that only its owner can read. A browser is
    /// started with this file, since every user can read a program's arguments.
    pub fn launcher(&self, folder: &Path) -> io::Result<NamedTempFile> {
        let mut file = tempfile::Builder::new()
            .prefix("review-")
            .suffix(".html")
            .tempfile_in(folder)?;
        write!(
            file,
            r#"<!doctype html><meta http-equiv="refresh" content="0;url={}">"#,
            self.link
        )?;
        Ok(file)
    }

    /// Serves `page` at `/`, and `routes` to requests that have the secret as their bearer token.
    ///
    /// Anyone on this machine can ask for the page itself, so it must hold nothing private.
    pub(crate) fn start(self, page: String, routes: Router) -> RunningPageServer {
        let authorization_digest = Digest::of_text(&format!("Bearer {}", self.secret));
        let router = routes
            .route("/", get(Html(page)))
            .layer(from_fn_with_state(authorization_digest, guard));
        let (stop, stopped) = oneshot::channel();
        let server = axum::serve(self.listener, router)
            .with_graceful_shutdown(async { stopped.await.unwrap_or(()) });
        RunningPageServer {
            stop,
            task: tokio::spawn(server.into_future()),
        }
    }
}

impl RunningPageServer {
    /// Stops the server, and gives the answers that are under way a moment to be sent.
    pub async fn stop(self) {
        drop(self.stop);
        let _ = tokio::time::timeout(SHUTDOWN_GRACE, self.task).await;
    }
}

async fn guard(
    State(authorization_digest): State<String>,
    request: Request,
    next: Next,
) -> Response {
    let headers = request.headers();
    // Digests are compared, so that the time taken says nothing of the secret.
    let has_secret = headers
        .get(AUTHORIZATION)
        .and_then(|given| given.to_str().ok())
        .is_some_and(|given| Digest::of_text(given) == authorization_digest);
    let needs_secret = request.uri().path() != "/";
    if !LoopbackGuard::OwnPage.admits(headers) || (needs_secret && !has_secret) {
        return (StatusCode::FORBIDDEN, REFUSAL).into_response();
    }
    let private = [(CACHE_CONTROL, "no-store"), (X_FRAME_OPTIONS, "DENY")];
    (private, next.run(request).await).into_response()
}
