//! Production traffic: logs and traces become conversations, which are sanitised and become draft cases.
//!
//! A `Conversation` holds real values, and nothing here can write one. Whatever writes or sends takes
//! a `Sanitised` conversation, and no error message quotes the input.

mod conversation;
mod draft;
mod handoff;
pub mod import;
mod known_cases;
mod known_failure;
mod read;
pub mod sanitise;
pub mod watch;
