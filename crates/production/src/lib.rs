//! Production traffic: logs and traces become conversations, which are sanitised and become draft cases.
//!
//! A [`Conversation`] holds real values, and nothing here can write one. Whatever writes or sends
//! takes a [`sanitise::Sanitised`], and no error message quotes the input.

mod conversation;
mod draft;
pub mod follow;
pub mod import;
pub mod ledger;
pub mod read;
pub mod sanitise;
mod shelf;
pub mod terminal;
pub mod watch;

pub use conversation::{Conversation, Event, Mark, ObservedCall};
pub use shelf::Shelf;
