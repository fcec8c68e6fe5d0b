//! A judge over production traffic, from a growing log or from OTLP.

mod budget;
mod counts;
mod criteria;
mod documents;
mod event;
mod follow;
mod intake;
mod judging;
mod protobuf;
mod receiver;
mod settings;
mod spool;
mod state;
mod watcher;

pub use counts::{Blindness, Counts};
pub use criteria::{Criteria, CriteriaError};
pub use event::{NewDraft, Stopped, WatchEvent, WatchReport};
pub use settings::{Listen, Settings};
pub use state::{OpenError, Status};
pub use watcher::Watch;
