//! Finds the ids, dates, times and amounts in a reply that the agent had no source for.

mod amounts;
mod arithmetic;
mod dotted_times;
mod ids;
mod moments;
mod quantity;
mod reply;
mod search;
mod sources;

pub use reply::{UntracedValue, ungrounded, untraced};
pub use sources::Sources;
