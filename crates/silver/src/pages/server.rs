//! Serves a review on loopback, to the one who holds its link.
//!
//! The link's secret stands after `#`, and the page sends it back in a header. No cookie holds it, so another
//! site's request carries nothing, and another user of this machine can read and decide nothing.

use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::path::Path;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, CACHE_CONTROL, HOST, ORIGIN, X_FRAME_OPTIONS};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use callsheet_files::digest::Digest;
use serde::Deserialize;
use tempfile::NamedTempFile;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};

use super::review::{page, progress, whole};
use crate::batch::Batch;
use crate::review::{Decision, Review};

/// For the last answer to reach the page.
const PARTING: Duration = Duration::from_secs(1);

pub struct ReviewServer {
    listener: TcpListener,
    secret: String,
    pub link: String,
}

#[derive(Deserialize)]
struct Decided {
    case: String,
    #[serde(flatten)]
    decision: Decision,
}

enum Action {
    Read,
    Decide(Decided),
    Finish,
}

/// Handlers must outlive any borrow, so they hand their work to the loop that has the review.
type Desk = mpsc::Sender<(Action, oneshot::Sender<Response>)>;

impl ReviewServer {
    /// Port 0 is any free one.
    pub async fn bind(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        let secret = uuid::Uuid::new_v4().simple().to_string();
        Ok(Self {
            link: format!("http://{}/#{secret}", listener.local_addr()?),
            listener,
            secret,
        })
    }

    /// A file that only its owner can read, and that leads to the link. A browser is started with this, since
    /// every user can read a program's arguments.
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

    /// Ends when the reviewer finishes. Each decision is on disk before the page hears of it.
    pub async fn serve(self, batch: Batch<'_>, review: &mut Review) {
        let (desk, mut actions) = mpsc::channel(1);
        let router = Router::new()
            .route("/review", get(async |desk| ask(desk, Action::Read).await))
            .route(
                "/decision",
                post(async |desk, Json(decided)| ask(desk, Action::Decide(decided)).await),
            )
            .route(
                "/finish",
                post(async |desk| ask(desk, Action::Finish).await),
            )
            .route("/", get(Html(page())))
            .layer(from_fn_with_state(
                Digest::of_text(&format!("Bearer {}", self.secret)),
                guard,
            ))
            .with_state(desk);
        let (stop, stopped) = oneshot::channel::<()>();
        let server = axum::serve(self.listener, router)
            .with_graceful_shutdown(async { stopped.await.unwrap_or(()) });
        let server = tokio::spawn(server.into_future());
        while let Some((action, reply)) = actions.recv().await {
            let is_last = matches!(action, Action::Finish);
            let _ = reply.send(match action {
                Action::Read => Json(whole(batch, review)).into_response(),
                Action::Finish => Json(progress(review)).into_response(),
                Action::Decide(Decided { case, decision }) => match review
                    .decide(batch, &case, decision)
                {
                    Ok(()) => Json(progress(review)).into_response(),
                    Err(problems) => (StatusCode::CONFLICT, problems.to_string()).into_response(),
                },
            });
            if is_last {
                break;
            }
        }
        drop((stop, actions));
        let _ = tokio::time::timeout(PARTING, server).await;
    }
}

async fn ask(State(desk): State<Desk>, action: Action) -> Response {
    let (reply, replied) = oneshot::channel();
    let _ = desk.send((action, reply)).await;
    replied
        .await
        .unwrap_or_else(|_| (StatusCode::GONE, "This review has ended.").into_response())
}

/// Digests are compared, so that the time taken says nothing of the secret.
async fn guard(State(expected): State<String>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let has_secret = headers
        .get(AUTHORIZATION)
        .and_then(|given| given.to_str().ok())
        .map(Digest::of_text);
    if !is_from_this_page(headers) || (request.uri().path() != "/" && has_secret != Some(expected))
    {
        let advice = "This link is incomplete or out of date. Use the one that `callsheet silver review` printed.";
        return (StatusCode::FORBIDDEN, advice).into_response();
    }
    (
        [(CACHE_CONTROL, "no-store"), (X_FRAME_OPTIONS, "DENY")],
        next.run(request).await,
    )
        .into_response()
}

/// A site that points its own name at loopback still sends that name. The port is free, for SSH tunnels.
fn is_from_this_page(headers: &HeaderMap) -> bool {
    let host = headers
        .get(HOST)
        .and_then(|host| host.to_str().ok())
        .unwrap_or_default();
    matches!(host.split(':').next(), Some("127.0.0.1" | "localhost"))
        && headers
            .get(ORIGIN)
            .is_none_or(|origin| *origin == format!("http://{host}"))
}
