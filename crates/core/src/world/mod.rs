//! One trial's private world, and the witness of what happens in it.
//!
//! Every kind of agent reaches the tools through a [`World`], which checks roles, arguments and
//! faults and writes the trace. What it did not answer itself, such as a call of the agent's own tool, is
//! marked as such.

mod as_recorded;
mod behaviour;
mod call;
mod faults;
mod live;
mod own_steps;
mod recorded;
mod reference;
mod sorting;
mod state;

pub use call::{AdmittedCall, ExecutedCall};
pub use live::{LiveAdmission, LiveCall};
pub use reference::play;
pub use state::{Answered, World, WorldClosed};

pub use crate::store::Store;
