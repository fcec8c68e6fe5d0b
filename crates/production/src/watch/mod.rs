//! A judge over production traffic, from a growing log or from OTLP.

mod criteria;
mod documents;
mod event;
mod follow;
mod protobuf;
mod receiver;
mod state;
mod watcher;

pub use criteria::{Criteria, CriteriaError};
pub use event::{NewDraft, Stopped, WatchEvent, WatchReport};
pub use state::{Counts, OpenError, Status};
pub use watcher::{Settings, Watch};
