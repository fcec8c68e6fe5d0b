//! Finds the ids, dates and amounts in a reply that the agent had no source for.

mod reply;
mod sources;

pub use reply::ungrounded;
pub use sources::Sources;
