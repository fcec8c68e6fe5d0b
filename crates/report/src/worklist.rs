//! A page on which someone answers yes or no to each item of a list, with a note: a review, or labelling.
//!
//! The page holds no state that the server lacks. Each write says what its tab saw last, so a tab that is
//! behind cannot undo what another decided. `assets/worklist` is the browser's half.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::post;
use axum::{Json, Router};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use crate::html::Page;
use crate::page_server::PageServer;

const SCRIPT: &str = concat!(
    include_str!("../assets/worklist/requests.js"),
    include_str!("../assets/worklist/screens.js"),
    include_str!("../assets/worklist/item.js"),
);
const STYLE: &str = include_str!("../assets/worklist/worklist.css");

/// What is decided about one item.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// It is `None` while the item is undecided. There may be a note even so.
    pub yes: Option<bool>,
    pub note: String,
}

/// Why something cannot be done.
pub struct Refusal {
    /// For the page, whose reader may never have seen a terminal. It names no command and no file.
    pub plain: &'static str,
    /// For whoever started the command.
    pub cause: String,
}

impl Refusal {
    pub fn unreadable(cause: impl ToString) -> Self {
        Self {
            plain: "Callsheet cannot read its files. Tell whoever sent you this link: their terminal says why.",
            cause: cause.to_string(),
        }
    }

    pub fn unwritable(cause: impl ToString) -> Self {
        Self {
            plain: "Callsheet cannot write to its files. Try again, or tell whoever sent you this link: their \
                    terminal says why.",
            cause: cause.to_string(),
        }
    }
}

/// The items of one page. An item is named by its index, which the server has checked.
pub trait Worklist {
    const TITLE: &'static str;
    /// Draws the items, and calls `startWork`.
    const SCRIPT: &'static str;

    /// Reads what others may have changed, before each request. It fails if the work cannot go on.
    /// `is_concluding` says that the page may give its verdict on the whole list next.
    fn refresh(&mut self, _is_concluding: bool) -> Result<(), Refusal> {
        Ok(())
    }

    /// What the page says of the whole list. Its `key` tells this list from any other.
    fn overview(&self) -> Value;

    /// One for each item.
    fn entries(&self) -> Vec<Entry>;

    /// Names an item in the summary.
    fn title(&self, at: usize) -> String;

    /// All that someone needs to decide an item.
    fn card(&self, at: usize) -> Result<Value, Refusal>;

    /// A document that an item's card names, and that is too long to be sent with it.
    fn document(&self, _at: usize, name: &str) -> Result<Value, Refusal> {
        Err(Refusal::unreadable(format!(
            "there is no document `{name}`"
        )))
    }

    /// Has the entry on disk when it returns.
    fn save(&mut self, at: usize, entry: Entry) -> Result<(), Refusal>;
}

/// What the page can ask for.
#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Action {
    List,
    Card {
        at: usize,
    },
    Document {
        at: usize,
        name: String,
    },
    Save {
        at: usize,
        entry: Entry,
        /// The entry that the tab saw last, and those that it has sent since without getting an answer.
        seen: Vec<Entry>,
    },
    Finish,
}

/// The answer to an action, or the words for why there is none.
type Reply = Result<Json<Value>, (StatusCode, &'static str)>;

/// A handler cannot borrow the list, so it sends its action to the loop that has it.
type ActionSender = mpsc::Sender<(Action, oneshot::Sender<Reply>)>;

/// Serves a list until someone finishes on its page. `tell` gets the cause of each new refusal.
pub async fn serve<W: Worklist>(server: PageServer, list: &mut W, tell: impl Fn(&str)) {
    let (sender, mut actions) = mpsc::channel(1);
    let routes = Router::new()
        .route("/work", post(submit))
        .with_state(sender);
    let server = server.start(page::<W>(), routes);
    let mut last_cause = String::new();
    let mut refuse = |refusal: Refusal| {
        if refusal.cause != last_cause {
            tell(&refusal.cause);
            last_cause = refusal.cause;
        }
        refusal.plain
    };
    while let Some((action, responder)) = actions.recv().await {
        let is_last = matches!(action, Action::Finish);
        let is_concluding = is_last || matches!(action, Action::List);
        let reply = match list.refresh(is_concluding) {
            Ok(()) => carry_out(action, list)
                .map(Json)
                .map_err(|refusal| (StatusCode::INTERNAL_SERVER_ERROR, refuse(refusal))),
            Err(refusal) => Err((StatusCode::GONE, refuse(refusal))),
        };
        let _ = responder.send(reply);
        if is_last {
            break;
        }
    }
    drop(actions);
    server.stop().await;
}

/// Writes the empty page. It holds nothing of the list, since anyone on this machine can ask for it.
fn page<W: Worklist>() -> String {
    let page = Page {
        title: W::TITLE,
        gist: "",
        script: &format!("{SCRIPT}{}", W::SCRIPT),
        data: "null",
    };
    format!("{}<style>{STYLE}</style>\n", page.html())
}

async fn submit(
    State(sender): State<ActionSender>,
    Json(action): Json<Action>,
) -> impl IntoResponse {
    let (responder, reply) = oneshot::channel();
    let _ = sender.send((action, responder)).await;
    let ended = (
        StatusCode::CONFLICT,
        "This page was finished in another tab.",
    );
    reply.await.unwrap_or(Err(ended))
}

fn carry_out(action: Action, list: &mut impl Worklist) -> Result<Value, Refusal> {
    let mut entries = list.entries();
    if let Action::Card { at } | Action::Document { at, .. } | Action::Save { at, .. } = &action
        && *at >= entries.len()
    {
        return Err(Refusal::unreadable(format!("there is no item {at}")));
    }
    let mut reply = match action {
        Action::List => {
            let titles: Vec<String> = (0..entries.len()).map(|at| list.title(at)).collect();
            json!({"titles": titles, "entries": entries})
        }
        Action::Card { at } => json!({"card": list.card(at)?, "entry": entries[at]}),
        Action::Document { at, name } => json!({"document": list.document(at, &name)?}),
        Action::Save { at, entry, seen } => {
            let is_saved = entries[at] == entry || seen.contains(&entries[at]);
            if is_saved {
                list.save(at, entry)?;
                entries = list.entries();
            }
            json!({"is_saved": is_saved, "entry": entries[at]})
        }
        Action::Finish => json!({}),
    };
    reply["choices"] = entries.iter().map(|entry| json!(entry.yes)).collect();
    reply["overview"] = list.overview();
    Ok(reply)
}
