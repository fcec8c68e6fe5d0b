//! What the checks are built from.

pub mod answers;
pub mod call_pattern;
pub mod failed_call;
pub mod failed_writes;
pub mod finding;
mod impossible_argument;
pub mod outgoing;
pub mod question;
pub mod reader;
pub mod replies;
pub mod rule;
pub mod state;
pub mod tracing;
pub mod unseen;
pub mod view;
pub mod write_accounts;
