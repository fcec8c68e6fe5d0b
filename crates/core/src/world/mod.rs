//! One trial's private world, and the witness of what happens in it.
//!
//! Every kind of agent reaches the tools through a [`World`], which checks roles, arguments and
//! faults and writes the trace. What an agent claims to have called counts for nothing.

mod behaviour;
mod call;
mod faults;
mod reference;
mod sorting;
mod state;

pub use call::{AdmittedCall, ExecutedCall};
pub use reference::play;
pub use state::{Answered, World, WorldClosed};

pub use crate::store::Store;
