//! The requests that the review page makes. `callsheet_report` serves and guards them.

use std::io;
use std::path::Path;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use callsheet_report::PageServer;
use serde::Deserialize;
use tempfile::NamedTempFile;
use tokio::sync::{mpsc, oneshot};

use super::review::{page, progress, whole};
use crate::batch::Batch;
use crate::review::{Decision, Review};

/// Serves one review to a browser.
pub struct ReviewServer {
    server: PageServer,
    /// The page's address, with its secret.
    pub link: String,
}

#[derive(Deserialize)]
struct CaseDecision {
    case: String,
    #[serde(flatten)]
    decision: Decision,
}

/// What the page can ask for.
enum Action {
    Read,
    Decide(CaseDecision),
    Finish,
}

/// A handler cannot borrow the review, so it sends its action to the loop that has the review,
/// with a channel for the response.
type ActionSender = mpsc::Sender<(Action, oneshot::Sender<Response>)>;

impl ReviewServer {
    /// Takes the port. Port 0 is any free one.
    pub async fn bind(port: u16) -> io::Result<Self> {
        let server = PageServer::bind(port).await?;
        let link = server.link().to_owned();
        Ok(Self { server, link })
    }

    /// See [`PageServer::launcher`].
    pub fn launcher(&self, folder: &Path) -> io::Result<NamedTempFile> {
        self.server.launcher(folder)
    }

    /// Ends when the reviewer finishes. Each decision is on disk before the page hears of it.
    pub async fn serve(self, batch: Batch<'_>, review: &mut Review) {
        let (sender, mut actions) = mpsc::channel(1);
        let server = self.server.start(page(), routes(sender));
        while let Some((action, responder)) = actions.recv().await {
            let is_last = matches!(action, Action::Finish);
            let _ = responder.send(carry_out(action, batch, review));
            if is_last {
                break;
            }
        }
        drop(actions);
        server.stop().await;
    }
}

fn routes(sender: ActionSender) -> Router {
    let read = async |sender| submit(sender, Action::Read).await;
    let decide = async |sender, Json(decision)| submit(sender, Action::Decide(decision)).await;
    let finish = async |sender| submit(sender, Action::Finish).await;
    Router::new()
        .route("/review", get(read))
        .route("/decision", post(decide))
        .route("/finish", post(finish))
        .with_state(sender)
}

async fn submit(State(sender): State<ActionSender>, action: Action) -> Response {
    let (responder, response) = oneshot::channel();
    let _ = sender.send((action, responder)).await;
    response
        .await
        .unwrap_or_else(|_| (StatusCode::GONE, "This review has ended.").into_response())
}

fn carry_out(action: Action, batch: Batch, review: &mut Review) -> Response {
    match action {
        Action::Read => Json(whole(batch, review)).into_response(),
        Action::Finish => Json(progress(review)).into_response(),
        Action::Decide(CaseDecision { case, decision }) => {
            match review.decide(batch, &case, decision) {
                Ok(()) => Json(progress(review)).into_response(),
                Err(problems) => (StatusCode::CONFLICT, problems.to_string()).into_response(),
            }
        }
    }
}
