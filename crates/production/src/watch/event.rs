//! What a watch tells its caller: events while it runs, and a report or an error at the end.

use std::collections::BTreeMap;
use std::path::PathBuf;

use callsheet_files::input::Problem;
use callsheet_runs::Standing;
use serde::Serialize;

use super::state::Status;
use crate::sanitise::PrivateKind;

/// Something that happened while watching. `docs/reference/watch.md` describes each.
#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum WatchEvent {
    Listening {
        url: String,
    },
    Status(Status),
    Alert(Status),
    Recovered(Status),
    Blind(Status),
    Draft {
        id: String,
        criterion: String,
        reason: String,
    },
    InvalidRecord {
        message: String,
    },
    JudgeTrouble {
        message: String,
    },
}

/// Why a watch could not go on.
#[derive(Debug, thiserror::Error)]
pub enum Stopped {
    #[error("{0}. Nothing is lost: the next `watch` goes on from here")]
    Judge(String),
    #[error("cannot listen on {0}: {1}")]
    Listen(std::net::SocketAddr, std::io::Error),
    #[error("cannot report an event: {0}")]
    Emit(std::io::Error),
    #[error(transparent)]
    File(#[from] Problem),
}

/// What a watch found by the end of its log.
#[derive(Serialize)]
pub struct WatchReport {
    #[serde(flatten)]
    pub status: Status,
    pub new_drafts: Vec<NewDraft>,
    pub replaced: BTreeMap<PrivateKind, u64>,
    #[serde(skip)]
    pub drafts_path: PathBuf,
    #[serde(skip)]
    pub standing: Standing,
}

/// A failure that was added to the drafts, with the judge's reason.
#[derive(Serialize)]
pub struct NewDraft {
    pub id: String,
    pub reason: String,
}
